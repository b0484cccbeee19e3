"""The shared components, as template tags. docs/interface.md shows each in use."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince, timeuntil
from django.utils.translation import gettext

from apps.core import charts
from apps.core.icons import ICONS

register = template.Library()

NOTICE_ICONS = {"success": "check-circle", "warning": "alert", "danger": "alert", "error": "alert"}


@register.simple_block_tag
def capture(content: str) -> SafeString:
    """With `as name`, keep rendered (so already escaped) markup to test it or to use it twice."""
    return mark_safe(content.strip())


@register.simple_tag
def cookie_prefix() -> str:
    return settings.COOKIE_PREFIX


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>', ICONS[name]
    )


@register.simple_tag
def back_link(url: str, label: str) -> SafeString:
    return format_html('<a class="back" href="{}">{}{}</a>', url, icon("arrow-left"), label)


@register.simple_block_tag
def notice(content: str, tone: str = "info", title: str = "", dismissible: bool = False) -> SafeString:
    context = {"content": content, "tone": tone, "title": title, "dismissible": dismissible}
    return render_to_string("components/notice.html", context | {"icon": NOTICE_ICONS.get(tone, "info")})


@register.simple_block_tag
def empty_state(content: str, title: str, icon_name: str = "inbox") -> SafeString:
    return format_html(
        '<div class="empty">{}<strong>{}</strong><div>{}</div></div>', icon(icon_name), title, content
    )


@register.simple_block_tag
def table(content: str, label: str) -> SafeString:
    """A table in a named region that the keyboard can scroll."""
    return format_html(
        '<div class="table" role="region" tabindex="0" aria-label="{}"><table>{}</table></div>',
        label,
        content,
    )


@register.inclusion_tag("components/stat.html")
def stat(label: str, value: object, note: str = "", tone: str = "", url: str = "") -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "tone": tone, "url": url}


@register.inclusion_tag("components/code.html")
def code_block(text: str) -> dict[str, Any]:
    return {"text": text}


@register.inclusion_tag("components/chart.html")
def chart(chart: charts.Chart, definition: str = "") -> dict[str, Any]:
    return {"chart": chart, "definition": definition}


@register.inclusion_tag("components/budget.html")
def budget_bar(
    amounts: Mapping[str, float] | Sequence[tuple[str, float]], total: float, unit: str
) -> dict[str, Any]:
    pairs = list(amounts.items() if isinstance(amounts, Mapping) else amounts)
    return {
        "parts": charts.budget_parts(pairs, total),
        "used": charts.format_number(sum(amount for _, amount in pairs)),
        "total": charts.format_number(total),
        "unit": unit,
    }


@register.filter
def number(value: float | str | None) -> str:
    return charts.MISSING if value is None or value == "" else charts.format_number(float(value))


@register.filter
def moment(value: datetime | None, style: str = "datetime") -> str:
    """A <time> in the reader's zone, in the style "datetime", "date" or "relative"."""
    if not value:
        return charts.MISSING
    local = timezone.localtime(value)
    text = (
        _relative(value)
        if style == "relative"
        else date_format(local, {"date": "j M Y", "datetime": "j M Y, H:i"}[style])
    )
    exact = date_format(local, "j M Y, H:i:s T")
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', local.isoformat(timespec="seconds"), exact, text
    )


def _relative(value: datetime) -> str:
    now = timezone.now()
    if abs((value - now).total_seconds()) < 60:
        return gettext("just now") if value <= now else gettext("in under a minute")
    if value < now:
        return gettext("%(duration)s ago") % {"duration": timesince(value, now, depth=1)}
    return gettext("in %(duration)s") % {"duration": timeuntil(value, now, depth=1)}
