"""What follows a deletion, and whether each step is done by now. Call it in the tenant's scope."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.conf import settings
from django.db.models import Count, Max, Min
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from typing_extensions import TypedDict

from apps.audit.outbox.models import Delivery
from apps.retention.models import Backup, Receipt, Scrub


class Pending(TypedDict):
    code: str
    detail: str
    done: bool


def pending_steps(receipt: Receipt) -> list[Pending]:
    return [_scrub(receipt), _backups(receipt), *_acknowledgements(receipt)]


def _scrub(receipt: Receipt) -> Pending:
    later = Scrub.objects.filter(started_at__gt=receipt.completed_at).order_by("started_at")
    if complete := later.filter(left={}).first():
        detail = _("The database's files were scrubbed on %(time)s.") % {"time": _shown(complete.finished_at)}
        return {"code": "scrub", "detail": detail, "done": True}
    sentences = [_("The database's files hold the deleted text until they are scrubbed.")]
    if partial := later.last():
        sentences += [_("The last scrub was incomplete."), *map(_, partial.left.values())]
    elif not settings.SCRUB_HOURS:
        sentences.append(_("No scrub is scheduled; the operator runs it."))
    return {"code": "scrub", "detail": " ".join(sentences), "done": False}


def _backups(receipt: Receipt) -> Pending:
    holding = Backup.objects.filter(started_at__lte=receipt.completed_at, destroyed_at=None)
    found = holding.aggregate(count=Count("id"), first=Min("started_at"), last=Max("started_at"))
    if not found["count"]:
        detail = _("No backup that Memory Console made before the deletion remains.")
        return {"code": "backups", "detail": detail, "done": True}
    detail = ngettext(
        "%(count)d backup, made at %(first)s, may hold the deleted text until it is destroyed. "
        "A restore deletes the text again.",
        "%(count)d backups, made from %(first)s to %(last)s, may hold the deleted text until they are "
        "destroyed. A restore deletes the text again.",
        found["count"],
    ) % {"count": found["count"], "first": _shown(found["first"]), "last": _shown(found["last"])}
    return {"code": "backups", "detail": detail, "done": False}


def _acknowledgements(receipt: Receipt) -> Iterator[Pending]:
    """One for each endpoint: a deletion of many memories sends as many webhooks."""
    sent = Delivery.objects.filter(receipt_id=receipt.id)
    by_endpoint = sent.values("endpoint", "endpoint__name", "endpoint__removed").order_by("endpoint")
    for each in by_endpoint.annotate(last=Max("attempted_at")):
        states = set(sent.filter(endpoint=each["endpoint"]).values_list("status", flat=True).distinct())
        names = {"name": each["endpoint__name"], "time": each["last"] and _shown(each["last"])}
        if done := states == {Delivery.Status.DELIVERED}:
            detail = _("The endpoint “%(name)s” acknowledged it on %(time)s.")
        elif each["endpoint__removed"]:
            detail = _("The endpoint “%(name)s” was removed before it acknowledged it.")
        elif Delivery.Status.FAILED in states:
            detail = _("The endpoint “%(name)s” could not be told. An admin can send it again.")
        else:
            detail = _("The endpoint “%(name)s” has not acknowledged it yet.")
        yield {"code": "webhook", "detail": detail % names, "done": done}


def _shown(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
