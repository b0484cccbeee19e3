import re
from datetime import timedelta
from importlib import reload

import pytest
import time_machine
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from django.urls import clear_url_caches, get_resolver
from django.utils import timezone

from apps.accounts.sign_in import urls
from apps.accounts.sign_in.second_factors import move_to_current_key
from apps.retention.sweep.runs import sweep
from memory_console import urls as root_urls
from tests.accounts.signing_in import code_for, enrol, landed, sign_in
from tests.support.cast import PASSWORD, audit_trail, tables_holding

LOGIN, ASK_FOR_CODE = "/accounts/login/", "/accounts/2fa/authenticate/"
SESSIONS = "/accounts/sessions/"


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def with_code(staff, code):
    asked = sign_in(staff.user.email)
    assert landed(asked) == ASK_FOR_CODE
    return asked.client.post(ASK_FOR_CODE, {"code": code}, follow=True)


@pytest.fixture
def secret(reviewer):
    return enrol(sign_in(reviewer.user.email).client)


@pytest.fixture
def with_mail(settings):
    def use(url):
        settings.EMAIL_URL = url
        reload(urls), reload(root_urls), clear_url_caches()

    use("smtp://mail.example.com")
    yield
    use("")


def test_signing_in_leads_to_the_tenants_home(reviewer):
    assert landed(Client().get("/", follow=True)) == LOGIN
    assert landed(sign_in(reviewer.user.email.upper())) == reviewer.path()


def test_sign_ins_and_failures_are_audited_without_what_was_typed(reviewer, superuser):
    sign_in(reviewer.user.email, "a wrong guess")
    sign_in("nobody@example.com", "a wrong guess")
    sign_in(reviewer.user.email).client.post("/accounts/logout/")

    trail = audit_trail(reviewer.tenant, object_id=reviewer.user.id)
    assert trail == ["staff.sign_in_failed", "staff.signed_in", "staff.signed_out"]
    assert tables_holding(superuser, reviewer.user.email) == {"accounts_user"}
    assert tables_holding(superuser, "nobody@") == tables_holding(superuser, "wrong guess") == set()


def test_guessing_one_accounts_password_is_throttled_from_any_address(reviewer):
    for attempt in range(5):
        sign_in(reviewer.user.email, "a wrong guess", REMOTE_ADDR=f"192.0.2.{attempt}")

    assert "Too many failed" in sign_in(reviewer.user.email).text
    with later(minutes=6):
        assert landed(sign_in(reviewer.user.email)) == reviewer.path()


