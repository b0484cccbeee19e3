"""Arranges an export for the download that a person reads."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.inputs import labelled_values
from apps.panel import wording
from apps.panel.topics import Topic
from apps.records.models import LIVE, Memory, Status


def readable(export: dict[str, Any], topics: dict[str, Topic]) -> dict[str, Any]:
    headings: dict[str, str] = {
        Status.PENDING: _("Waiting for an answer or a check"),
        Status.SUPERSEDED: _("Earlier versions"),
        Status.REVOKED: _("No longer used, and about to be deleted"),
    }
    remembered: dict[str, list[dict[str, Any]]] = {slug: [] for slug in topics}
    others: dict[str, list[dict[str, Any]]] = {status: [] for status in headings}
    for fields in export["memories"]:
        memory = Memory(**fields)
        entry = {
            "memory": memory,
            "who_said": wording.who_said(memory),
            "where_from": wording.where_from(memory),
            "where_it_applies": wording.where_it_applies(memory.scope),
            "notes": list(labelled_values(memory.metadata)),
        }
        status = memory.status if memory.expires_at > timezone.now() else Status.REVOKED
        (remembered[memory.category] if status in LIVE else others[status]).append(entry)
    turns = sorted(export["turns"], key=itemgetter("conversation", "observed_at"))
    conversations = [list(group) for _name, group in groupby(turns, itemgetter("conversation"))]
    (settings,) = export["settings"]
    return {
        "exported_at": export["exported_at"],
        "groups": [
            *((topics[slug].label, topics[slug].purpose, entries) for slug, entries in remembered.items()),
            *((headings[status], "", entries) for status, entries in others.items()),
        ],
        "conversations": sorted(conversations, key=lambda group: group[0]["observed_at"]),
        "settings": settings,
        "topics_off": [
            topic.label for topic in topics.values() if topic.slug in settings["paused_categories"]
        ],
        "reviews": [case for case in export["cases"] if case["sentence"] or case["statement"]],
        "staff_looks": export["staff_looks"],
        "connections": [token for token in export["subject_tokens"] if token["name"]],
        "use_count": sum(bool(request["returned"]) for request in export["requests"]),
    }
