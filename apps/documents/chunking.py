"""Cuts a document into passages that an embedding model reads whole."""

import re
from collections.abc import Iterator

from apps.core.sentences import sentences

PASSAGE_LENGTH = 500
HEADING_LENGTH = 100

_HEADING = re.compile(r"#{1,6}[ \t]+(\S.*)")


def passages(content: str) -> list[str]:
    """Whole sentences where they fit, each passage under its Markdown heading."""
    found = []
    for heading, body in _sections(content):
        current = ""
        for piece in _pieces(body):
            if current and len(current) + len(piece) >= PASSAGE_LENGTH:
                found.append(heading + current)
                current = ""
            current = f"{current} {piece}" if current else piece
        if current:
            found.append(heading + current)
    return found


def _sections(content: str) -> Iterator[tuple[str, str]]:
    heading, lines = "", []
    for line in content.splitlines():
        match = _HEADING.fullmatch(line.strip())
        if match is None or len(match[1]) > HEADING_LENGTH:
            lines.append(line)
            continue
        if any(each.strip() for each in lines):
            yield heading, "\n".join(lines)
            heading = ""
        # Headings in a row stay together: a title says what its first section is about.
        if len(heading) > HEADING_LENGTH:
            yield "", heading
            heading = ""
        heading, lines = f"{heading}{match[1]}: ", []
    body = "\n".join(lines)
    yield (heading, body) if body.strip() else ("", heading.removesuffix(": "))


def _pieces(body: str) -> Iterator[str]:
    for start, end in sentences(body):
        while end - start > PASSAGE_LENGTH:
            space = body.rfind(" ", start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH)
            cut = space if space > 0 else start + PASSAGE_LENGTH
            yield body[start:cut].strip()
            start = cut
        yield body[start:end].strip()
