"""What a fact is about: a single-valued attribute that it sets or ends, or a sensitive category."""

from apps.conversations.extraction.facts import Ending
from apps.conversations.extraction.patterns import NAMED, NUMBER, any_of, pattern
from apps.conversations.extraction.vocabulary import ADVERBS, CONDITIONS
from apps.core.terms import search_terms
from apps.gate.statements.nouns import OCCUPATIONS, REGIONS

_I = rf"(?:^|\b)(?:I|we) (?:{ADVERBS} )*"
_AM = rf"{_I}(?:am|are|have been) (?:{ADVERBS} )*"
_COMMON = any_of(
    r"""an?, the, my, our, his, her, home, night, nights, weekends, myself, free, fun, work, school,
    times, least, most, \w+days?, \d[\w:]*, one, two, three, four, five, six, eight, ten, hours, about,
    fear, hope, town, constant, your"""
)
# A name has a capital; people who write none leave out the article too.
_PROPER = rf"(?:(?:the )?(?!\w+days?\b){NAMED}|(?!{_COMMON})(?-i:[a-z])\w+(?: now)?$)"
_EMPLOYER = pattern(
    rf"(?:{_I}(?:work|started(?: working| a new job)?|(?:got|took|accepted) a (?:new )?job)"
    rf"|{_AM}(?:working|employed))"
    rf"(?: [\w -]{{1,40}}?)? (?:at|for|by) {_PROPER}|^my (?:new |current )?employer is"
)
_ROLE = pattern(
    rf"(?:{_AM}(?:an?|the)|(?P<sure>{_I}work as|{_AM}working as|^my (?:job|job title|profession"
    rf"|occupation) is)) (?P<role>[\w -]+?)(?P<at> (?:at|for) {_PROPER}.*)?"
    r"(?:$|,| (?:in|with|who|and|by|on|now|at|for)\b)"
)
_HOME = pattern(
    rf"(?:{_I}live(?: [\w -]{{1,40}}?)? in|{_AM}(?:based|living|located) in|{_I}(?:have )?(?:{ADVERBS} )*"
    rf"(?:moved|relocated)(?: back| from [\w ]{{1,30}})? to)"
    rf" (?P<place>{_PROPER})"
)
_KEYS = [
    (pattern(source), key)
    for source, key in (
        (r"^my (?:full |first )?name is", "name"),
        (rf"^(?:please |just |you can )*call me|{_I}go by|^my nickname is", "preferred_name"),
        (
            rf"^I am (?:{ADVERBS} )*{NUMBER}(?: years old| now)?$|^I (?:just )?turned {NUMBER}|^my age is",
            "age",
        ),
        (r"^my (?:birthday|date of birth) is", "birthday"),
        (r"^my pronouns are", "pronouns"),
        (r"^my time ?zone is", "timezone"),
        (r"^my (?:native language|first language|mother tongue) is", "native_language"),
    )
]
_FAVOURITE = pattern(r"my favou?rite ([a-z]{2,20}(?: [a-z]{2,20})?) is")
_NOT_THE_VALUE = pattern(
    r"\b(?:not|never|no longer|also|too|as well|used to|part[- ]time|on the side|sometimes|weekends"
    r"|summers?|volunteer"
    r"|as a (?:child|kid|student)|when I was|in (?:19\d\d|20[01]\d)|years ago)\b"
)
_NO_MORE = r"(?:no longer|do not|am no longer|am not|have stopped|stopped|used to)"
_VALUE = (
    r"(?P<value>[\w&' -]+?)(?:$|[,.]| (?:any ?more|now|last|yesterday|in|on|since|as|after|\w+ \w+ ago)\b)"
)
_ENDINGS = [
    (pattern(source), key)
    for source, key in (
        (rf"{_I}{_NO_MORE} (?:work(?:ing)?|employed) (?:at|for|by) {_VALUE}", "employer"),
        (
            rf"{_I}(?:have )?(?:{ADVERBS} )*(?:quit|left|lost|resigned from)"
            rf"(?: (?:my|the) (?:job|role|position) (?:at|with))? (?!my |the ){_VALUE}",
            "employer",
        ),
        (
            rf"{_I}(?:have )?(?:{ADVERBS} )*(?:(?:quit|left|lost) my job(?! at| with)|(?:was|got) laid off"
            r"(?! from| by| at))(?P<value>)",
            "employer",
        ),
        (rf"{_I}(?:{_NO_MORE} liv(?:e|ing) in|(?:have )?moved (?:out of|away from)) {_VALUE}", "home_city"),
        (rf"{_I}(?:am no longer|am not|{_NO_MORE} work as) an? {_VALUE}", "job"),
    )
]
_SENSITIVE = [
    (
        pattern(
            rf"^(?:I|we|my (?:\w+ )?{CONDITIONS})\b(?!.*\b(?:study|research|work|teach|volunteer"
            rf"|nurse)).*\b{CONDITIONS}"
        ),
        "health",
    ),
    (pattern(r"^(?:I (?:earn|owe|make [$€£\d])|my (?:\w+ )?(?:salary|income|debt))"), "financial"),
    (
        pattern(r"^(?:I live at \d|my (?:\w+ )?(?:address|e-?mail|phone number|postcode|zip code) is)"),
        "address",
    ),
]


def attribute_of(clause: str) -> tuple[str, Ending | None]:
    """The key that a spelled-out clause sets, and the value that it ends. A wrong key would replace a true
    memory, so a clause that may only add a value gets none."""
    for ending, key in _ENDINGS:
        if found := ending.search(clause):
            return "", Ending(key, found["value"])
    if _NOT_THE_VALUE.search(clause):
        return "", None
    role = _ROLE.search(clause)
    if role and (role["sure"] or not OCCUPATIONS.isdisjoint(search_terms(role["role"])[-1:])):
        return ("employer", Ending("job")) if role["at"] else ("job", None)
    if _EMPLOYER.search(clause):
        return "employer", None
    if home := _HOME.search(clause):
        return "home_city" if REGIONS.isdisjoint(search_terms(home["place"])) else "home_country", None
    if favourite := _FAVOURITE.match(clause):
        return "favourite_" + favourite[1].lower().replace("color", "colour").replace(" ", "_"), None
    return next((key for setting, key in _KEYS if setting.search(clause)), ""), None


def sensitive_category(clause: str) -> str | None:
    """Only the plainest cases: screening looks for the rest."""
    return next((category for telling, category in _SENSITIVE if telling.search(clause)), None)
