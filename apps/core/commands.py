from typing import Any

from django.core.management.base import BaseCommand, CommandError

from apps.core.errors import Problem


class ServiceCommand(BaseCommand):
    """Ends with a service's refusal as its one line of error."""

    # They load every view, which takes longer than most commands do. `check` runs them.
    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(problem.detail) from None
