"""Arranges an export for the download that a person reads."""

from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format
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
    now, zone = timezone.now(), timezone.get_current_timezone()
    # Translating and formatting cost more than all the rest, and most memories share their wording.
    day = cache(lambda date: date_format(date, "j M Y"))
    origins: dict[tuple[object, ...], tuple[str, str, str]] = {}
    forgotten_by, not_used = _("Forgotten by %(date)s"), _("Not being used")
    for fields in export["memories"]:
        memory = Memory(**fields)
        alike = (
            memory.layer,
            memory.source_kind,
            memory.confirmed,
            memory.scope,
            wording.is_from_panel(memory),
        )
        if alike not in origins:
            origins[alike] = (
                wording.who_said(memory),
                wording.where_from(memory),
                wording.where_it_applies(memory.scope),
            )
        who, *where = origins[alike]
        status = memory.status if memory.expires_at > now else Status.REVOKED
        facts = [who, day(memory.observed_at.astimezone(zone).date()), *where]
        if status in LIVE:
            facts.append(forgotten_by % {"date": day(memory.expires_at.astimezone(zone).date())})
        if memory.status == Status.PAUSED:
            facts.append(not_used)
        entry = {
            "content": memory.content,
            "facts": " · ".join(facts),
            "notes": list(labelled_values(memory.metadata)),
        }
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
