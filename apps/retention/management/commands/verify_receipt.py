from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import CommandError, CommandParser

from apps.core.commands import ServiceCommand
from apps.retention.receipts import is_genuine


class Command(ServiceCommand):
    help = "Exits with 0 only if a receipt is as it was signed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the receipt, as JSON")
        parser.add_argument(
            "--key",
            action="append",
            help="a public key to trust, in hexadecimal (default: this server's, past and present)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            document = orjson.loads(options["file"].read_bytes())
        except OSError as error:
            raise CommandError(f"Cannot read {options['file']}: {error.strerror}.") from None
        except orjson.JSONDecodeError:
            raise CommandError(f"{options['file']} is not JSON.") from None
        if not isinstance(document, dict) or not is_genuine(document, options["key"]):
            raise CommandError("This is not a receipt as a trusted key signed it.")
        self.stdout.write(f"Receipt {document['id']} of {document['completed_at']} is genuine.")
