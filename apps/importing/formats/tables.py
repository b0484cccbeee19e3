"""CSV and its relatives. The header row shows the delimiter, and where the table starts."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest

from django.utils.translation import gettext as _

from apps.importing.columns import fields_named, row_of
from apps.importing.files import TextFile
from apps.importing.formats.pasted import BULLET
from apps.importing.rows import Format, Row, at_line, unreadable

MAX_COLUMNS = 200
_DELIMITERS = ",;\t|"
_LINES_SEARCHED = 30
_RULE = re.compile(r":?-{3,}:?|`{3,}")  # Markdown: the line under a header, or the end of a code block


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]


def table_format(file: TextFile, head: str) -> Format | None:
    lines = head.split("\n")[:_LINES_SEARCHED]
    declared = re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)
    delimiters = declared[1] if declared and declared[1] not in '" ' else _DELIMITERS
    tabular = bool(declared) or _looks_tabular(lines)
    candidates = [
        _Header(number, delimiter, _cells(line, delimiter))
        for number, line in enumerate(lines, 1)
        for delimiter in delimiters
    ]
    best = max(candidates, key=_fields_covered)
    covered = _fields_covered(best)
    if covered > 1 or (covered and (tabular or [name.lower() for name in best.names] == ["content"])):
        _check(best)
        return Format("csv", _("Table"), partial(_rows, file, best))
    if tabular or any(len(fields_named(each.names)) > 1 for each in candidates[: len(delimiters)]):
        raise unreadable(
            _("This looks like a table, but no column is named content. Add a header row: subject,content")
        )
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        # Spreadsheets pad a row with empty cells, as far as any cell was ever formatted.
        reader = csv.reader([line.rstrip(delimiter)], delimiter=delimiter, skipinitialspace=True)
        return [cell.strip() for cell in next(reader)]
    return []


def _fields_covered(header: _Header) -> int:
    fields = fields_named(header.names)
    return len(fields) if "content" in fields else 0


def _looks_tabular(lines: list[str]) -> bool:
    """Nearly every line has a delimiter that, unlike a comma in prose, has no space or number after it."""
    filled = [line.strip() for line in lines if line.strip()]
    for delimiter in _DELIMITERS:
        tight = re.compile(re.escape(delimiter) + r"(?!\s|\d{3}\b)")
        cut = sum(1 for line in filled if tight.search(line) and not BULLET.match(line))
        if cut >= max(2, 0.75 * len(filled)):
            return True
    return False


def _check(header: _Header) -> None:
    if len(header.names) > MAX_COLUMNS:
        raise unreadable(_("The table has more than %(limit)d columns.") % {"limit": MAX_COLUMNS})
    counts = Counter(name.lower() for name in header.names)
    for name in fields_named(header.names).values():
        if counts[name.lower()] > 1:
            raise unreadable(_("Two columns are named %(name)s. Rename or remove one.") % {"name": name})


def _rows(file: TextFile, header: _Header) -> Iterator[Row]:
    last_line = ""

    def body() -> Iterator[str]:
        nonlocal last_line
        for line in islice(file.lines(), header.line, None):
            last_line = line
            yield line

    names = [name or _("column %(number)d") % {"number": at} for at, name in enumerate(header.names, 1)]
    reader = csv.reader(body(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    start, shortest = header.line + 1, len(names)
    try:
        for number, padded in enumerate(reader):
            place, start = at_line(start), header.line + reader.line_num + 1
            cells = [cell.strip() for cell in padded]
            if cells[: len(names)] == header.names or all(
                not cell or _RULE.fullmatch(cell) for cell in cells
            ):
                continue
            if number and len(cells) < shortest == len(names) and not last_line.endswith("\n"):
                raise unreadable(_("The file ends in the middle of a row (%(place)s).") % {"place": place})
            shortest = min(shortest, len(cells))
            if any(cells[len(names) :]):
                yield Row(place, fault=_("It has more cells than the header. Put quotes round the text."))
            else:
                yield row_of(place, dict(zip_longest(names, cells[: len(names)])))
    except csv.Error:
        reason = _("A quoted cell is not closed properly, or the file is cut short (%(place)s).")
        raise unreadable(reason % {"place": at_line(start)}) from None
