"""The part of allauth that staff get. There is no sign-up, and no way to change an email address."""

from allauth.account.urls import urlpatterns as account_patterns
from django.conf import settings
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
]
