"""Finds where a text's sentences are."""

import re
from collections.abc import Iterator

type Span = tuple[int, int]

_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|Nr|vs|Rd)\.)(?<!\b(?:Mrs|Apt|Ave|e\.g|i\.e|Str)\.)\s+"
    r"|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z]* )|(?<=[。！？])|[\n\r\u2028\u2029]+"
)


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for end, following in [*(gap.span() for gap in _SENTENCE_END.finditer(text)), (len(text), 0)]:
        sentence = text[start:end]
        if sentence.strip():
            yield end - len(sentence.lstrip()), start + len(sentence.rstrip())
        start = following
