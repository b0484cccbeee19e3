"""The English wordings that mark a decision, a proposal, a task or a limit. They match spelled-out text."""

from apps.conversations.extraction.patterns import NAMED, any_of, pattern
from apps.core.sentences import Span

FIRST_PERSON = pattern(r"\b(?:I|me)\b")
TENTATIVE = pattern(
    r"\?|(?<!we )(?<!I )\bcould\b(?! not)|\b"
    + any_of(
        r"""maybe, perhaps, possibly, probably, might, (?:we|I) could(?! not), (?:we|I|it) may, if,
        unless, whether, tentative(?:ly)?, I (?:think|guess|believe|heard|suppose), not (?:sure|certain),
        unsure, apparently, rumou?r, leaning, considering, thinking (?:about|of), discuss(?:ed|ing)?,
        talk(?:ed|ing) about, floated, proposed, suggested, hopefully, ideally, pencill?ed,
        provisional(?:ly)?, undecided, unconfirmed, tbd, tbc, nothing is (?:final|decided|agreed),
        (?:not|never)(?: yet| been){0,2} (?:decided?|agreed?|confirmed|final\w*|settled|approved?),
        yet to, need to (?:decide|agree)"""
    )
)
_DECIDES = pattern(
    r"\b(?:(?:we|I|team|board|everyone|they)(?: have| has)?(?: all| finally| now| just)? "
    r"(?:decided|agreed (?:to|on|that)|settled on|chose|chosen|picked|approved|signed off on|opted)\b"
    r"|it (?:is|was|has been) (?:decided|agreed|settled)|(?:final )?decision(?: is|:)|^(?:decided|agreed): "
    r"|(?:we|I) (?:will go|are going|am going) with (?!(?:you|him|her|them|my)\b)"
    r"|we (?:will|are going to)(?: not)? (?:use|launch|ship|release|keep|drop|move|switch|stick|hire"
    r"|cancel|postpone|adopt|hold)\b"
    r"|let(?:'?s| us)(?: not)? (?:go (?:with|for)|use|launch|ship|release|keep|drop|move|switch|stick"
    r"|cancel|postpone|push|pick|choose|book|set|lock|hold|meet|make it|change|schedule) "
    r"(?!on\b(?! \w+day| \d| [A-Z])|going|(?:it|that|this)\W*$)"
    r"|(?:is|are) (?:now )?(?:confirmed|approved|final|locked in|set for)\b)"
)
TAKEN_BACK = pattern(
    r"\b(?:nothing is (?:final|decided)|not (?:final|decided|confirmed|sure)|just an idea|just kidding"
    r"|(?:have|has) not decided)"
)
CHANGE = pattern(
    r"\b(?:instead|actually|after all|scrap|scratch|chang(?:e|ed)|mov(?:e|ed|ing)|push(?:ed)?|postpon"
    r"|switch|no longer|rather than|second thought|cancel)"
)
_PROPOSING = any_of(
    """I (?:would )?(?:suggest|recommend|propose)(?: that)?(?: we| you)?,
    my (?:suggestion|recommendation|proposal) is(?: to)?, (?:shall|should) we, how about(?: we)?,
    what about, why do not we, (?:maybe |perhaps )?(?:we|you) (?:could|should), let(?:'?s| us)"""
)
PROPOSAL = pattern(
    rf"(?:\w+, )?(?:I think )?{_PROPOSING} (?P<what>(?!(?:know|see|start|begin|continue|try again"
    r"|look)\b)[^?]+?)[.!?]*$"
)
ALTERNATIVES = pattern(r"\b(?:or|either|alternatively)\b")
_YES = any_of(
    """yes, yep, yeah, agreed, approved, I (?:agree|approve), deal, confirmed, go ahead, go for it,
    do (?:it|that), (?:that |it )?(?:sounds (?:good|great)|works(?: for (?:me|us))?),
    let['’]?s (?:do|go with) (?:it|that|this), ship it"""
)
_APPROVAL = pattern(
    rf"\W*(?:(?:ok|okay|great|perfect|sure|good|fine|alright)\W+){{0,3}}(?:{_YES}[ ,]*){{1,4}}"
    r"(?:please|then|thanks)?(?=\s*(?:[.!\n]|$))"
)
_RESERVATION = pattern(
    r"\b(?:but|however|although|unless|if|not|maybe|wait|though|first|before|instead)\b|n['’]t\b"
)
OPEN_QUESTION = pattern(
    r"\b(?:open question|(?:need|have|has|yet) to (?:decide|figure out|work out|agree|confirm)|tbd"
    r"|to be (?:decided|confirmed)"
    r"|still (?:unclear|open|undecided|do not know)|(?:have|has) not (?:yet )?decided (?:on|who|wh\w+|how))\b"
    r"|^(?:\w+, |and |so |but )?(?:who (?:will|is going to|owns|should|is (?:doing|handling|taking))"
    r"|(?:should|shall) we"
    r"|(?:when|where|which|what|how (?:much|many))\b[^?]{0,40}\b(?:(?:should|shall|will|are|do) we"
    r"|our))\b.*\?$"
)
_TASKS = any_of(
    """send, write, draft, review, prepare, book, call, e-?mail, finish, fix, update, handle, own,
    take care, follow up, schedule, set up, order, deliver, submit, share, contact, organi[sz]e, arrange,
    create, publish, deploy, migrate, pay"""
)
_NOBODY = any_of(
    """it, this, that, there, they, he, she, we, you, who, what, which, someone, somebody, nobody,
    everyone, the, how, things, people, need, needs, want, have, going, remember, time, trying, try, got,
    forgot, happy, about, where, when, sure"""
)
ACTION = pattern(
    rf"(?:^|[,:] | and )(?P<owner>I|(?!{_NOBODY}){NAMED}(?: {NAMED})?) "
    rf"(?:will|(?:am|is) going to|needs? to|ha(?:ve|s) to|agreed to|promised to|(?:is )?to(?= {_TASKS})) "
    rf"(?P<task>(?!not\b|be\b|never\b)(?P<work>{_TASKS})?.+)"
)
UNOWNED = pattern(rf"\b(?:(?:someone|somebody) (?:needs to|has to|should|must)|we (?:need|have) to) {_TASKS}")
DEADLINE = pattern(r"\b(?:by|before|due|no later than|tomorrow|next|on \w+day)\b")
CONSTRAINT = pattern(
    r"\b(?:(?<!I )(?<!you )must(?! (?:be (?:nice|hard|joking|tired|a )|have been|say|admit))"
    r"|(?:can not|may not|should not) (?:exceed|go (?:over|above|past)|cost|spend|slip)"
    r"|we can not (?!wait|believe|thank)\w+|(?:no|not) (?:more|later) than|at most|capped at"
    r"|(?:budget|deadline|limit|cap|maximum) (?:is|of) (?=.*\d|\w+day)"
    r"|(?:has|have|needs?) to (?:stay|fit|comply|support|run on|be (?:under|below|within|ready|done"
    r"|compatible))|not allowed to|we only have|hard requirement)"
)
SHARED_MATTER = pattern(
    r"\b(?:we|our|launch|release|deadline|budget|venue|vendor|supplier|client|contract|meeting|project"
    r"|price|date|team)\b"
)
LEAD_IN = pattern(
    r"(?:(?:ok|okay|so|well|great|alright|right|also|and|yes|fine|good|perfect|then|hmm"
    r"|(?:decision|decided|agreed|action(?: item)?|open question|constraint)(?=:))\b\W+)*"
)


def decides(sentence: str) -> bool:
    return bool(_DECIDES.search(sentence)) and not TENTATIVE.search(sentence)


def approval_in(words: str) -> Span | None:
    """Where a turn opens with a plain yes that nothing after it qualifies. "Ok" alone only acknowledges."""
    found = _APPROVAL.match(words)
    return found.span() if found and not _RESERVATION.search(words) else None