def test_behind_a_proxy_one_clients_guesses_lock_out_nobody_else(reviewer, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for attempt in range(10):
        sign_in(f"guess{attempt}@example.com", HTTP_X_FORWARDED_FOR=f"198.51.100.{attempt}, 192.0.2.1")

    assert "Too many failed" in sign_in(reviewer.user.email, HTTP_X_FORWARDED_FOR="192.0.2.1").text
    assert landed(sign_in(reviewer.user.email, HTTP_X_FORWARDED_FOR="192.0.2.2")) == reviewer.path()


def status_after(client, minutes, **headers):
    with later(minutes=minutes):
        return client.get("/accounts/2fa/", headers=headers).status_code


def test_a_sign_in_lasts_twelve_hours_however_busy(reviewer):
    client = sign_in(reviewer.user.email).client

    assert [status_after(client, 55 * step) for step in range(1, 15)] == [200] * 13 + [302]


def test_a_sign_in_ends_after_an_hour_in_which_only_polls_came(reviewer):
    client = sign_in(reviewer.user.email).client

    assert [status_after(client, minutes, x_background="true") for minutes in (58, 62)] == [200, 302]


def test_other_sign_ins_are_listed_and_can_be_ended_with_the_password(reviewer, admin):
    here, there = (sign_in(reviewer.user.email, HTTP_USER_AGENT=name).client for name in ("Desk", "Kiosk"))
    colleague = sign_in(admin.user.email, HTTP_USER_AGENT="Laptop").client
    assert [each.user_agent for each in here.get(SESSIONS).context["sessions"]] == ["Desk", "Kiosk"]

    with later(minutes=30):
        asked = here.post(SESSIONS).url
        assert status_after(there, 0) == 200
        here.post(asked, {"password": PASSWORD}, follow=True)

        assert [status_after(client, 0) for client in (here, there, colleague)] == [200, 302, 200]
    assert audit_trail(reviewer.tenant)[-1] == "staff.signed_out"


def test_the_address_of_a_sign_in_is_not_kept_once_it_has_ended(reviewer, superuser):
    sign_in(reviewer.user.email, HTTP_USER_AGENT="Kiosk")
    sweep()
    assert tables_holding(superuser, "Kiosk")

    with later(minutes=62):
        sweep()
    assert not tables_holding(superuser, "Kiosk")


def test_a_guessable_password_is_refused(reviewer, settings):
    settings.PUBLIC_URL = "http://recall.birchwood.example"
    reasons = {
        "qwertyuiop123": "too common",
        "Sunshine2027!!": "too common",
        "abababababab": "repeats",
        "Memory-Console-2027": "name or your address",
        "Birchwood admin 1": "name or your address",
        "my memory of tall herons": "",
        "8#f2!9$k1%7^": "",
    }
    old = PASSWORD
    for password, reason in reasons.items():
        form = {"oldpassword": old, "password1": password, "password2": password}
        cache.clear()  # of attempts
        response = reviewer.client.post("/accounts/password/change/", form)
        assert (response.status_code, reason in response.text) == (200 if reason else 302, True), password
        old = old if reason else password


@pytest.mark.parametrize("path", ["signup/", "email/", "3rdparty/", "password/reset/", "oidc/sso/login/"])
def test_there_is_no_sign_up_or_change_of_address_and_no_reset_without_mail(reviewer, path):
    assert reviewer.client.post(f"/accounts/{path}").status_code == 404


def test_a_password_is_reset_by_mail(reviewer, with_mail, mailoutbox, settings):
    settings.PUBLIC_URL = "http://memory.example.com"
    client, new = Client(), "another invented passphrase"
    for email in ("nobody@example.com", reviewer.user.email):
        assert client.post("/accounts/password/reset/", {"email": email}, follow=True).status_code == 200
    (mail,) = mailoutbox
    form = client.get(re.search(r"http://memory.example.com(/accounts/\S+)", mail.body)[1]).url
    assert client.post(form, {"password1": new, "password2": new}, follow=True).status_code == 200

    assert landed(sign_in(reviewer.user.email, new)) == reviewer.path()
    assert reviewer.client.get(reviewer.path()).status_code == 302
    assert "staff.password_reset" in audit_trail(reviewer.tenant)


def test_a_second_factor_is_asked_for_and_stored_encrypted(reviewer, secret, superuser):
    assert landed(with_code(reviewer, "not a code")) == ASK_FOR_CODE
    with later(minutes=1):
        assert landed(with_code(reviewer, code_for(secret))) == reviewer.path()

    assert tables_holding(superuser, "totp") >= {"mfa_authenticator"}
    assert tables_holding(superuser, secret) == set()
    assert audit_trail(reviewer.tenant)[-2:] == ["staff.sign_in_failed", "staff.signed_in"]


def test_a_recovery_code_works_once(reviewer):
    client = sign_in(reviewer.user.email).client
    enrol(client)
    code = client.get("/accounts/2fa/recovery-codes/").context["unused_codes"][0]

    assert [landed(with_code(reviewer, code)) for _ in range(2)] == [reviewer.path(), ASK_FOR_CODE]


def test_second_factors_survive_a_rotation_of_the_secret_key(reviewer, secret, settings):
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new" * 20, [settings.SECRET_KEY]
    move_to_current_key()
    settings.SECRET_KEY_FALLBACKS = []

    with later(minutes=1):
        assert landed(with_code(reviewer, code_for(secret))) == reviewer.path()


def test_after_losing_the_secret_key_the_operator_resets_the_second_factor(reviewer, secret, settings):
    settings.SECRET_KEY = "new" * 20
    with later(minutes=1):
        stuck = with_code(reviewer, code_for(secret))
        assert landed(stuck) == ASK_FOR_CODE

        call_command("reset_mfa", reviewer.user.email)
        assert landed(stuck.client.get(ASK_FOR_CODE, follow=True)) == LOGIN
        again = stuck.client.post(LOGIN, {"login": reviewer.user.email, "password": PASSWORD}, follow=True)
        assert landed(again) == reviewer.path()


def test_a_tenant_can_require_a_second_factor_of_each_session(admin, reviewer):
    form = {"name": "Acme", "requires_mfa": "on"}
    assert "your own account first" in admin.client.post(admin.path("settings/"), form).text

    enrolled = sign_in(admin.user.email).client
    secret = enrol(enrolled)
    assert enrolled.post(admin.path("settings/"), form, follow=True).status_code == 200
    assert "Set up an authenticator app" in reviewer.client.get(admin.path()).text
    assert "Enter a code" in admin.client.get(admin.path()).text

    with later(minutes=1):
        admin.client.post("/accounts/2fa/reauthenticate/", {"code": code_for(secret)})
        assert admin.client.get(admin.path()).status_code == 200


@pytest.mark.parametrize("minutes_signed_in", [0, 30])
def test_no_account_page_leans_on_a_route_that_is_left_out(reviewer, secret, with_mail, minutes_signed_in):
    paths = [
        "/" + forms[0][0]
        for forms, *_ in get_resolver().reverse_dict.values()
        if forms[0][0].startswith("accounts/") and not forms[0][1]
    ]
    assert "/accounts/2fa/totp/deactivate/" in paths

    with later(minutes=minutes_signed_in):
        for client in (Client(), reviewer.client):
            assert {client.get(path, follow=True).status_code for path in paths} == {200}
