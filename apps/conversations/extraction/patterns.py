"""Shorthand for the word lists and patterns that read conversations."""

import re


def any_of(phrases: str) -> str:
    """From "a, b c" to a group that matches either as whole words. A phrase may itself be a pattern."""
    return (
        "(?:"
        + "|".join(" ".join(each.split()) for each in re.split(r",\s", phrases) if each.strip())
        + r")\b"
    )


def pattern(source: str) -> re.Pattern[str]:
    """Blind to case, except inside (?-i:...)."""
    return re.compile(source, re.IGNORECASE)


NAMED = r"(?-i:[A-ZÀ-ÖØ-Þ])[\w&'.-]*"
NUMBER = any_of(
    r"""\d+, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, \w{3,5}teen,
    (?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?"""
)

_SPELLED_OUT = [
    (pattern(short), full)
    for short, full in (
        (r"\bi'?m\b", "I am"),
        (r"\bive\b|\bi've\b", "I have"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\b(do|does|did|is|are|was|have|has|would|should|could|must)n'?t\b", r"\1 not"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"\b(name|birthday|it|that|he|she|what|here|there|who)'s\b", r"\1 is"),
        (r"\bhave got\b(?! (?:to|married|engaged)\b)", "have"),
    )
]


def spelled_out(words: str) -> str:
    """On one line and without contractions, for patterns to match."""
    plain = " ".join(words.replace("’", "'").split())
    for short, full in _SPELLED_OUT:
        plain = short.sub(full, plain)
    return plain
