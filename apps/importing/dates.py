"""Reads dates as files write them. Whether 01/02 is in January is asked or proved, never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.core.errors import Invalid

_MAX_LENGTH = 64
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")  # a date cell that lost its format: 1982 to 2091
_UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")


class DateOrder(TextChoices):
    DAY_FIRST = "dmy", gettext_lazy("Day first: 01/02 is 1 February")
    MONTH_FIRST = "mdy", gettext_lazy("Month first: 01/02 is 2 January")


class OrderEvidence:
    """What a file's dates show of their order: 25/01/2024 settles 01/02/2024."""

    def __init__(self) -> None:
        self._proved: set[DateOrder] = set()
        self._doubt: dict[str, str] = {}

    def note(self, value: object, place: str) -> None:
        if not (found := _DAY_AND_MONTH.search(_written(value)[:_MAX_LENGTH])):
            return
        orders = _possible_orders(found)
        if len(orders) == 1:
            self._proved.update(orders)
        elif orders and int(found[1]) != int(found[3]) and not self._doubt:
            self._doubt = {"date": found[0], "place": place}

    def order(self) -> str:
        """Empty if no date depends on it."""
        if not self._doubt:
            return ""
        if len(self._proved) != 1:
            reason = _(
                "The date %(date)s (%(place)s) can be read in two ways. Say which order the file uses."
            )
            raise Invalid("date_order", reason % self._doubt, code="ambiguous_date")
        return next(iter(self._proved))


def read_date(field: str, value: object, order: str) -> datetime:
    text = _written(value)
    if len(text) <= _MAX_LENGTH:
        with suppress(ValueError, ArithmeticError):
            moment = _parsed(text, order)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    raise Invalid(field, _("Write a whole date, such as 2027-01-31 or 2027-01-31T09:00:00Z."))


def _written(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value))


def _parsed(text: str, order: str) -> datetime:
    if found := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(found[1]), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    day_first = False
    if found := _DAY_AND_MONTH.search(text):
        orders = [each for each in _possible_orders(found) if order in ("", each)]
        if not orders:
            raise ValueError
        day_first = orders[0] is DateOrder.DAY_FIRST
    elif not re.search(r"[^\W\d]{3}|^\d{4}\D", text):
        raise ValueError  # bare numbers, in no known order
    # dateutil fills what is missing from the default, so two defaults show whether anything was.
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 1, tzinfo=UTC))
    )
    if first != second:
        raise ValueError
    return first


def _offset(name: str | None, seconds: int | None) -> int:
    if name and seconds is None:
        raise ValueError  # CST or IST could be several zones
    return seconds or 0


def _possible_orders(found: re.Match[str]) -> list[DateOrder]:
    months = {DateOrder.DAY_FIRST: int(found[3]), DateOrder.MONTH_FIRST: int(found[1])}
    return [order for order, month in months.items() if 1 <= month <= 12]
