"""The one-time link that creates the first admin."""

from apps.accounts.authentication import new_secret, secret_digest
from apps.accounts.models import SetupLink, User


def issue_setup_token() -> str | None:
    """None once somebody can sign in. Links printed by earlier starts keep working until then."""
    if User.objects.exists():
        return None
    token = new_secret()
    SetupLink.objects.create(digest=secret_digest(token))
    return token


def setup_token_works(token: str) -> bool:
    return SetupLink.objects.filter(digest=secret_digest(token)).exists() and not User.objects.exists()


def use_setup_token(token: str) -> bool:
    """Call it in the transaction that creates the admin: of two people at once, only one gets True."""
    links = list(SetupLink.objects.select_for_update().order_by("id"))
    if not links or not setup_token_works(token):
        return False
    SetupLink.objects.all().delete()
    return True
