"""Decides whether one clause, spelled out, says something lasting, and of which category."""

from apps.conversations.extraction import vocabulary as words
from apps.conversations.extraction.patterns import NAMED, NUMBER, any_of, pattern
from apps.conversations.extraction.vocabulary import ADVERBS, AT_HAND, CONDITIONS, KIN, PETS
from apps.gate.statements.grammar import IRREGULAR_PAST

PROFILE, PREFERENCE, INTEREST, PROJECT = "profile", "preference", "interest", "project"

_SOME = r"(?:[\w'’-]+,? ){0,4}?"
_WHEN = any_of(
    r"""now, these days, nowadays, currently, recently, lately, yesterday, today, usually, normally, most \w+,
    (?:last|this|next|every|on|in|since|at|as of|starting) (?:the )?[\w-]+(?: \w+)?, (?:\w+ ){1,3}ago"""
)
_I = pattern(rf"(?:{_WHEN},? )?(?:I|we|my {KIN} and I) (?P<rest>.+)")
_MY = pattern(
    rf"(?:{_WHEN},? )?(?:my|our) (?P<owner>(?:[\w-]+ ){{0,3}}?"
    rf"(?:(?P<being>{KIN}|{PETS}|{words.COLLEAGUES})|(?P<detail>{words.OWN_DETAILS})"
    rf"|(?P<group>{words.ORGANISATIONS})|(?P<thing>{words.BELONGINGS}|{CONDITIONS})))"
    rf"(?:'s (?P<its>name|birthday|favou?rite \w+)| for (?:the |my |our )?\w+(?= is))?"
    rf"(?P<name>,? (?!I\b){NAMED},?)?(?P<rest>(?:'s)? .+)"
)
_FAVOURITE = pattern(
    rf"my (?:\w+[ -]){{0,2}}(?:favou?rite|fave?|preferred|go-to)\b.{{0,50}} (?:is|are|has to be) "
    rf"(?!{AT_HAND})"
    rf"|(?!{AT_HAND}).{{2,50}} (?:is|are)(?: not)? my (?:\w+[ -]){{0,2}}(?:favou?rite|go-to|passion|hobby"
    r"|thing|\w+ language)"
    rf"|(?!{AT_HAND}).{{2,30}} (?:is a must for me|do(?:es)? not agree with me|makes? me (?:sick|ill)"
    r"|gives? me (?:migraines|hives|heartburn))"
)
_ADVERBS = pattern(rf"\b{ADVERBS} ")
_DENIAL = pattern(r"(?:do(?:es)? not|never|no longer|do(?:es)?(?= (?:like|love|enjoy|have|eat))) ")
_PASSING = pattern(rf"\b{words.PASSING_TIMES}")
_HEDGED = pattern(rf"\b{words.HEDGES}")
_HABITUAL = pattern(rf"\b{words.HABITS}")
_FOR_LONG = pattern(
    r"\b(?:for (?:\w+ ){0,3}(?:years?|months|decades?)|since|all my life|my whole life|always|never)\b"
)
_A_TASK = pattern(
    r"\b(?:api|token|endpoint|server|string|array|files?|tests?|button|page|variable|command|then|bugs?"
    r"|errors?|exceptions?|function|script|query|regex|spreadsheet|homework|e-?mail to|this|these|your?"
    r"|it)\b"
)
_THIS_PERIOD = pattern(r"\bthis (?:week|month|year|summer|winter|autumn|fall|\w+ing)|\band \w+ it$")
_ACQUIRED = rf"(?:bought|got|gotten|sold|rescued|built|leased) (?:an?|my|our|the|{NUMBER}) {_SOME}"
_EVENT = pattern(
    rf"(?:ha(?:ve|s) )?(?:{words.LIFE_EVENTS}|{_ACQUIRED}(?:{PETS}|house|flat|apartment|car|business|degree"
    rf"|phd|{NAMED})"
    rf"|(?:went|gone) {words.DIETS}|turned {NUMBER}|passed away|died|(?:finished|completed|earned"
    rf"|defended) (?:an?|my) {_SOME}(?:degree|phd|thesis|marathon)"
    rf"|started {_SOME}(?:class(?:es)?|lessons)|was an? [\w -]{{2,30}} for \w+ years)"
)
_BE = r"(?:am|is|are|'s|ha(?:ve|s) been) (?:not (?:of (?=an? ))?|no longer )?"
_NO_NAME = any_of(
    "I, OK, Okay, Sorry, Fine, Good, Back, Done, Here, Not, So, Ready, Tired, Happy, Confused, Lost"
)

