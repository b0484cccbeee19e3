import os
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import connections

from apps.accounts.setup import issue_setup_token
from apps.records.reembedding import is_unfinished, rows_left
from memory_console.database import ready_database
from memory_console.serving.address import Address
from memory_console.serving.supervisor import exit_on_signal, fetch_model, running_children, supervise


def number(text: str) -> int:
    if not 1 <= int(text) <= 65535:
        raise ArgumentTypeError("must be between 1 and 65535")
    return int(text)


class Command(BaseCommand):
    help = "Runs the database, the web server and the background jobs, until Ctrl-C or SIGTERM."
    # The checks would load every view before the options have been applied.
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="Address to listen on (%(default)s).")
        parser.add_argument("--port", type=number, default=8000, help="Port to listen on (%(default)s).")
        parser.add_argument(
            "--workers", type=number, default=min(os.cpu_count() or 1, 2), help="Web processes (%(default)s)."
        )
        parser.add_argument(
            "--threads",
            type=number,
            default=settings.WEB_THREADS,
            help="Requests that each handles at once (%(default)s).",
        )
        parser.add_argument(
            "--backlog", type=number, default=512, help="Requests that may wait for each (%(default)s)."
        )

    def handle(self, *, host: str, port: int, workers: int, threads: int, backlog: int, **_: Any) -> None:
        exit_on_signal()
        address = Address.resolve(host, port)
        address.check_free()
        with ready_database() as database:
            fetch_model()
            with running_children(address, workers=workers, threads=threads, backlog=backlog) as children:
                self._greet(address)
                connections.close_all()
                supervise(children, database)

    def _greet(self, address: Address) -> None:
        url = settings.PUBLIC_URL or address.url
        lines = [f"Memory Console is running at {url} (data in {settings.DATA_DIR}). Ctrl-C stops it."]
        if address.is_wildcard and not settings.PUBLIC_URL:
            lines.append("To open its pages from another machine, set MEMORY_CONSOLE_URL to their address.")
        if is_unfinished():
            lines.append(
                f"The embedding model has changed: {rows_left():,} rows are being embedded again in the"
                " background, and only their words find them until then. The `reembed` command hurries this."
            )
        if token := issue_setup_token():
            lines.append(f"Create the first admin with this one-time link: {url}/setup/{token}/")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
