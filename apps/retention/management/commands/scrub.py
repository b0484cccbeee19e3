from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from apps.core.commands import ServiceCommand
from apps.retention.scrub import PASSING, scrub


class Command(ServiceCommand):
    help = "Clears deleted text from the database's files and WAL. Requests wait while a table is rewritten."

    def handle(self, *args: Any, **options: Any) -> None:
        run = scrub()
        lines = [f"Rewrote {run.tables} tables; the longest took {run.longest_pause:.2f} s."]
        lines += [f"Not done: {sentence}" for sentence in run.left.values()] or ["Removed the old WAL files."]
        if not settings.EMBEDDED_DATABASE:
            lines.append("Out of reach: the database host's replicas, snapshots, WAL archives and logs.")
        if run.left.keys() & PASSING:
            raise CommandError("\n".join([*lines, "Run it again later."]))
        self.stdout.write("\n".join(lines))
