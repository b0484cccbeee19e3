"""Logged requests of any age, and ways to read the figures back."""

from datetime import timedelta

from django.utils import timezone

from apps.accounts.actors import as_system
from apps.audit.models import Request
from apps.core import sql
from apps.core.scope import tenant_scope
from apps.monitoring.figures.dashboard import PERIODS, dashboard


def log(tenant, count=1, ago=timedelta(), kind="recall", **fields):
    at = timezone.now() - ago
    requests = [Request(tenant_id=tenant.id, at=at, kind=kind, **fields) for _ in range(count)]
    with tenant_scope(tenant.id):
        sql.insert(requests)
    return requests


def board(tenant, period="90d"):
    return dashboard(as_system(tenant), PERIODS[period])


def stored(tenant, model, **filters):
    with tenant_scope(tenant.id):
        return list(model.objects.filter(**filters).order_by("id"))
