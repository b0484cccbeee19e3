"""One spelling for text that people and programs write in many ways."""

import re
import unicodedata

REMOVED = "[removed]"  # stands where words were taken out

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u034f\u061c\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff0-\ufffb\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Letters and symbols that are drawn as a gap, and so part words for a reader.
_BLANK = re.compile("[\u115f\u1160\u2800\u3164\uffa0\U0001d159]")
# Joiners and presentation selectors do honest work in emoji and in several scripts, one or two at a time.
_HIDDEN = re.compile(f"(?:{_INVISIBLE.pattern}){{3,}}|(?![\u200c\u200d\ufe0e\ufe0f]){_INVISIBLE.pattern}")
_STRAIGHT_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """PostgreSQL holds neither NUL nor half of a surrogate pair."""
    return _UNSTORABLE.search(text) is None


def without_hidden(text: str) -> str:
    """The text as written, less the characters that a model would read and a person would not see."""
    return _HIDDEN.sub("", _BLANK.sub(" ", text))


def visible(text: str) -> str:
    """The text as a reader sees it: compatibility forms unified, hidden characters gone, on one line."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", _BLANK.sub(" ", text))
        text = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)
    return " ".join(text.split())


def normalised(text: str) -> str:
    """Equal for two texts that differ only in case, spacing or the final stop."""
    return visible(text).casefold().rstrip(" .!。")
