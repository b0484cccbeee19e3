"""What every format is read into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import Invalid


@dataclass(slots=True)
class Row:
    place: str  # such as "line 12"
    fields: dict[str, Any] = field(default_factory=dict)  # under the names in `columns`, not yet checked
    unread: tuple[str, ...] = ()  # columns that hold something and mean nothing here
    skipped: str = ""  # what it is, if it is no current memory
    fault: str = ""  # why it cannot be read, if the rest of the file can


@dataclass(frozen=True, slots=True)
class Format:
    code: str  # also the source id of a row that brings none
    label: str
    rows: Callable[[], Iterator[Row]]  # starts from the top each time
    names_subjects: bool = True


def at_line(number: int) -> str:
    return _("line %(number)d") % {"number": number}


def unreadable(reason: str) -> Invalid:
    return Invalid("file", reason, code="unreadable_file")
