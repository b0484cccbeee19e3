"""Walks a JSON document of any length, one list item at a time."""

from collections.abc import Iterator
from io import TextIOWrapper
from typing import Any, NamedTuple

import ijson
from django.utils.translation import gettext as _

from apps.importing.files import TextFile
from apps.importing.rows import unreadable

MAX_DEPTH = 50
MAX_PARTS = 100_000
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

_Events = Iterator[tuple[str, Any]]


class Member(NamedTuple):
    name: str  # empty when the document is a bare list
    position: int  # in its list, from 1; 0 for a value that is no list
    value: Any


class _Utf8(NamedTuple):
    text: TextIOWrapper

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode()


def members(file: TextFile) -> Iterator[Member]:
    position = 0
    with file.text() as text:
        try:
            for member in _walk(ijson.basic_parse(_Utf8(text), use_float=True)):
                position = member.position
                yield member
        except ijson.JSONError:  # Its message quotes the file.
            where = _("after item %(number)d") % {"number": position} if position else _("before any item")
            raise unreadable(_("The JSON is broken or cut short, %(where)s.") % {"where": where}) from None


def _walk(events: _Events) -> Iterator[Member]:
    name = ""
    for event, value in events:
        if event == "map_key":
            name = value
            event, value = next(events)
            if event != "start_array":
                yield Member(name, 0, _built(event, value, events))
        if event == "start_array":
            for position, (event, value) in enumerate(events, 1):
                if event == "end_array":
                    break
                yield Member(name, position, _built(event, value, events))


def _built(event: str, value: Any, events: _Events) -> Any:
    builder, depth = ijson.ObjectBuilder(), 0
    for _part in range(MAX_PARTS):
        builder.event(event, value)
        depth += _STEPS.get(event, 0)
        if not depth:
            return builder.value
        if depth > MAX_DEPTH:
            break
        event, value = next(events)
    raise unreadable(_("An item of the JSON is too large or too deeply nested to be a memory."))