_FLEETING = any_of(
    r"""questions?, problems?, issues?, ideas?, meetings?, calls?, interviews?, appointments?, feeling,
    hunch, theory, thought, doubts?, concerns?, request, favou?r, suggestion, confession, point, guess,
    clue, few, lot, bit, couple, bunch, minutes?, seconds?, hours?, days?, weeks?, moment, chance, choice,
    options?, deadlines?, exams?, tests?, quiz, essay, assignment, paper, presentation, report, draft,
    task, date, party, flight, headache, cold, cough, fever, hangover, ache, \w+ throat, time, look, go,
    bugs?, errors?, typo, lists?, arrays?, strings?, files?, folder, tables?, columns?, rows?, functions?,
    class, scripts?, variables?, query, dataframe, dataset, spreadsheet, pdf, csv, documents?, e-?mails?,
    messages?, text, images?, photos?, screenshot, orders?, ticket, coupon, code"""
)

# The first that matches what follows the subject decides. None: it is no lasting fact.
_PREDICATES = [
    (pattern(source), category)
    for source, category in (
        (
            rf"{_BE}(?:an? )?(?:\w+ )?(?:fan of|into|keen on|fond of|interested in|obsessed with) {AT_HAND}",
            None,
        ),
        (rf"{_BE}(?:an? )?{_SOME}(?:fan\b|enthusiast|lover|nerd|buff|geek)", INTEREST),
        (
            rf"{_BE}(?:into|keen on|fond of|interested in|obsessed with|passionate about|crazy about) \w",
            INTEREST,
        ),
        (rf"{_BE}(?:an? )?(?:\w+ )?{words.DIETS}(?<!feel free)", PREFERENCE),
        (rf"{_BE}(?:{words.TRAITS}|{words.UNDERTAKINGS}) {AT_HAND}", None),
        (rf"{_BE}(?:living|working (?:as|at|for|in|remotely|from))\b(?! (?:the dream|on the edge))", PROFILE),
        (rf"{_BE}{words.UNDERTAKINGS}(?! (?:a lot|so much|more))", PROJECT),
        (rf"{_BE}(?:on |taking )?(?:[\w-]+ ){{0,2}}{CONDITIONS}", PROFILE),
        (rf"{_BE}{words.TRAITS}", PROFILE),
        (
            rf"{_BE}(?:on|using|running) (?:an? )?(?:mac(?:os|book)?|windows|linux|ubuntu|debian|android"
            r"|iphone|ios)\b",
            PROFILE,
        ),
        (rf"{_BE}in {NAMED}(?: {NAMED})? (?:now|these days)", PROFILE),
        (
            r"(?:eat|take|grab|make) an? (?:sandwich|snack|break|nap|look|moment|minute|second)\b"
            r"(?!.* every)",
            None,
        ),
        (
            rf"{_BE}an? (?:\w+ )?{words.NO_IDENTITY}(?! (?:person|owner|lover|resources|engineer"
            r"|researcher))",
            None,
        ),
        (
            rf"{_BE}(?:an? \w|the (?:\w+ ){{0,3}}(?:of|at|for) (?!this|that)|the (?:\w+ )?(?:owner|founder"
            r"|lead|c[a-z]o)\b)",
            PROFILE,
        ),
        (
            rf"{_BE}(?:from|based|located|called|named|known as) \w|{_BE}(?:in|on) .{{0,20}}"
            r"(?:time ?zone|time\b|[ECMP][SD]?T\b|UTC|GMT)",
            PROFILE,
        ),
        (
            rf"{_BE}(?:almost |nearly |about )?{NUMBER}(?:$|,| now| and| with| (?:years?|months) old"
            r"| ?(?:cm|ft|feet|foot|'|kg|lbs|y/?o))",
            PROFILE,
        ),
        (
            rf"{_BE}(?:half )?(?!{_NO_NAME})(?-i:[A-ZÀ-Þ][a-zà-ÿ])[\w'-]*(?: {NAMED})?(?:$|,| from| and| by"
            r"| but)",
            PROFILE,
        ),
        (
            rf"(?:would (?:prefer|rather)|{words.TASTES})(?: to)? (?:{AT_HAND}|to (?:know|see|hear|ask"
            r"|think|say))(?<!it)",
            None,
        ),
        (rf"{words.TASTES} it (?:when|if) (?!that)", PREFERENCE),
        (rf"(?:would (?:prefer|rather)|{words.TASTES}) (?!it\b|not$)\S", PREFERENCE),
        (
            r"can not (?:eat|drink|have|digest|tolerate|swim|drive|cook|ride|speak|do (?:\w+days|mornings"
            rf"|spicy|dairy|calls|meetings|stairs|gluten))\b(?! {AT_HAND})",
            PROFILE,
        ),
        (r"can (?:speak|play|read \w+ (?:fluently|well))\b", PROFILE),
        (
            r"ha(?:ve|s) (?!to\b|been\b|had\b|an? (?:\w+ )?(?:question|problem|issue|idea|meeting|call"
            rf"|interview|appointment)){_SOME}"
            rf"(?:{KIN}|{PETS}|{words.BELONGINGS}|{CONDITIONS}|[\w-]+[- ]year[- ]old)"
            r"(?! (?:question|problem|issue|error|interview|report|class|appointment))",
            PROFILE,
        ),
        (rf"ha(?:ve|s) an? (?:\d{{4}} )?{NAMED}(?: [A-Z\d]\w*)*$", PROFILE),
        # No list holds all that people own, so what is left after the fleeting things counts.
        (
            rf"ha(?:ve|s) (?:got )?(?!\d)(?:an?|{NUMBER}) "
            rf"(?!{_SOME}{_FLEETING}|.*\b(?:that|which|to|with|for you)\b)\w",
            PROFILE,
        ),
        (
            r"(?:need|require)s? (?:\w+ )?(?:wheelchair|step-free|large (?:print|text)|captions|subtitles"
            r"|\w+-free|kosher|halal)",
            PREFERENCE,
        ),
        (
            r"(?:want|plan|aim|intend)s? to (?:become|learn (?!more|about|how)|run a (?:half )?marathon"
            r"|retire|move to)",
            PROJECT,
        ),
        (
            r"will be (?:moving|starting|joining|retiring|turning)\b|starts? (?:an? new job|at \w|school"
            r"|college|university|kindergarten)",
            PROJECT,
        ),
        (rf"{words.PASSING_VERBS}", None),
        (rf"\w+ (?:(?:on|with|in|at|for|to) )?{AT_HAND}", None),
    )
]
_LASTING = pattern(
    rf"(?:{words.LASTING_VERBS}|(?:do|does|go|goes) (?:\w+ing|yoga|pilates|crossfit|karate|judo|to \w+ "
    r"(?:school|college|university)))"
)
_SUFFICES_ALONE = pattern(r"(?:drive|smoke|drink|cook|swim|freelance|knit|paint|vape|teach|run)$")
_STEPS = pattern(r"\bthen\b|^\w+ (?:the|this) (?:\w+ )?(?:file|code|function|script|command|query|button)")
_UNTIMED = pattern(r"(?:put|set|hit|cut|let|quit|hurt|read|shut|\w+ing|\w+t|do|go|come|\w+ly)\b")
_PASTIME = pattern(words.PASTIMES)
_TASTE_IN_FOOD = pattern(r"(?:eat|drink|use|wear|take my)\b")
_PRESENT = pattern(
    r"(?!(?:am|is|are|was|were|have|had|has|will|would|can|could|should|must|may|did|not|\w+ed|thought"
    r"|knew|said)\b)\w+ \w"
)
_PERFECT = pattern(
    r"ha(?:ve|s) (?:never )?(?:been (?!(?:here|there|try|think|wonder|wait|look|mean|feel|stuck|hav|gett))"
    r"|had |\w+ed |(?:driven|taught|run|kept|eaten) )"
)
_THIRD_PERSON = pattern(r"^(?!is\b|has\b|was\b|does\b)(\w+?)(?:(?<=[cs]h)es|(?<=o)es|(?<!s)s)\b")
_A_VALUE = pattern(
    rf"(?:is|are|'s) (?!{AT_HAND}|not\b|being\b|getting\b|\w+ing (?:me|up)\b|killing|driving|too\b|so\b"
    r"|an? (?:mess|nightmare|joke|pain|disaster)"
    r"|(?:wrong|broken|boring|hard|awful|terrible|great|fine|bad|good|stressful|full|late|due|down|dead"
    r"|slow|missing|over)\b)\S"
)
_A_MODEL = pattern(rf"(?:is|runs) (?:an? )?(?:\d{{4}}|{NAMED}|called|named|in {NAMED}|electric)")
_A_PRACTICE = pattern(
    rf"(?:uses?|runs? on|makes|builds|sells|has {NUMBER} |works?|deploys?|meets? (?:every|on)"
    rf"|is (?:called|named|based|written|built|remote|in {NAMED}|an? (?!mess|nightmare|bit)))\b"
    rf"(?! {AT_HAND})"
)


