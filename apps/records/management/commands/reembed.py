from typing import Any

from tqdm import tqdm

from apps.core.commands import ServiceCommand
from apps.records.reembedding import reembed, rows_left


class Command(ServiceCommand):
    help = "Embeds again whatever another model embedded. If it is stopped, it carries on from there."

    def handle(self, *args: Any, **options: Any) -> None:
        done = 0
        with tqdm(total=rows_left(), unit=" rows", disable=None) as progress:
            for count in reembed():
                done += count
                progress.update(count)
        self.stdout.write(f"Embedded {done:,} rows again.")
