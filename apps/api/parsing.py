"""Parses JSON bodies. Tiny values take many times their size once parsed, so they are counted first."""

import json
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

from apps.core.errors import TooLarge

MAX_VALUES = 250_000
MAX_FIELDS = 2_000  # each unknown one becomes an error object


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        body = request.body
        if _separators(body) > MAX_VALUES and _has_too_many_values(body):
            raise TooLarge(f"The body may hold at most {MAX_VALUES:,} JSON values.")
        check = _few_fields if body.count(b":") > MAX_FIELDS else None
        return json.loads(body.decode("utf-8-sig"), object_hook=check)


def _separators(text: bytes) -> int:
    """One stands before each value but the outermost."""
    return sum(map(text.count, (b",", b"[", b"{")))


def _has_too_many_values(body: bytes) -> bool:
    """Leaves out the separators that stand in strings."""
    plain = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    quotes_for_a_field = 4
    if plain.count(b'"') > quotes_for_a_field * MAX_VALUES:
        return True
    return _separators(b"".join(plain.split(b'"')[::2])) > MAX_VALUES


def _few_fields(fields: dict[str, Any]) -> dict[str, Any]:
    if len(fields) > MAX_FIELDS:
        raise TooLarge(f"An object in the body may have at most {MAX_FIELDS:,} fields.")
    return fields
