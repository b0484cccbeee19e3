from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from apps.core.errors import Problem
from apps.retention.backup.making import make_backup


class Command(BaseCommand):
    help = "Writes the whole database to a file. The server may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            backup = make_backup(file)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        self.stdout.write(
            f"Wrote backup {backup.id} to {backup.path}. It holds personal text, unencrypted.\n"
            f"A restore also needs the secret key, and the latest state of {settings.AUDIT_DIR}: "
            "keep copying that folder after today."
        )
