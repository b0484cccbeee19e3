"""The console's sidebar. Each module in `sections` has `urlpatterns`, and lists its entries in `MENU`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Membership
from apps.console import sections

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Group(Enum):
    WORK = _("Work")
    MONITOR = _("Monitor")
    GOVERN = _("Govern")
    BUILD = _("Build")
    SETTINGS = _("Settings")


@dataclass(frozen=True)
class MenuEntry:
    group: Group
    order: int
    label: StrOrPromise
    url_name: str
    icon: str
    right: Can | None
    count_url_name: str = ""
    only_for: Callable[[Membership], bool] = lambda membership: True


def section_modules() -> Iterator[ModuleType]:
    return (import_module(f"{sections.__name__}.{module.name}") for module in iter_modules(sections.__path__))


@cache
def _entries() -> list[MenuEntry]:
    entries = (entry for module in section_modules() for entry in getattr(module, "MENU", ()))
    return sorted(entries, key=lambda entry: entry.order)


def entries_for(actor: Actor, membership: Membership) -> list[MenuEntry]:
    return [
        entry for entry in _entries() if entry.right in {None, *actor.rights} and entry.only_for(membership)
    ]


def navigation(request: HttpRequest, actor: Actor, membership: Membership) -> list[dict[str, Any]]:
    def url(name: str) -> str:
        return reverse(f"console:{name}", args=[actor.tenant_id]) if name else ""

    allowed = {entry: url(entry.url_name) for entry in entries_for(actor, membership)}
    current = max((path for path in allowed.values() if request.path.startswith(path)), key=len, default="")
    groups: dict[Group, list[dict[str, Any]]] = {group: [] for group in Group}
    for entry, path in allowed.items():
        item = {"label": entry.label, "url": path, "icon": entry.icon, "current": path == current}
        groups[entry.group].append(item | {"count_url": url(entry.count_url_name)})
    return [{"label": group.value, "items": items} for group, items in groups.items() if items]
