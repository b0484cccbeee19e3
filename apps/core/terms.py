"""The words of a text as search compares them."""

import re
import threading
import unicodedata
from zlib import crc32

import Stemmer

from apps.core.function_words import FUNCTION_WORDS, JAPANESE_GRAMMAR
from apps.core.text import normalised

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]|[{_VOWEL_SIGNS}])+[+#]*)")
_KANA = re.compile("[\u3040-\u30ff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NEGATED = re.compile(r"\b(?:can|won|\w+n)'t\b|\bcannot\b")
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)\b")

# Words that leave a statement's sense alone: "I like tea" and "The user likes tea" differ only in these.
_FILLERS = frozenset(
    "a am an are be do does has have he her his i is it its my really she the their they user very".split()
)
_STOP_WORDS = _FILLERS | frozenset(
    """about also and any as at been being both but by can could did doing each for from had having hers
    herself him himself how if in into just me might mine myself no nor not of on or our ours shall should so
    some such than that theirs them themselves then there these this those to too us was we were what when
    where which while who whom whose why will with would you your yours yourself""".split()
)
# Fewer could be English keywords: "war", "son" and "die" are function words elsewhere.
_SIGNS_OF_A_LANGUAGE = 3

_local = threading.local()


def search_terms(text: str) -> list[str]:
    """Stems without stop words. Scripts without spaces give each character and each pair of neighbours."""
    return _stems(_words(text), _STOP_WORDS)


def foreign_terms(query: str) -> list[str]:
    """The search terms, less the grammar, of a query that is plainly not English. Of any other, none.

    A subject's rows are statements, so a question's grammar is rare among them and would count as telling.
    """
    if _KANA.search(query):
        terms = search_terms(JAPANESE_GRAMMAR.sub(" ", normalised(query)))
        return [term for term in terms if not _KANA.fullmatch(term)]  # One kana is a sound, not a word.
    words = _words(query)
    listed = max((_STOP_WORDS, *FUNCTION_WORDS), key=lambda listed: len(listed.intersection(words)))
    signs = len(listed.intersection(words)) + ("?" in query) + ("¿" in query)
    return [] if listed is _STOP_WORDS or signs < _SIGNS_OF_A_LANGUAGE else _stems(words, listed)


def gist(text: str) -> str:
    """Equal for the plain rewordings of one statement; word order and negation count."""
    return " ".join(_stems(_words(text), _FILLERS)) or normalised(text)


def term_number(term: str) -> int:
    return crc32(term.encode())


def whole_text_number(text: str) -> int:
    """Stands among a text's term numbers, so that a query equal to the text can be told."""
    return term_number(" " + normalised(text))


def _words(text: str) -> list[str]:
    plain = normalised(text)
    if not plain.isascii():
        plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", plain)))
    if "'" in plain or "cannot" in plain:
        plain = _CLITIC.sub("", _NEGATED.sub("not", plain))
    words: list[str] = []
    for run, word in _WORD.findall(plain):
        if run:
            words += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        else:
            words.append(word)
    return words


def _stems(words: list[str], skipped: frozenset[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        # Its cache would keep people's words after they were erased.
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stems: list[str] = _local.stemmer.stemWords([word for word in words if word not in skipped])
    return stems
