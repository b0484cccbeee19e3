from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from apps.accounts.models import User
from apps.accounts.sign_in.events import record_for_account
from apps.accounts.sign_in.provider import untie
from apps.core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Lets a staff member in whom the sign-in provider now knows under another id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(email=options["email"].lower()).first()
        if user is None or not untie(user):
            raise CommandError("No account with that email address has signed in through a provider.")
        record_for_account(user, "staff.provider_reset", by_user=False)
        self.stdout.write("Done. The account is for whoever next proves this address at the provider.")
