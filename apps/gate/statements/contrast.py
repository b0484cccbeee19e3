"""Tells whether two sets of words name different options of one kind: Monday and Friday, 5 and 8."""

from typing import NamedTuple

from apps.gate.statements.claims import Stems
from apps.gate.statements.nouns import OPTIONS

FIGURES = frozenset({"number", "weekday", "month"})
_NO_KIND = ""


class Contrast(NamedTuple):
    kinds: set[str]  # in which the two sides name different options
    exact: bool  # nothing else differs
    two_sided: bool  # each side also has an ordinary word that the other lacks


def contrast(before: Stems, after: Stems) -> Contrast:
    old, new = _options(before - after), _options(after - before)
    both = old.keys() & new.keys()
    kinds = {kind for kind in both if kind != _NO_KIND and old[kind].isdisjoint(new[kind])}
    two_sided = _NO_KIND in both
    return Contrast(kinds, not two_sided and len(old) == len(new) == len(both), two_sided)


def _options(words: Stems) -> dict[str, set[int | str]]:
    found: dict[str, set[int | str]] = {}
    for word in words:
        if option := OPTIONS.get(word):
            found.setdefault(option.kind, set()).add(option.place)
        elif word[0].isdigit() or (word[0] in "vq" and word[1:2].isdigit()):
            found.setdefault("number", set()).add(word.rstrip("stndrh"))  # "3rd" is "3"
        else:
            found[_NO_KIND] = set()
    return found
