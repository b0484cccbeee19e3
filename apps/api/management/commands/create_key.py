from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from apps.accounts.actors import as_system
from apps.accounts.api_keys import DEFAULT_PERMISSIONS, create_api_key
from apps.accounts.models import Permission, Tenant
from apps.core.errors import Invalid
from apps.core.scope import system_scope
from apps.policy.tenants import create_tenant


class Command(BaseCommand):
    help = "Prints a new API key, and creates its tenant if that is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True, metavar="NAME")
        parser.add_argument(
            "--permissions",
            default=",".join(DEFAULT_PERMISSIONS),
            help=f"any of {', '.join(Permission.values)} (default: %(default)s)",
        )
        parser.add_argument("--name", default="Made by command", help="what the console calls the key")

    def handle(self, *args: Any, **options: Any) -> None:
        permissions = options["permissions"].replace(",", " ").split()
        try:
            with system_scope():
                actor = as_system(_found_or_created(options["tenant"]))
                _, secret = create_api_key(actor, options["name"][:100], permissions)
        except Invalid as problem:
            raise CommandError(problem.detail) from None
        self.stdout.write(secret)


def _found_or_created(name: str) -> Tenant:
    try:
        return create_tenant(name)
    except Invalid as problem:
        if problem.code != "name_taken":
            raise
        return Tenant.objects.get(name=name)
