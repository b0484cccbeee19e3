from typing import Any

from allauth.mfa.models import Authenticator
from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from apps.accounts.models import User
from apps.accounts.sign_in.events import record_for_account
from apps.core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Removes the authenticator app and recovery codes of a staff member who has lost them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(email=options["email"].lower()).first()
        if user is None or not Authenticator.objects.filter(user=user).delete()[0]:
            raise CommandError("No account with that email address has a second factor.")
        record_for_account(user, "staff.mfa_removed", by_user=False)
        self.stdout.write("Removed. They can now sign in without a code, and set up a new app.")
