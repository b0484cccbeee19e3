import re
from datetime import datetime, timedelta

import time_machine
from django.utils import timezone

from apps.accounts.authentication import authenticate
from apps.audit.models import Event
from apps.core.scope import tenant_scope
from tests.support.cast import App, Staff, tables_holding


def key_page(admin, app, action):
    return admin.path(f"api-keys/{authenticate(app.secret).id}/{action}/")


def shown_key(admin, path, **form):
    return App(admin.tenant, re.search(r"mck_[\w-]{43}", admin.client.post(path, form).text)[0])


def works(app):
    return app.call("GET", "/memories", subject="ada").status_code == 200


def test_a_key_has_the_chosen_permissions_and_is_shown_once(admin, superuser):
    assert admin.client.post(admin.path("api-keys/new/"), {"name": "Reports"}).status_code == 422
    app = shown_key(admin, admin.path("api-keys/new/"), name="Reports", permissions=["read"])
    assert "Never used" in admin.client.get(admin.path("api-keys/")).text

    assert works(app)
    assert app.call("POST", "/erasures", {"subject": "ada"}).status_code == 403
    listing = admin.client.get(admin.path("api-keys/")).text
    assert "Last used" in listing
    assert app.secret[:10] in listing
    assert app.secret not in listing
    assert tables_holding(superuser, app.secret) == set()


def test_revoking_needs_a_post_and_takes_the_keys_tokens_along(admin, app):
    token, path = app.with_token(), key_page(admin, app, "revoke")
    admin.client.get(path)
    assert works(app)
    assert works(token)

    admin.client.post(path)
    assert not works(app)
    assert not works(token)


def test_rotation_overlaps_and_keeps_the_tokens_and_the_person(admin, app):
    token = App(
        app.tenant, app.ok("POST", "/subject-tokens", {"subject": "ada", "lifetime_seconds": 86400})["token"]
    )
    before, path = authenticate(app.secret), key_page(admin, app, "rotate")
    second = shown_key(admin, path, hours=1)
    assert admin.client.post(path, {"hours": 168}).status_code == 409
    third = shown_key(admin, key_page(admin, second, "rotate"), hours=0)

    assert [works(each) for each in (app, second, third, token)] == [True, False, True, True]
    after = authenticate(third.secret)
    assert (after.person, after.rights) == (before.person, before.rights)
    with tenant_scope(app.tenant.id):
        event = Event.objects.get(action="api_key.rotated", object_id=before.id)
    assert datetime.fromisoformat(event.details["expires_at"]) - event.at > timedelta(minutes=59)
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert [works(each) for each in (app, third, token)] == [False, True, True]


def test_nobody_gets_a_secret_that_reviews_in_a_colleagues_name(admin):
    colleague = Staff(admin.tenant, "admin")
    path = key_page(admin, App.of(admin.tenant, ["review"], colleague.actor), "rotate")

    assert admin.client.post(path, {"hours": 0}).status_code == 403
    assert authenticate(shown_key(colleague, path, hours=0).secret).person == colleague.user.id


def test_another_tenants_key_is_out_of_reach(admin, outsider):
    for action in ("rotate", "revoke"):
        assert admin.client.post(key_page(admin, outsider, action), {"hours": 0}).status_code == 404
    assert works(outsider)
