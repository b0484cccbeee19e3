import shlex
from typing import Any

from django.core.management.base import CommandParser

from apps.accounts.actors import as_system
from apps.accounts.api_keys import DEFAULT_PERMISSIONS, create_api_key
from apps.accounts.models import Membership, Permission, Tenant, User
from apps.core.commands import ServiceCommand
from apps.core.errors import Invalid
from apps.core.scope import system_scope
from apps.policy.tenants import create_tenant


class Command(ServiceCommand):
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
        with system_scope():
            actor = as_system(_found_or_created(options["tenant"]))
            _, secret = create_api_key(actor, options["name"][:100], permissions)
            unstaffed = not Membership.objects.filter(tenant=actor.tenant).exists()
        self.stdout.write(secret)
        if unstaffed:
            self.stderr.write(_how_to_get_in(actor.tenant), style_func=str)


def _how_to_get_in(tenant: Tenant) -> str:
    if not User.objects.exists():
        return "This tenant has no staff yet. Whoever opens the link that `serve` prints becomes its admin."
    return (
        "This tenant has no staff yet. To manage it in the browser, run:\n"
        f"  memory-console invite --tenant={shlex.quote(tenant.name)} --email=YOUR_EMAIL --role=admin"
    )


def _found_or_created(name: str) -> Tenant:
    try:
        return create_tenant(name)
    except Invalid as problem:
        if problem.code != "name_taken":
            raise
        return Tenant.objects.get(name=name, demo=False)
