from datetime import timedelta

import httpx
import pytest
import time_machine
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from apps.accounts.invitations import invite
from apps.accounts.models import User
from apps.accounts.staff import memberships_of, remove_member
from tests.accounts.signing_in import enrol, landed, sign_in
from tests.support.cast import PASSWORD, audit_trail
from tests.support.identity_provider import CLIENT_ID, CLIENT_SECRET, running_provider

START = "/accounts/oidc/sso/login/"


@pytest.fixture
def provider(settings):
    with running_provider() as provider:
        options = {"server_url": provider.url, "oauth_pkce_enabled": True}
        app = {"provider_id": "sso", "name": "Pass", "client_id": CLIENT_ID, "secret": CLIENT_SECRET}
        settings.OIDC_ISSUER = provider.url
        own = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"] | {"APPS": [app | {"settings": options}]}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": own}
        yield provider


def through_provider(client=None, start=START):
    client = client or Client()
    back = httpx.get(client.post(start).url, trust_env=False).headers["Location"]
    return client.get(back, follow=True)


def test_an_invited_person_joins_in_the_invited_role(provider, admin):
    invite(admin.actor, "kim@example.com", "reviewer")
    provider.vouch_for("Kim@Example.com")

    assert landed(through_provider()) == admin.path()
    assert [each.role for each in memberships_of(User.objects.get(email="kim@example.com"))] == ["reviewer"]
    assert audit_trail(admin.tenant)[-2:] == ["invitation.accepted", "staff.signed_in"]


@pytest.mark.parametrize(
    ("email", "claims", "status"),
    [
        ("kim@example.com", {"verified": False}, 403),
        ("kim@example.com", {"verified": "false"}, 403),
        ("kim@example.com", {"aud": "another client"}, 401),
        ("kim@example.com", {"nonce": "of another sign-in"}, 401),
        ("kim@example.com", {"nonce": None}, 401),
        ("lee@example.com", {}, 403),
        ("\N{KELVIN SIGN}im@example.com", {}, 403),
    ],
)
def test_nobody_else_gets_an_account(provider, admin, email, claims, status):
    invite(admin.actor, "kim@example.com", "reviewer")
    provider.vouch_for(email, **claims)

    assert through_provider().status_code == status
    assert list(User.objects.all()) == [admin.user]


def test_an_address_that_passes_to_somebody_else_does_not_bring_the_account(provider, reviewer):
    provider.vouch_for(reviewer.user.email)
    first = through_provider().client
    provider.vouch_for(reviewer.user.email, sub="person-2")
    assert "another account" in through_provider().text
    assert first.get(reviewer.path()).status_code == 200

    call_command("reset_sso", reviewer.user.email)
    assert landed(through_provider()) == reviewer.path()
    assert first.get(reviewer.path()).status_code == 302


def test_a_person_whose_address_changed_can_be_invited_under_the_new_one(provider, admin, reviewer):
    provider.vouch_for(reviewer.user.email)
    through_provider()
    provider.vouch_for("kim@example.com")
    assert through_provider().status_code == 403

    invite(admin.actor, "kim@example.com", "reviewer")
    assert through_provider().context["user"].email == "kim@example.com"


def test_a_token_of_another_issuer_than_the_configured_one_is_refused(provider, reviewer, settings):
    provider.vouch_for(reviewer.user.email)
    settings.OIDC_ISSUER = f"{provider.url}/staff"

    assert through_provider().status_code == 401


def test_a_removed_member_is_refused(provider, admin, reviewer):
    provider.vouch_for(reviewer.user.email)
    assert landed(through_provider()) == admin.path()

    remove_member(admin.actor, memberships_of(reviewer.user)[0].id, revoke_keys=True)
    assert through_provider().status_code == 403


def test_proving_an_address_locks_out_whoever_had_only_claimed_it(provider, reviewer):
    assert reviewer.client.get(reviewer.path()).status_code == 200
    provider.vouch_for(reviewer.user.email)
    owner = through_provider().client

    assert reviewer.client.get(reviewer.path()).status_code == 302
    assert landed(sign_in(reviewer.user.email)) == "/accounts/login/"

    owner.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    through_provider()
    assert landed(sign_in(reviewer.user.email)) == reviewer.path()


def test_the_provider_does_not_replace_the_second_factor(provider, reviewer):
    provider.vouch_for(reviewer.user.email)
    enrol(through_provider().client)

    assert landed(through_provider()) == "/accounts/2fa/authenticate/"


def test_without_a_password_the_provider_confirms_a_sensitive_step(provider, reviewer):
    provider.vouch_for(reviewer.user.email)
    client = through_provider().client

    with time_machine.travel(timezone.now() + timedelta(minutes=30)):
        asked = client.get("/accounts/2fa/totp/activate/").url
        assert asked.startswith(START)
        assert client.get(asked).status_code == 200
        assert landed(through_provider(client, asked)) == "/accounts/2fa/totp/activate/"


def test_a_failing_provider_gets_a_plain_answer(provider, db):
    assert Client().get(f"{START}callback/?code=1&state=2").status_code == 401

    provider.shutdown()
    provider.server_close()
    assert "did not answer" in Client().post(START).text
