"""Which field a column of a table, or a name in a JSON record, stands for."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _

from apps.importing.rows import Row

# Where a file has several names for one field, the first here is read and the others are reported.
_ALIASES = {
    "subject": "subject_id user_id user customer_id person",
    "content": "memory text fact statement",
    "category": "",
    "key": "",
    "scope": "",
    "source": "",
    "source_kind": "source_type",
    "source_id": "id memory_id",
    "confidence": "",
    "importance": "",
    "confirmed": "",
    "observed_at": "observed created_at created date timestamp updated_at",
    "expires_at": "expires expiry expiry_date expiration_date",
    "supersedes": "",
    "metadata": "",
    "status": "",
    "replaced_by": "superseded_by",
    "agent_id": "",
    "app_id": "",
    "run_id": "",
}
_INTO_METADATA = ("agent_id", "app_id", "run_id")
_ENDED = {"pending", "superseded", "revoked", "deleted", "archived"}
# How databases and spreadsheets write an empty cell. As a key, it would make rows replace each other.
_NOTHING = ("", "NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NaN", "-")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_MEANINGS = {
    _bare(name): (field, rank)
    for field, aliases in _ALIASES.items()
    for rank, name in enumerate([field, *aliases.split()])
}


def fields_named(names: Iterable[str]) -> dict[str, str]:
    """For each field that the names cover, the name to read it from."""
    known = sorted((_MEANINGS[bare], name) for name in names if (bare := _bare(name)) in _MEANINGS)
    return {field: name for (field, _rank), name in reversed(known)}


_fields_of_record = lru_cache(maxsize=16)(fields_named)


def row_of(place: str, record: Mapping[str, Any]) -> Row:
    stripped = {name: value.strip() if isinstance(value, str) else value for name, value in record.items()}
    filled = {name: value for name, value in stripped.items() if value is not None and value not in _NOTHING}
    names = _fields_of_record(tuple(record))
    fields = {field: filled.pop(name) for field, name in names.items() if name in filled}
    extras = {name: fields.pop(name) for name in _INTO_METADATA if name in fields}
    for name in [name for name in filled if name.lower().startswith("metadata.")]:
        extras[name.partition(".")[2]] = filled.pop(name)
    row = Row(place, fields | {"more_metadata": extras}, unread=tuple(filled))
    if row.fields.pop("replaced_by", None) or str(fields.get("status")).lower() in _ENDED:
        row.skipped = _("replaced, ended or never approved")
    return row
