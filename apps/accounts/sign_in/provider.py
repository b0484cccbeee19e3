"""Sign-in through an OpenID Connect provider, for staff and invited people whose email it has verified.

No link to the provider's account is stored, so each sign-in checks the address afresh.
"""

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from requests import RequestException

from apps.accounts.invitations import accept_invitation, invitations_for
from apps.accounts.models import User
from apps.accounts.staff import memberships_of
from apps.core.errors import Problem


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if not any(address.verified for address in sociallogin.email_addresses):
            raise ImmediateHttpResponse(_refusal(request, "unverified", 403))
        try:
            sociallogin.user = _admit(sociallogin.account.extra_data["userinfo"]["email"])
        except Problem:
            raise ImmediateHttpResponse(_refusal(request, "unknown", 403)) from None
        sociallogin.state["process"] = AuthProcess.LOGIN

    def on_authentication_error(self, request: HttpRequest, *_: object, **__: object) -> None:
        raise ImmediateHttpResponse(_refusal(request, "failed", 401))


def leave_for_provider(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = views.login(request, provider_id)
    except RequestException:
        return _refusal(request, "unreachable", 503)
    return response


def _refusal(request: HttpRequest, why: str, status: int) -> HttpResponse:
    return render(request, "socialaccount/refused.html", {"why": why}, status=status)


@transaction.atomic
def _admit(address: str) -> User:
    # Unlike allauth, fold only ASCII letters: the Kelvin sign, for one, would become somebody else's "k".
    email = address.encode().lower().decode()
    invitations = invitations_for(email)
    user = User.objects.filter(email=email).first()
    if not invitations and not (user and memberships_of(user)):
        raise Problem("Neither on the staff nor invited.")
    user = user or User.objects.create_user(email)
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
