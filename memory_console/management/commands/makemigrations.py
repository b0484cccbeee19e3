from typing import Any
from unittest.mock import patch

from django.core.management.commands import makemigrations
from django.db.migrations.loader import MigrationLoader


class Command(makemigrations.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        # Writing migrations needs no database, but Django would try to read its history from one.
        with patch.object(MigrationLoader, "check_consistent_history"):
            super().handle(*args, **options)
