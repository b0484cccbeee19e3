from datetime import UTC, datetime, timedelta

import pytest

from apps.accounts.actors import as_system
from apps.accounts.api_keys import revoke_api_key
from apps.accounts.models import ApiKey
from apps.core.scope import tenant_scope
from tests.support.cast import App, proposal, tables_holding

RECALL = ("POST", "/recall", {"subject": "ada", "query": "tea"})
WRITE = ("POST", "/memories", proposal("Likes green tea"))


@pytest.mark.parametrize("secret", ["", "wrong", "mck_wrong", "mct_wrong"])
def test_an_unknown_secret_gets_401(tenant, secret):
    response = App(tenant, secret).call(*RECALL)

    assert (response.status_code, response.json()["code"]) == (401, "unauthenticated")


def test_secrets_are_stored_only_as_hashes(app, superuser):
    token = app.with_token()

    assert tables_holding(superuser, app.secret[:10]) == {"accounts_apikey"}
    assert tables_holding(superuser, app.secret) == tables_holding(superuser, token.secret) == set()


@pytest.mark.parametrize("permission", ["read", "write", "erase", "review", "admin"])
def test_no_permission_implies_another(app, permission):
    caller = app.with_key(permission)

    assert caller.call(*RECALL).status_code == (200 if permission == "read" else 403)
    assert caller.call(*WRITE).status_code == (200 if permission == "write" else 403)
    assert caller.call("POST", "/panel-links", {"subject": "ada"}).status_code == 403


def test_a_token_has_no_right_that_its_key_lacks(app):
    token = app.with_key("read").with_token()

    assert (token.call(*RECALL).status_code, token.call(*WRITE).status_code) == (200, 403)


def test_a_revoked_key_stops_at_once_and_takes_its_tokens_along(app):
    token = app.with_token()
    assert app.call(*RECALL).status_code == token.call(*RECALL).status_code == 200

    with tenant_scope(app.tenant.id):
        revoke_api_key(as_system(app.tenant), ApiKey.objects.get().id)

    assert app.call(*RECALL).status_code == token.call(*RECALL).status_code == 401


def test_a_token_expires_and_can_be_revoked(app, time_machine):
    brief = app.with_token()
    minted = app.ok("POST", "/subject-tokens", {"subject": "ada", "lifetime_seconds": 86_400})
    lasting = App(app.tenant, minted["token"])
    time_machine.move_to(datetime.now(UTC) + timedelta(hours=2))
    assert (brief.call(*RECALL).status_code, lasting.call(*RECALL).status_code) == (401, 200)

    app.ok("DELETE", f"/subject-tokens/{minted['id']}", subject="ada")
    assert lasting.call(*RECALL).status_code == 401


def test_a_token_writes_as_the_assistant_for_its_own_subject(app):
    token = app.with_token()
    memory = token.save("Likes green tea", subject=None, kind="user", confirmed=True)

    assert (memory["source"]["kind"], memory["confirmed"]) == ("assistant", False)
    assert token.recalled("tea", subject=None) == app.recalled("tea") == ["Likes green tea"]
    assert token.call("POST", "/memories", proposal("Plays the cello", subject="bob")).status_code == 404
    assert app.listed("bob") == []


def test_a_token_may_not_vouch_switch_or_mint(app):
    memory = app.save("Likes green tea")
    token = app.with_token()

    for method, path, body in [
        ("POST", f"/memories/{memory['id']}/confirm", None),
        ("POST", "/recall", {"query": "tea", "groups": ["staff"]}),
        ("POST", "/recall", {"query": "tea", "state": {"plan": "team"}}),
        ("PATCH", "/settings", {"memory_enabled": False}),
        ("POST", "/panel-links", {"subject": "ada"}),
        ("POST", "/subject-tokens", {"subject": "ada"}),
    ]:
        assert token.call(method, path, body).status_code == 403, path


def test_a_token_cannot_read_what_is_held(app):
    held = app.propose("Has asthma", category="health")["memory"]
    token = app.with_token()

    assert app.listed(status="pending") == ["Has asthma"]
    assert token.listed(status="pending") == []
    assert token.call("GET", f"/memories/{held['id']}").status_code == 404


def test_a_panel_link_is_no_api_credential(app):
    secret = app.ok("POST", "/panel-links", {"subject": "ada"})["url"].split("/")[-2]

    assert App(app.tenant, secret).call(*RECALL).status_code == 401
