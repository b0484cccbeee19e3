"""Our own export, mem0's, Claude's memories.json, and records as a JSON list or as JSON Lines."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import orjson
from django.utils.translation import gettext as _

from apps.core.errors import Invalid
from apps.core.inventory import EXPORT_FORMAT
from apps.importing.columns import fields_named, row_of
from apps.importing.files import TextFile
from apps.importing.formats.json_stream import members
from apps.importing.formats.pasted import statements
from apps.importing.rows import Format, Row, at_line, unreadable
from apps.records.models import Status

_LISTS = ("", "results", "records", "memories", "items")
_CLAUDE = ("conversations_memory", "project_memories")
# What the server that made an export knew of a row's past there.
_BOOKKEEPING = {"id", "layer", "awaiting", "reasons", "end_reason", "created_at", "renewed_at", "ended_at"}


def json_format(file: TextFile) -> Format:
    if _is_json_lines(file):
        return Format("jsonl", _("JSON Lines"), partial(_json_lines, file))
    top: dict[str, Any] = {}
    first: dict[str, Any] = {}
    for name, position, value in members(file):
        if position == 1 and name in _LISTS and isinstance(value, dict):
            first = first or value
        elif name in ("format", "subject", "settings", *_CLAUDE):
            top[name] = value
    if str(top.get("format")).startswith(EXPORT_FORMAT.partition("/")[0]):
        if top["format"] != EXPORT_FORMAT:
            raise unreadable(_("This export is from a later version. Upgrade this server first."))
        return Format("export", _("Memory Console export"), partial(_exported, file, top))
    if any(name in top or name in first for name in _CLAUDE):
        return Format("claude", _("Claude's memories"), partial(_claude, file), names_subjects=False)
    if (
        first
        and "content" not in fields_named(first)
        and not any("content" in r.fields for r in _listed(file))
    ):
        raise unreadable(_("No item of this JSON has a field named content or memory."))
    code, label = ("mem0", _("mem0 export")) if "memory" in first else ("json", _("JSON list"))
    return Format(code, label, partial(_listed, file))


def _is_json_lines(file: TextFile) -> bool:
    """The first line is a whole object: a memory, or at any rate not the whole file."""
    lines = (line for line in file.lines() if line.strip())
    with suppress(orjson.JSONDecodeError, Invalid):  # A whole document may be on one very long line.
        record = orjson.loads(next(lines))
        return isinstance(record, dict) and ("content" in fields_named(record) or any(lines))
    return False


def _json_lines(file: TextFile) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            try:
                yield _record(at_line(number), orjson.loads(line))
            except orjson.JSONDecodeError:
                reason = _("The JSON is broken or cut short (%(place)s).")
                raise unreadable(reason % {"place": at_line(number)}) from None


def _listed(file: TextFile) -> Iterator[Row]:
    for name, position, value in members(file):
        if position and name in _LISTS:
            yield _record(_at_item(position), {"content": value} if isinstance(value, str) else value)


def _exported(file: TextFile, top: dict[str, Any]) -> Iterator[Row]:
    for name, position, value in members(file):
        if position and name == "memories":
            if isinstance(value, dict):
                value = {key: value[key] for key in value if key not in _BOOKKEEPING}
                value["subject"] = top.get("subject")
                if value.get("status") == Status.ACTIVE and _switched_off(top.get("settings"), value):
                    value["status"] = Status.PAUSED
            yield _record(_at_item(position), value)


def _switched_off(settings: object, memory: dict[str, Any]) -> bool:
    """The subject's switches do not travel, and what they kept out of use must not come into use here."""
    if not isinstance(settings, dict):
        return False
    topics = settings.get("paused_categories")
    topic_off = isinstance(topics, list) and memory.get("category") in topics
    return topic_off or settings.get("memory_enabled") is False


def _claude(file: TextFile) -> Iterator[Row]:
    for name, position, value in members(file):
        account = {name: [value] if position else value} if name in _CLAUDE else value
        if not isinstance(account, dict):
            continue
        owner = {"subject": account["account_uuid"]} if account.get("account_uuid") else {}
        for part, prose in _claude_parts(account):
            if not isinstance(prose, str):
                yield Row(part, fault=_("It should be text."))
                continue
            for number, fields in enumerate(statements(prose), 1):
                place = _("%(part)s, sentence %(number)d") % {"part": part, "number": number}
                yield Row(place, fields | owner)


def _claude_parts(account: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield "conversations_memory", account.get("conversations_memory") or ""
    projects = account.get("project_memories") or []
    if not isinstance(projects, list):
        projects = list(projects.values()) if isinstance(projects, dict) else [projects]
    for number, prose in enumerate(projects, 1):
        yield f"project_memories {number}", prose or ""


def _record(place: str, value: object) -> Row:
    return row_of(place, value) if isinstance(value, dict) else Row(place, fault=_("It should be an object."))


def _at_item(position: int) -> str:
    return _("item %(number)d") % {"number": position}
