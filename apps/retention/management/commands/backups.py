from datetime import UTC, date, datetime, time
from typing import Any
from uuid import UUID

from django.core.management.base import CommandError, CommandParser

from apps.core.commands import ServiceCommand
from apps.retention.backup.making import existing_backups, note_destroyed


class Command(ServiceCommand):
    help = "Lists the backups that receipts take to exist, or records that you have destroyed some."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--destroyed", type=UUID, metavar="ID", help="every copy of this one is gone")
        parser.add_argument(
            "--destroyed-before",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="all that were made before this day (UTC) are gone",
        )

    def handle(self, *, destroyed: UUID | None, destroyed_before: date | None, **_: Any) -> None:
        if destroyed and not note_destroyed(existing_backups().filter(id=destroyed)):
            raise CommandError("No backup that still exists has this id.")
        if destroyed_before:
            note_destroyed(
                existing_backups().filter(started_at__lt=datetime.combine(destroyed_before, time(), UTC))
            )
        lines = [
            f"{each.id}  {each.started_at:%Y-%m-%d %H:%M} UTC  {each.path}" for each in existing_backups()
        ]
        self.stdout.write("\n".join(lines) or "No backup is known to exist.")
