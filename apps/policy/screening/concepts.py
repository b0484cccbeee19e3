"""Word lists that let the classifier carry what it learnt of one drug, creed or relative over to the rest."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[$€£¥〒?]")
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORTEST_AFFIX = 3
_LONGEST_AFFIX = 15
_EVERYDAY = {
    "reference",
    "story",
    "study",
    "occupation",
    "liking",
    "animal",
    "food",
    "pastime",
    "travel",
    "style",
    "system",
    "self",
}
UNSPACED = re.compile("[\u3012\u3040-\u30ff\u3400-\u9fff]+")


def folded(text: str) -> str:
    """In lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold().replace("œ", "oe")))
    return unicodedata.normalize("NFC", bare)


def words_of(text: str) -> list[str]:
    """Folded words; a run of Japanese or Chinese counts as one."""
    return _WORD.findall(UNSPACED.sub(r" \g<0> ", folded(text)))


class Concepts:
    def __init__(self, lines: Sequence[str]) -> None:
        terms = defaultdict(set)
        for line in lines:
            name, _, listed = line.partition(": ")
            for term in listed.split(", "):
                terms[term].add(name)
        self._terms = dict(terms)
        self.words = {word for term in terms for word in term.strip("*").split() if len(word) > 3}
        self._openers = {term.split()[0] for term in terms if " " in term}
        self._heads = {term[:_SHORTEST_AFFIX] for term in terms if term.endswith("*")}
        self._tails = {term[-_SHORTEST_AFFIX:] for term in terms if term.startswith("*")}

    def of_words(self, words: Sequence[str]) -> list[set[str]]:
        """For each word, the concepts of the terms that start at it."""
        found = []
        for place, word in enumerate(words):
            forms = self._forms(word)
            if word in self._openers:
                pair = " ".join(words[place : place + 2])
                forms += [*self._forms(pair), " ".join(words[place : place + 3])]
            found.append({name for form in forms if form in self._terms for name in self._terms[form]})
        return found

    def any_sensitive(self, words: Sequence[str]) -> bool:
        return not all(names <= _EVERYDAY for names in self.of_words(words))

    def _forms(self, word: str) -> list[str]:
        if UNSPACED.match(word):
            return [word[start : start + size] for start in range(len(word)) for size in range(1, 9)]
        forms = [word, word.removesuffix("'s"), word[2:] if word[1:2] == "'" else word]
        if len(word) > 3:
            forms.append(word.removesuffix("s"))
        sizes = range(_SHORTEST_AFFIX, min(len(word), _LONGEST_AFFIX) + 1)
        if word[:_SHORTEST_AFFIX] in self._heads:
            forms += [word[:size] + "*" for size in sizes]
        if word[-_SHORTEST_AFFIX:] in self._tails:
            forms += ["*" + word[-size:] for size in sizes]
        return forms


@cache
def concepts(languages: tuple[str, ...]) -> Concepts:
    files = (Path(__file__).with_name("wordlists") / f"{language}.txt" for language in languages)
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    return Concepts([line for line in lines if not line.startswith("#")])
