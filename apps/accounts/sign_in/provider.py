"""Sign-in through an OpenID Connect provider, for staff and invited people whose email it has verified.

Each sign-in checks the address afresh. The first also ties the account to the provider's id for the person,
because an address can be given to somebody else.
"""

import secrets
from hashlib import sha256
from typing import Any

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from requests import RequestException

from apps.accounts.invitations import accept_invitation, invitations_for
from apps.accounts.models import User
from apps.accounts.refusals import note_refusal
from apps.accounts.staff import memberships_of
from apps.core.errors import Problem


class NoncedProvider(OpenIDConnectProvider):  # type: ignore[misc]
    def get_redirect_from_request_kwargs(self, request: HttpRequest) -> dict[str, Any]:
        """allauth sends no nonce of its own. `data` comes back in the sign-in's state."""
        nonce = {"nonce": secrets.token_urlsafe()}
        arguments: dict[str, Any] = super().get_redirect_from_request_kwargs(request)
        return arguments | {"auth_params": self.get_auth_params() | nonce, "data": nonce}


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        token = sociallogin.account.extra_data.get("id_token", {})
        named = (token.get("iss", "").rstrip("/"), token.get("sub"), token.get("nonce"))
        if named != (settings.OIDC_ISSUER, sociallogin.account.uid, sociallogin.state["data"]["nonce"]):
            raise ImmediateHttpResponse(_refusal(request, "failed", 401))
        if not any(address.verified for address in sociallogin.email_addresses):
            raise ImmediateHttpResponse(_refusal(request, "unverified", 403))
        try:
            sociallogin.user = _admit(sociallogin.account.extra_data["userinfo"]["email"], token["sub"])
        except Problem as problem:
            why = "other_person" if problem.code == "other_person" else "unknown"
            raise ImmediateHttpResponse(_refusal(request, why, 403)) from None
        sociallogin.state["process"] = AuthProcess.LOGIN

    def on_authentication_error(
        self, request: HttpRequest, *_: object, exception: Exception | None = None, **__: object
    ) -> None:
        why, status = ("unreachable", 503) if isinstance(exception, RequestException) else ("failed", 401)
        raise ImmediateHttpResponse(_refusal(request, why, status))


def _refusal(request: HttpRequest, why: str, status: int) -> HttpResponse:
    note_refusal(f"provider_{why}")
    return render(request, "socialaccount/refused.html", {"why": why}, status=status)


@transaction.atomic
def _admit(address: str, person: str) -> User:
    # Unlike allauth, fold only ASCII letters: the Kelvin sign, for one, would become somebody else's "k".
    email = address.encode().lower().decode()
    invitations = invitations_for(email)
    user = User.objects.filter(email=email).first()
    if not invitations and not (user and memberships_of(user)):
        raise Problem("Neither on the staff nor invited.")
    user = user or User.objects.create_user(email)
    _tie(user, person)
    if not EmailAddress.objects.filter(user=user, verified=True).exists():
        # Whoever chose the password never showed that the address is theirs. This also ends their sessions.
        user.set_unusable_password()
        user.save(update_fields=["password"])
        EmailAddress.objects.update_or_create(
            user=user, email=email, defaults={"verified": True, "primary": True}
        )
    for invitation in invitations:
        accept_invitation(invitation, user)
    return user


def _tie(user: User, person: str) -> None:
    """Under the issuer's address, where allauth does not look: it would sign in by this row alone."""
    # With the account's id in it, a person whose address changes can have an account under the new one.
    uid = sha256(f"{user.id} {person}".encode()).hexdigest()
    tie, _ = SocialAccount.objects.get_or_create(
        user=user, provider=settings.OIDC_ISSUER, defaults={"uid": uid}
    )
    if tie.uid != uid:
        raise Problem("The address was somebody else's.", code="other_person")


@transaction.atomic
def untie(user: User) -> bool:
    """The next sign-in through the provider is a first one again, and so removes the password too."""
    EmailAddress.objects.filter(user=user).delete()
    return bool(SocialAccount.objects.filter(user=user).delete()[0])
