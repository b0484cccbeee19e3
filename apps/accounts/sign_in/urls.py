"""The part of allauth that staff get. There is no sign-up, and no way to change an email address."""

from allauth.account.decorators import reauthentication_required
from allauth.account.urls import urlpatterns as account_patterns
from allauth.socialaccount.providers.openid_connect.views import callback, login
from allauth.usersessions.views import list_usersessions
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.urls import include, path

_ALWAYS = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_reauthenticate",
    "account_change_password",
    "account_set_password",
}

urlpatterns = [
    *(
        pattern
        for pattern in account_patterns
        if pattern.name in _ALWAYS or (settings.EMAIL_URL and "reset_password" in pattern.name)
    ),
    path("2fa/", include("allauth.mfa.urls")),
    path(
        "sessions/",
        login_required(reauthentication_required(list_usersessions, allow_get=True)),
        name="usersessions_list",
    ),
    path("oidc/<slug:provider_id>/login/", login, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", callback, name="openid_connect_callback"),
]
