import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from apps.core.commands import ServiceCommand
from apps.core.errors import Problem
from apps.retention.backup.restoring import check_restorable, restore_backup


class Command(ServiceCommand):
    help = "Replaces the database with a backup, then deletes and revokes again what the ledger lists."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--no-input", "--noinput", action="store_true", help="do not ask first")
        parser.add_argument(
            "--force", action="store_true", help="go on without a ledger that covers the backup"
        )

    def handle(self, *, file: Path, no_input: bool, force: bool, **_: Any) -> None:
        try:
            check_restorable(file, force=force)
            if not no_input:
                self.stdout.write("Whatever was stored after this backup will be lost. Type yes to go on:")
                self.stdout.flush()
                if sys.stdin.readline().strip() != "yes":
                    raise Problem("The restore was not confirmed; --no-input skips the question.")
            restored = restore_backup(file, force=force)
        except Problem as problem:
            raise CommandError(f"{problem.detail}\nNothing was restored.") from None
        made = f" of {restored.backup.started_at:%Y-%m-%d %H:%M} UTC" if restored.backup else ""
        lines = [f"Restored the backup{made}, and replayed {restored.replayed.total()} ledger entries."]
        lines += [f"  {action}: {count}" for action, count in sorted(restored.replayed.items())]
        lines += [f"{count} {note}." for note, count in restored.notes.items()]
        if not restored.covered:
            lines.append("The ledger did not cover it: deleted data and revoked credentials may be back.")
        self.stdout.write("\n".join(lines))
