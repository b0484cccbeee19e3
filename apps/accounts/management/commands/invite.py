from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from apps.accounts.actors import as_system
from apps.accounts.invitations import INVITATION_LIFETIME, invite
from apps.accounts.models import Role
from apps.accounts.tenants import tenant_named
from apps.core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Prints a single-use link that lets somebody join a tenant's staff."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True, metavar="NAME")
        parser.add_argument("--email", required=True)
        parser.add_argument("--role", required=True, choices=Role.values)

    def handle(self, *args: Any, **options: Any) -> None:
        _, secret = invite(as_system(tenant_named(options["tenant"])), options["email"], options["role"])
        self.stdout.write(
            (settings.PUBLIC_URL or "http://127.0.0.1:8000") + reverse("invitation", args=[secret])
        )
        notes = [f"The link works once, for {INVITATION_LIFETIME.days} days."]
        if not settings.PUBLIC_URL:
            notes.append("If `serve` has another host or port, change them in the link.")
        self.stderr.write(" ".join(notes), style_func=str)