def category_of(clause: str) -> str | None:
    """None if the clause says nothing lasting about the speaker or those close to them."""
    if _HEDGED.search(clause):
        return None
    if _FAVOURITE.match(clause):
        return None if _PASSING.search(clause) else PREFERENCE
    if found := _I.match(clause):
        return _of_predicate(found["rest"], clause)
    found = _MY.match(clause)
    if not found:
        return None
    rest = _ADVERBS.sub("", found["rest"].strip())
    if found["being"] and not found["its"]:
        return _of_predicate(in_base_form(rest), clause) and PROFILE
    if _PASSING.search(clause):
        return None
    if found["detail"] or found["its"]:
        return PROFILE if _A_VALUE.match(rest) and not _of_a_task(rest) else None
    if found["group"]:
        return PROJECT if _A_PRACTICE.match(rest) else None
    return PROFILE if _A_MODEL.match(rest) else None


def in_base_form(predicate: str) -> str:
    """From "likes tea" to "like tea"."""
    return _THIRD_PERSON.sub(r"\1", predicate.replace("tudies ", "tudy "))


def _of_predicate(rest: str, clause: str) -> str | None:
    rest = _ADVERBS.sub("", rest)
    if _EVENT.match(rest):
        return None if _of_a_task(rest) else PROFILE
    if _PASSING.search(clause):
        return None
    denial = _DENIAL.match(rest)
    rest = rest[denial.end() :] if denial else rest
    for predicate, category in _PREDICATES:
        if predicate.match(rest):
            return None if category == PROJECT and _of_a_task(rest) else category
    if _PERFECT.match(rest):
        return PROFILE if _FOR_LONG.search(clause) and not _of_a_task(rest) else None
    # The simple present tells of a habit, unless it narrates the steps of the task at hand.
    habitual = _HABITUAL.search(clause)
    if _LASTING.match(rest):
        lasting = (" " in rest or _SUFFICES_ALONE.match(rest)) and (habitual or not _STEPS.search(rest))
    else:
        present = _PRESENT.match(rest) and rest.split()[0].lower() not in IRREGULAR_PAST
        lasting = present and (habitual or not (denial or _of_a_task(rest) or _UNTIMED.match(rest)))
    if not lasting:
        return None
    return PREFERENCE if _TASTE_IN_FOOD.match(rest) else INTEREST if _PASTIME.match(rest) else PROFILE


def _of_a_task(rest: str) -> bool:
    return bool(_A_TASK.search(_THIS_PERIOD.sub("", rest)))
