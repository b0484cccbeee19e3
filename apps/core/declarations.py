"""Gathers what apps declare, so that a lower app can act for higher ones without importing them."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule


def declared(module: str, name: str) -> Iterator[Any]:
    """The items of `name` in each of our apps' `module`."""
    for app in apps.get_app_configs():
        if app.name.startswith("apps.") and app.label != "core" and module_has_submodule(app.module, module):
            yield from getattr(import_module(f"{app.name}.{module}"), name)
