from collections import Counter
from typing import Any

from django.core.management.base import CommandError

from apps.core.commands import ServiceCommand
from apps.retention.models import SweepRun
from apps.retention.sweep.runs import sweep


class Command(ServiceCommand):
    help = "Expires, purges and trims whatever is due, for every tenant."

    def handle(self, *args: Any, **options: Any) -> None:
        runs = sweep(by_hand=True)
        totals = sum((Counter(run.counts) for run in runs), Counter[str]())
        if any(run.outcome == SweepRun.Outcome.FAILED for run in runs):
            raise CommandError("A step failed; the log above names it. The other steps ran.")
        self.stdout.write(
            "\n".join(f"{name}: {count}" for name, count in totals.items()) or "Nothing was due."
        )
