"""Reads a file through once, so that nothing is imported from one that cannot be read to its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from django.utils.translation import gettext as _

from apps.core.errors import Invalid
from apps.core.inputs import Input, Name, OutsideId
from apps.importing.dates import DateOrder, OrderEvidence
from apps.importing.files import MAX_UNPACKED_BYTES, TextFile
from apps.importing.formats import format_of
from apps.importing.rows import Format, Row, unreadable
from apps.importing.values import DATES, Reading

DEFAULT_CATEGORY = "profile"
_UNREAD_NAMED = 30


class Options(Input):
    subject: OutsideId | None = None
    category: Name = DEFAULT_CATEGORY
    date_order: DateOrder | None = None
    encoding: str = ""


class Limits(NamedTuple):
    rows: int
    bytes: int


@dataclass(frozen=True, slots=True)
class Plan:
    format: Format
    encoding: str
    reading: Reading
    rows: int  # not counting those that are skipped
    unread: list[str]


def plan_import(
    stream: IO[bytes], options: Options, *, own: bool = False, limits: Limits | None = None
) -> Plan:
    """`own` is for a subject's import of their own file. Keep the stream open until the plan has been run."""
    file = TextFile(stream, options.encoding, limits.bytes if limits else MAX_UNPACKED_BYTES)
    found = format_of(file)
    dates, owners, unread, count = OrderEvidence(), _Owners(), dict[str, None](), 0
    for count, row in enumerate(_current(found), 1):
        if limits and count > limits.rows:
            reason = _("It has more than %(limit)s memories. Split it into smaller files.")
            raise Invalid("file", reason % {"limit": f"{limits.rows:,}"}, code="too_large")
        owners.note(row)
        for name in DATES:
            dates.note(row.fields.get(name), row.place)
        for name in row.unread[: _UNREAD_NAMED - len(unread)]:
            unread["".join(filter(str.isprintable, name[:40]))] = None
    if not count and not any(found.rows()):
        raise unreadable(_("No memories were found in it."))
    if count:
        owners.check(options.subject, own=own, named=found.names_subjects)
    reading = Reading(options.subject, own, options.category, found.code, options.date_order or dates.order())
    return Plan(found, file.encoding, reading, count, list(unread))


def _current(found: Format) -> Iterator[Row]:
    return (row for row in found.rows() if not row.skipped)


class _Owners:
    """Whom the rows are about. Two people's memories must never end up under one subject."""

    def __init__(self) -> None:
        self._first: str | None = None
        self._second_at = ""
        self._some_unnamed = False

    def note(self, row: Row) -> None:
        if "subject" not in row.fields:
            self._some_unnamed |= not row.fault
        elif self._first is None:
            self._first = str(row.fields["subject"])
        elif str(row.fields["subject"]) != self._first:
            self._second_at = self._second_at or row.place

    def check(self, subject: str | None, *, own: bool, named: bool) -> None:
        if self._second_at and (own or subject or not named):
            reason = _("It is about several people (see %(place)s), so it cannot be imported for one.")
            raise Invalid("subject", reason % {"place": self._second_at}, code="several_subjects")
        if own:
            return
        if subject and named and self._some_unnamed and self._first not in (None, subject):
            raise Invalid("subject", _("Some rows name another subject and some name none. Fill those in."))
        if not subject and (not named or (self._first is None and self._some_unnamed)):
            raise Invalid("subject", _("The file does not say whom it is about. Name the subject."))
