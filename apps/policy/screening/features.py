"""What the classifier sees of a text beside its embedding: words, their parts, shapes and concepts."""

import re
from collections.abc import Container
from itertools import combinations, pairwise

from apps.policy.screening.concepts import UNSPACED, Concepts, words_of

CONCEPT = "@"
WORD_PART = "~"
_STRANGE = CONCEPT + "strange"

_SHAPES = {
    name: re.compile(pattern)
    for name, pattern in {
        "mixed": r"(?<![A-Za-z\d])(?:[A-Za-z]{3,20}\d|\d{1,20}[A-Za-z]{4})",
        "symbol": r"[A-Za-z\d][!#$%&*@_][A-Za-z\d]|\d[!#$*]",
        "joined": r"\b\w{1,20}-\w{1,20}-\w",
        "groups": r"\d\d[ -]\d{2,6}[ -]\d\d",
        "house": r"\b\d{1,4}[a-z]? [A-Z][a-z]",
        "postcode": r"\b[A-Z]{1,2}\d{1,2}[A-Z]? ?\d[A-Z]{2}\b|\b\d{5}\b|\b\d{3}-\d{4}\b",
        "amount": r"\d[,.]\d{3}\b|\dk\b|\d万",
        "time": r"\d:\d\d|\d ?[ap]m\b",
        "quoted": r"[\"「«„]|(?<!\w)'\w",
        "field": r"^[\w ]{1,30}: ",
        "code": r"[{}=;<>]|\w\(",
    }.items()
}


def features(text: str, concepts: Concepts, known: Container[str]) -> set[str]:
    written = words_of(text)
    named = concepts.of_words(written)
    words = [_shape(word) for word in written]
    present = set().union(*named)
    present.update(word for word in words if word[0] == "#")
    found = {f"{one}&{other}" for one, other in combinations(sorted(present), 2)}
    found.update(CONCEPT + name for name in present)
    found.update(CONCEPT + "=" + name for name, shape in _SHAPES.items() if shape.search(text))
    tokens = ["^"]
    for word in words:
        tokens += word if UNSPACED.match(word) else [word]
        if UNSPACED.match(word):
            found.update(word[start : start + 3] for start in range(len(word) - 2))
        elif len(word) > 3 and word[0] != "#":
            found.update(WORD_PART + f"<{word}>"[start : start + 4] for start in range(len(word) - 1))
    found.update(tokens)
    found.update(map(" ".join, pairwise([*tokens, "$"])))
    for before, names, after in zip(["^", *words], named, [*words[1:], "$"], strict=False):
        for name in names:
            found.update((f"{before} <{name}", f"{name}> {after}"))
    spelt = [word for word in words if word.isalpha()]
    strange = sum(word not in known for word in spelt)
    found.add(f"{_STRANGE}{4 * strange // max(len(spelt), 1)}")
    return found


def emphasis(feature: str) -> float:
    """A text has few concepts, which say much, and many word parts, which say little."""
    return {CONCEPT: 4.0, WORD_PART: 0.5}.get(feature[0], 0.6 if "&" in feature else 1.0)


def is_wording(feature: str) -> bool:
    """Whether it depends on the very words, unlike a concept, a pair of concepts or a shape."""
    return feature.startswith(_STRANGE) or not (feature[0] == CONCEPT or "&" in feature)


def _shape(word: str) -> str:
    """Stands for every number of that length, or every mix of letters and digits."""
    if word.isalpha() or not any(map(str.isdigit, word)):
        return word
    if not word.isdigit():
        return "#mixed" if len(word) > 4 else "#short"
    return "#year" if len(word) == 4 and "1940" < word < "2040" else f"#{min(len(word), 10)}"
