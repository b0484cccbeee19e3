import sys
from argparse import ArgumentTypeError
from contextlib import nullcontext
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from apps.accounts.actors import Actor, as_system
from apps.accounts.tenants import tenant_named
from apps.core.commands import ServiceCommand
from apps.core.errors import Invalid, Problem
from apps.core.inputs import checked
from apps.importing.dates import DateOrder
from apps.importing.plans import DEFAULT_CATEGORY, Options, Plan, plan_import
from apps.importing.service import Refusal, Tally, run_import

SOME_ROWS_MALFORMED = 3
_CACHE_BYTES = 16 * 1024 * 1024
_FIXES = {
    "ambiguous_date": "Pass --date-order dmy (day first) or --date-order mdy (month first).",
    "several_subjects": "Leave out --subject, or split the file.",
    "subject": "See --subject.",
    "category": "(--category).",
    "encoding": "Or name its encoding, such as --encoding cp1251.",
}


class Command(ServiceCommand):
    help = (
        "Imports an export of this product, of mem0 or of Claude, a list from ChatGPT, CSV or JSON Lines. "
        "Running it again changes nothing. Exit status: 0 if the gate judged every row, 1 if the import "
        f"could not run, {SOME_ROWS_MALFORMED} if it ran but some rows were malformed."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--tenant", required=True, metavar="NAME", help="an existing tenant")
        parser.add_argument("--subject", metavar="ID", help="whom a file about one person is imported for")
        parser.add_argument("--dry-run", action="store_true", help="report what would happen; store nothing")
        parser.add_argument(
            "--category", default=DEFAULT_CATEGORY, help="for rows without one (default: %(default)s)"
        )
        parser.add_argument("--date-order", choices=DateOrder.values, help="how to read 01/02/2024")
        parser.add_argument("--encoding", type=_encoding, help="if not UTF-8, UTF-16 or Windows-1252")

    def handle(self, *args: Any, **options: Any) -> None:
        actor = as_system(tenant_named(options["tenant"]))
        # This process answers no recalls, and a full-sized cache would fill as the import goes on.
        settings.SEARCH_CACHE_BYTES = min(settings.SEARCH_CACHE_BYTES, _CACHE_BYTES)
        given = {name: options[name] for name in Options.model_fields if options[name] is not None}
        try:
            with options["file"].open("rb") as stream:
                if not stream.seekable():
                    raise CommandError("The file is read more than once, so it cannot be a pipe.")
                tally = self._run(actor, plan_import(stream, checked(Options, given)), options)
        except OSError as error:
            raise CommandError(f"{options['file']}: {error.strerror}.") from None
        except Invalid as problem:
            fix = _FIXES.get(problem.code) or _FIXES.get(problem.field, "")
            raise CommandError(f"Nothing was imported. {problem.reason} {fix}".strip()) from None
        except Problem as problem:
            raise CommandError(f"{problem.detail} Run the command again to import the rest.") from None
        self._summarise(tally, options["dry_run"])
        if tally.malformed:
            reason = f"Malformed rows: {tally.malformed:,}. Correct them and run the command again."
            raise CommandError(reason, returncode=SOME_ROWS_MALFORMED)

    def _run(self, actor: Actor, plan: Plan, options: dict[str, Any]) -> Tally:
        self.stdout.write(f"Format: {plan.format.label} ({plan.encoding}). Rows: {plan.rows:,}.")
        if plan.unread:
            self.stdout.write(f"Columns that are not imported: {', '.join(plan.unread)}.")

        def report(refusal: Refusal) -> None:
            with tqdm.external_write_mode(sys.stdout) if sys.stdout.isatty() else nullcontext():
                self.stdout.write(f"Refused {refusal.place}: {refusal.reason}")

        with tqdm(total=plan.rows, unit=" rows", disable=not options["verbosity"]) as bar:
            return run_import(
                actor, plan, dry_run=options["dry_run"], on_refusal=report, on_progress=bar.update
            )

    def _summarise(self, tally: Tally, dry_run: bool) -> None:
        for what, count in tally.skipped.items():
            self.stdout.write(f"Skipped, {what}: {count:,}.")
        self.stdout.write(
            f"{'Dry run, nothing stored. Would be' if dry_run else 'Done'}: {tally.saved:,} saved, "
            f"{tally.held:,} held, {tally.refused:,} refused, {tally.duplicate:,} already there."
        )
        if tally.replaced:
            self.stdout.write(f"Older memories that newer rows replace: {tally.replaced:,}.")
        if tally.held:
            self.stdout.write("Held rows wait, outside the review queue, until their subject is next active.")


def _encoding(name: str) -> str:
    try:
        return TextIOWrapper(BytesIO(), name).encoding
    except LookupError:
        raise ArgumentTypeError("there is no such text encoding") from None
