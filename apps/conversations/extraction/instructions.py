"""Tells a standing instruction ("keep answers short") from a request for this answer alone."""

from apps.conversations.extraction.patterns import any_of, pattern
from apps.conversations.extraction.vocabulary import PASSING_TIMES

_STANDING = any_of(
    """from now on, from here on, going forward, in (?:the )?future, always, never, ever, by default,
    whenever, every time, each time, as a rule, in general, at all times, any ?more, when (?:you|I ask)"""
)
_ANSWERS = any_of(
    """answers, replies, responses, explanations, messages, summaries, suggestions, recommendations,
    code (?:examples|samples|snippets)"""
)
_MANNER = any_of(
    """emojis?, jargon, bullet points, bullets, markdown, exclamation (?:marks|points), disclaimers,
    apologi[sz]ing, small talk, metric, imperial, celsius, fahrenheit,
    (?:british|american|uk|us) (?:english|spelling), 24-hour, calling me, em[- ]dashes"""
)
_ORDER = any_of(
    """keep, use, answer, reply, respond, write, give, show, be, make, include, add, put, explain, speak,
    talk, address, refer, avoid, skip, stop, leave, suggest, recommend, mention, send, format, list, cite,
    provide, start, end, ask, call, convert, assume, stick, remind, tell, book, schedule, contact,
    e-?mail, text, sign, spell, round, quote, bring, correct, offer, no"""
)
_POLITE = (
    r"(?:please |just |(?:can|could|would|will) you |I (?:would like|want|need|would prefer) "
    r"(?:it if )?you (?:to )?|you (?:should|can|must) |remember to |make sure (?:to|you) |try to )*"
)
_COMMAND = pattern(
    rf"(?:{_STANDING}[^,]{{0,60}}?,? )?{_POLITE}(?:(?:always|never|do not|ever|only|please) )*{_ORDER} "
    r"(?!(?:it|this|that|mind)\b(?! (?:short|brief|simple|concise)))"
)
_LASTS = pattern(
    rf"\b(?:{_STANDING}|(?:(?<!me )your|all|keep|keep the|me(?! your)(?: \w+)?) {_ANSWERS}"
    r"(?! (?:for|to|on|about)\b))"
)
_OF_MANNER = pattern(
    rf"{_POLITE}(?:do not|stop|no|avoid|skip|use|stick to)\b.{{0,20}}\b{_MANNER}|{_POLITE}be (?:\w+ )?"
    r"(?:blunt|direct|frank|concise|brief|formal|casual) with me|I would (?:rather|prefer) "
    r"(?:that |if )?you\b"
)
_NAMING = pattern(
    rf"{_POLITE}(?:do not )?(?:call me|address me as|refer to me as) "
    r"(?!(?:an?|back|when|if|at|on|later|crazy|old|tomorrow|in|after|maybe)\b)\w"
)
_WISH = pattern(
    rf"I (?:would like|want|need) (?:\w+ ){{0,3}}{_ANSWERS}(?! (?:for|to|on|about)\b)"
    rf"|I (?:would like|want) .*\b{_STANDING}"
)
_THIS_ONCE = pattern(rf"\b(?:{PASSING_TIMES}|(?:for|in) (?:this|that)\b|here\b)")


def is_standing_instruction(clause: str, sentence: str) -> bool:
    """Both are spelled out. "From now on" may stand in another clause of the sentence."""
    if _THIS_ONCE.search(clause.replace("from here on", "")):
        return False
    if _NAMING.match(clause) or _OF_MANNER.match(clause) or _WISH.match(clause):
        return True
    opening = sentence.partition(",")[0] if not sentence.lower().startswith("i ") else ""
    return bool(_COMMAND.match(clause) and (_LASTS.search(clause) or _LASTS.search(opening)))
