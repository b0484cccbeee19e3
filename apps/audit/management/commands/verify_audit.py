from typing import Any

from django.core.management.base import CommandError, CommandParser

from apps.audit import events
from apps.audit.chain import checkpoints
from apps.audit.chain.verifying import verify_log
from apps.audit.keeping import keep_log
from apps.core.commands import ServiceCommand
from apps.core.scope import system_scope


class Command(ServiceCommand):
    help = "Exits with 0 only if the audit log is intact, and then seals the events that are still waiting."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--replace-lost-checkpoints",
            action="store_true",
            help="if nothing else is wrong, copy lost checkpoints from the database, and record that",
        )

    def handle(self, *, replace_lost_checkpoints: bool, **_: Any) -> None:
        found = verify_log()
        if replace_lost_checkpoints and found.lost_checkpoints and not found.faults:
            with system_scope():
                events.record(events.SERVER, "audit.checkpoints_replaced", lost=found.lost_checkpoints)
            checkpoints.fill_gaps()
            found = verify_log()
        with system_scope():
            events.record(events.SERVER, "audit.verified", intact=found.intact, events=found.events)
        if not found.intact:
            lines = ["The audit log is not intact.", *found.named]
            if found.faults > len(found.named):
                lines.append(f"There are {found.faults - len(found.named)} more faults.")
            if found.lost_checkpoints:
                lines.append(
                    f"{found.lost_checkpoints} checkpoint(s) are missing or unreadable in "
                    f"{checkpoints.FILE.path}. Put back a copy, or pass --replace-lost-checkpoints."
                )
            raise CommandError("\n".join(lines))
        keep_log()
        self.stdout.write(
            f"The audit log is intact: {found.events} events under {found.seals} seals, "
            f"{found.unsealed} newer events, and {found.restores} signed restore(s)."
        )
