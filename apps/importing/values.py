"""Turns a row's values, as people and programs write them, into a proposal for the gate."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import Invalid
from apps.core.inputs import checked
from apps.gate.proposals import ImportedProposal
from apps.importing.dates import read_date
from apps.importing.rows import Row
from apps.records.models import LIVE, SourceKind, Status

DATES = ("observed_at", "expires_at")
# Spreadsheets write booleans in their user's language. pydantic knows the English words.
_BOOLEANS = dict.fromkeys("wahr ja vrai oui verdadero sí si".split(), True) | dict.fromkeys(
    "falsch nein faux non falso".split(), False
)


class Expired(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Reading:
    """What holds for all the rows of a file."""

    subject: str | None  # takes the place of the rows' own
    own: bool  # the actor is the subject
    category: str
    source_id: str
    date_order: str


def proposal_of(row: Row, reading: Reading) -> ImportedProposal:
    fields = row.fields
    if "content" not in fields:
        raise Invalid("content", _("The row has no text to remember."))
    values: dict[str, Any] = {}
    values |= {name: _as_text(fields[name]) for name in ("content", "key", "scope") if name in fields}
    values |= {name: _share(fields[name]) for name in ("confidence", "importance") if name in fields}
    values |= {name: read_date(name, fields[name], reading.date_order) for name in DATES if name in fields}
    if "expires_at" in values and values["expires_at"] <= timezone.now():
        raise Expired
    if not reading.own:
        values["subject"] = reading.subject or _as_text(fields.get("subject"))
        if values["subject"] is None:
            raise Invalid("subject", _("The row does not say whom it is about."))
    status = str(fields.get("status", Status.ACTIVE)).lower()
    if status not in LIVE:
        raise Invalid("status", _("Write active or paused."))
    confirmed = fields.get("confirmed")
    values |= {
        "category": str(fields.get("category", reading.category)).lower(),
        "source": _source(fields, reading),
        "confirmed": _BOOLEANS.get(str(confirmed).lower(), confirmed),
        "supersedes": _structure(fields.get("supersedes")),
        "metadata": _metadata(fields),
        "paused": status == Status.PAUSED,
    }
    return checked(ImportedProposal, values)


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _share(value: Any) -> Any:
    if isinstance(value, str):
        number = unicodedata.normalize("NFKC", value).replace(",", ".")
        with suppress(ValueError):
            return float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    return value


def _structure(value: Any) -> Any:
    """A cell can hold an object or a list only as JSON."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def _metadata(fields: dict[str, Any]) -> Any:
    metadata = _structure(fields.get("metadata", {}))
    return metadata | fields.get("more_metadata", {}) if isinstance(metadata, dict) else metadata


def _source(fields: dict[str, Any], reading: Reading) -> dict[str, Any]:
    given = _structure(fields.get("source", {}))
    if not isinstance(given, dict):
        given = {"kind" if str(given).lower() in SourceKind.values else "id": given}
    kind = str(fields.get("source_kind", given.get("kind", SourceKind.IMPORT))).lower()
    if reading.own and kind == SourceKind.APP:
        kind = SourceKind.IMPORT  # A subject's file cannot speak for the app.
    source_id = given.get("id", reading.source_id)
    if not isinstance(fields.get("source"), dict) or "id" not in given:
        source_id = fields.get("source_id", source_id)
    return given | {"kind": kind, "id": _as_text(source_id)}
