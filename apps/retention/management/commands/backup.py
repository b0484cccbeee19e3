from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from apps.core.commands import ServiceCommand
from apps.retention.backup.making import make_backup


class Command(ServiceCommand):
    help = "Writes the whole database to a file. The server may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        backup = make_backup(file)
        self.stdout.write(
            f"Wrote backup {backup.id} to {backup.path}. It holds personal text, unencrypted.\n"
            f"A restore also needs the secret key, and the latest state of {settings.AUDIT_DIR}: "
            "keep copying that folder after today."
        )
