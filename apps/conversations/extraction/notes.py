"""Reads a message that an app wrote as a note about somebody: "Likes green tea", "Alice works at Acme"."""

from datetime import datetime

from apps.conversations.extraction.attributes import attribute_of, sensitive_category
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.patterns import NAMED, any_of, pattern, spelled_out
from apps.conversations.extraction.rules import STATED
from apps.conversations.extraction.statements import PROFILE, category_of, in_base_form
from apps.conversations.extraction.vocabulary import ADVERBS
from apps.core.dates import with_absolute_dates
from apps.core.text import REMOVED
from apps.records.passages import trimmed

LONGEST_NOTE = 300

_FIRST_PERSON = {"is": "am", "has": "have", "does": "do"}
_NO_NOTE = pattern(
    r"\?|\n|\b(?:I|me|my|we|us|our|you|your)\b|^"
    + any_of(
        """this, that, it, there, here, thanks, yes, hi, hello, cheers, oops, sounds, looks, seems,
        makes sense, works now, what, who, how, why, where, when, which, if, please, let, the weather,
        today"""
    )
)
_VERB = r"(?:is|was|has|had|does|can|will|never|no longer|[a-z]+[^s\W]s|[a-z]+ed|allergic|interested|born)\b"
_OF_THE_USER = pattern(
    rf"(?:(?:the )?(?:user|customer) |(?!{NAMED} (?:is|was|has)\b))(?P<rest>(?:{ADVERBS} )?{_VERB} .+)"
)
_OF_ANOTHER = pattern(
    rf"{NAMED}(?: {NAMED})* (?:{ADVERBS} )?(?-i:{_VERB}) \S|(?:[\w'-]+ ){{1,4}}(?:is|are|was|has) \S"
)


def note_in(text: str, said_at: datetime) -> Fact | None:
    """The whole text as one fact, if it is such a note."""
    span = trimmed(text, (0, len(text)))
    words = text[slice(*span)]
    if len(words) > LONGEST_NOTE or REMOVED in words or _NO_NOTE.search(words):
        return None
    plain = spelled_out(words)
    content = with_absolute_dates(words, said_at)
    if found := _OF_THE_USER.match(plain):
        verb, _, rest = in_base_form(found["rest"]).partition(" ")
        own = f"I {_FIRST_PERSON.get(verb.lower(), verb)} {rest}"
        key, ends = attribute_of(own)
        return Fact(content, span, sensitive_category(own) or category_of(own) or PROFILE, key, STATED, ends)
    return Fact(content, span, PROFILE, confidence=STATED) if _OF_ANOTHER.match(plain) else None
