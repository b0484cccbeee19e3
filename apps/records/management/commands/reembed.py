from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from apps.core.errors import Unavailable
from apps.records.reembedding import reembed, rows_left


class Command(BaseCommand):
    help = "Embeds again whatever another model embedded. If it is stopped, it carries on from there."

    def handle(self, *args: Any, **options: Any) -> None:
        done = 0
        with tqdm(total=rows_left(), unit=" rows", disable=None) as progress:
            try:
                for count in reembed():
                    done += count
                    progress.update(count)
            except Unavailable as problem:
                raise CommandError(problem.detail) from None
        self.stdout.write(f"Embedded {done:,} rows again.")
