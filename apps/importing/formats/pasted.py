"""What assistants write: a list with one memory on each line, or Markdown prose."""

import re
from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from apps.core.sentences import sentences
from apps.importing.files import TextFile
from apps.importing.rows import Format, Row, at_line, unreadable

BULLET = re.compile(r"(?:[-*+–—>]|\d{1,6}[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?|[•◦▪·]\s*")
_FENCE = re.compile(r"(?:`{3,}|~{3,})[\w -]*")
_RULE = re.compile(r"[-*_= ]{3,}")
_HEADING = re.compile(
    r"#{1,6}\s.*|([*_]{1,3})[^*_]*[^*_.!?]\1|.*[:：][*_]*|(?:saved )?memor(?:y|ies)", re.IGNORECASE
)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])((?:(?!__)[^*]){1,300}?)(?<=\S)\1(?![\w*])")
_DATED = re.compile(
    r"""(?: \[ (?P<bracketed> [^\]]{0,20}\d{4}[^\]]{0,30} | \d\d?[./-]\d\d?[./-]\d\d ) \]
          | \[ (?:date\ )? (?:unknown|undated|no\ date|n/a|not\ available|unavailable) (?:\ date)? \]
          | (?P<bare> \d{4}-\d\d-\d\d | \d\d?[./]\d\d?[./]\d{4} ) (?=\s[-–—]\s|:\s|\t)
        ) (?:\s{0,3}[-–—.:](?!\d))? \s*""",
    re.VERBOSE | re.IGNORECASE,
)
_WRAPPED_AT = 60
_JSON_LINE = re.compile(r'[{\[]$|\[?\{\s*"')


def pasted_format(file: TextFile) -> Format:
    fences = sum(1 for line in file.lines() if _FENCE.fullmatch(line.strip()))
    # A lone fence is left from a selection that missed the other one, and could be either end.
    return Format("list", _("List of lines"), partial(_rows, file, fenced=fences > 1))


def _rows(file: TextFile, *, fenced: bool) -> Iterator[Row]:
    inside = False
    for number, padded in enumerate(file.lines(), 1):
        line, place = padded.strip(), at_line(number)
        if _FENCE.fullmatch(line):
            inside = not inside
        elif _RULE.fullmatch(line) or not _without_bullet(line):
            continue
        elif fenced and not inside:
            yield Row(place, skipped=_("outside the code block"))
        elif _JSON_LINE.match(line):
            reason = _("There is JSON among other text (%(place)s). Import the JSON by itself.")
            raise unreadable(reason % {"place": place})
        elif _HEADING.fullmatch(line) and not _DATED.match(_without_bullet(line)):
            yield Row(place, skipped=_("a heading"))
        else:
            yield Row(place, _fields(_plain(line)))


def _fields(line: str) -> dict[str, str]:
    if not (dated := _DATED.match(line)):
        return {"content": line}
    date = dated["bracketed"] or dated["bare"]
    return {"content": line[dated.end() :]} | ({"observed_at": date.strip()} if date else {})


def statements(markdown: str) -> Iterator[dict[str, str]]:
    """The fields of each sentence of some prose, without its headings."""
    for paragraph in _paragraphs(markdown):
        fields = _fields(paragraph)
        text = fields["content"]
        yield from (fields | {"content": text[start:end]} for start, end in sentences(text))


def _paragraphs(markdown: str) -> Iterator[str]:
    wrapped: list[str] = []
    for line in map(str.strip, [*markdown.splitlines(), ""]):
        is_text = line and not any(each.fullmatch(line) for each in (_FENCE, _RULE, _HEADING))
        if wrapped and not (is_text and _continues(wrapped[-1], line)):
            yield _plain(" ".join(wrapped))
            wrapped = []
        if is_text:
            wrapped.append(line)


def _continues(previous: str, line: str) -> bool:
    """Wrapped prose, as against a list of short lines that have no bullets."""
    starts_item = BULLET.match(line) or _DATED.match(line)
    return not starts_item and (line[0].islower() or len(previous) >= _WRAPPED_AT)


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def _plain(line: str) -> str:
    return _EMPHASIS.sub(r"\2", _without_bullet(line)).replace("\xa0", " ")
