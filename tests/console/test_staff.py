import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.setup import issue_setup_token
from apps.accounts.staff import change_role, memberships_of, remove_member
from apps.core.errors import Problem
from apps.policy.founding import create_first_admin
from apps.policy.tenants import create_tenant
from tests.accounts.signing_in import landed, sign_in
from tests.support.cast import PASSWORD, App, Staff, audit_trail, tables_holding
from tests.support.server import free_port

SETUP = {"name": "Cedar", "email": "Kim@example.com", "password": PASSWORD, "personal": "no"}


def link_in(text):
    return re.search(r"/invitation/[\w-]+/", text)[0]


def invitation(admin, email="kim@example.com", role="reviewer"):
    return link_in(admin.client.post(admin.path("staff/invite/"), {"email": email, "role": role}).text)


def member_page(staff, action):
    return staff.path(f"staff/{memberships_of(staff.user)[0].id}/{action}/")


def roles_of(email):
    return {each.tenant.name: each.role for each in memberships_of(User.objects.get(email=email))}


def at_once(*steps):
    """How many of the steps succeeded."""
    barrier = Barrier(len(steps))

    def run(step):
        barrier.wait()
        try:
            step()
        except Problem:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(steps)) as pool:
        return sum(pool.map(run, steps))


def test_the_set_up_link_works_once_and_adopts_tenants_made_by_command(db, capsys):
    call_command("create_key", "--tenant", "Made earlier")
    assert "link that `serve` prints" in capsys.readouterr().err
    link = f"/setup/{issue_setup_token()}/"

    assert Client().post("/setup/guess/", SETUP).status_code == 404
    assert "Welcome" in Client().post(link, SETUP, follow=True).text
    assert roles_of("kim@example.com") == {"Cedar": "admin", "Made earlier": "admin"}
    assert Client().post(link, SETUP | {"email": "lee@example.com"}).status_code == 404


def test_set_up_records_that_it_made_a_tenant_personal(tenant):
    Client().post(f"/setup/{issue_setup_token()}/", SETUP | {"name": "Acme", "personal": "yes"})

    assert audit_trail(tenant, details__fields=["personal"]) == ["tenant.changed"]


def test_set_up_carries_on_with_a_tenant_of_the_same_name(tenant):
    home = Client().post(f"/setup/{issue_setup_token()}/", SETUP | {"name": "Acme"}, follow=True)

    assert landed(home) == f"/console/{tenant.id}/"


@pytest.mark.parametrize(
    "bad",
    [
        {"password": "too short"},
        {"password": "kim@example.com"},
        {"password": "password1234"},
        {"personal": ""},
        {"email": "kim"},
        {"name": "Ce\u200bdar\x07"},
    ],
)
def test_a_refused_set_up_form_keeps_the_link_working(db, bad):
    link = f"/setup/{issue_setup_token()}/"

    assert list(Client().post(link, SETUP | bad).context["form"].errors) == list(bad)
    assert Client().post(link, SETUP).status_code == 302


def test_two_people_with_the_set_up_link_make_one_admin(db):
    token = issue_setup_token()

    def attempt(name):
        return lambda: create_first_admin(token, f"{name}@example.com", PASSWORD, name, personal=False)

    assert at_once(attempt("kim"), attempt("lee")) == User.objects.count() == 1


def test_an_invitation_works_once_and_only_for_its_address(admin, reviewer, superuser):
    link = invitation(admin, "Kim@example.com", "privacy_officer")
    assert tables_holding(superuser, link.split("/")[2]) == set()
    assert "Sign out and continue" in reviewer.client.post(link, {"password": PASSWORD}).text

    joined = Client().post(link, {"email": "lee@example.com", "password": PASSWORD}, follow=True)
    assert landed(joined) == admin.path()
    assert roles_of("kim@example.com") == {"Acme": "privacy_officer"}
    assert Client().get(link).status_code == 404


def test_an_invitation_never_sets_the_password_of_an_existing_account(reviewer):
    link = invitation(Staff(create_tenant("Birch"), "admin"), reviewer.user.email, "admin")

    assert "Sign in as" in Client().post(link, {"password": "a usurper's passphrase"}).text
    assert roles_of(reviewer.user.email) == {"Acme": "reviewer"}
    sign_in(reviewer.user.email).client.post(link)
    assert roles_of(reviewer.user.email) == {"Acme": "reviewer", "Birch": "admin"}


def test_an_invitation_ends_when_replaced_expired_or_withdrawn(admin):
    replaced, link = invitation(admin), invitation(admin)
    assert [Client().get(each).status_code for each in (replaced, link)] == [404, 200]
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert Client().get(link).status_code == 404

    (pending,) = admin.client.get(admin.path("staff/")).context["invitations"]
    admin.client.post(admin.path(f"staff/invitations/{pending.id}/withdraw/"))
    assert Client().get(link).status_code == 404


def test_with_a_mail_server_the_invitation_is_also_sent(admin, settings, mailoutbox):
    settings.EMAIL_URL = "smtp://mail.example.com"
    link = invitation(admin)

    assert [(mail.to, link_in(mail.body)) for mail in mailoutbox] == [(["kim@example.com"], link)]


def test_an_invitation_stands_when_the_mail_server_is_away(admin, settings):
    settings.EMAIL_URL = "smtp://127.0.0.1"
    options = {"host": "127.0.0.1", "port": free_port()}
    settings.MAILERS = {
        "default": {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": options}
    }

    assert Client().get(invitation(admin)).status_code == 200


def test_the_operator_invites_to_a_tenant_made_by_command(admin, capsys):
    call_command("create_key", "--tenant", "Kim's app")
    printed = capsys.readouterr()
    assert re.fullmatch(r"mck_\S+\n", printed.out)
    assert """invite --tenant='Kim'"'"'s app'""" in printed.err

    call_command("invite", "--tenant", "Kim's app", "--email", admin.user.email, "--role", "admin")
    admin.client.post(link_in(capsys.readouterr().out))
    assert roles_of(admin.user.email) == {"Acme": "admin", "Kim's app": "admin"}
    with pytest.raises(CommandError, match="valid email"):
        call_command("invite", "--tenant", "Acme", "--email", "kim", "--role", "admin")


def test_a_demoted_admin_loses_the_pages_and_their_invitations_at_once(admin):
    other = Staff(admin.tenant, "admin")
    way_back = invitation(other, role="admin")
    admin.client.post(member_page(other, "role"), {"role": "reviewer"})

    assert other.client.get(other.path("staff/")).status_code == 403
    assert Client().get(way_back).status_code == 404
    assert "staff.role_changed" in audit_trail(admin.tenant, object_id=other.user.id)


def test_an_admin_ends_another_members_sign_ins(admin):
    link = invitation(admin)
    joined = Client()
    joined.post(link, {"password": PASSWORD})
    browsers = [joined, sign_in("kim@example.com").client]
    queue = admin.path("queue/")
    assert [each.get(queue).status_code for each in browsers] == [200, 200]

    (member,) = memberships_of(User.objects.get(email="kim@example.com"))
    ending = admin.path(f"staff/{member.id}/sign-out/")
    assert joined.post(ending).status_code == 403
    admin.client.post(ending)

    assert [each.get(queue).status_code for each in browsers] == [302, 302]
    assert audit_trail(admin.tenant)[-1] == "staff.signed_out_by_admin"
    assert sign_in("kim@example.com").client.get(queue).status_code == 200


@pytest.mark.parametrize(("choice", "status"), [("keep", 200), ("revoke", 401)])
def test_removal_ends_access_and_the_keys_that_review_in_their_name(admin, choice, status):
    other = Staff(admin.tenant, "admin")
    keys = [App.of(admin.tenant, rights, other.actor) for rights in (["read"], ["read", "review"])]
    assert admin.client.post(member_page(other, "remove")).status_code == 422
    admin.client.post(member_page(other, "remove"), {"keys": choice})

    assert other.client.get(other.path()).status_code == 404
    assert "not in any tenant" in other.client.get("/").text
    assert [key.call("GET", "/memories", subject="ada").status_code for key in keys] == [status, 401]


def test_the_last_admin_stays(admin, reviewer):
    for action in ("role", "remove"):
        assert "needs an admin" in admin.client.post(member_page(admin, action), {"role": "reviewer"}).text
    assert roles_of(admin.user.email) == {"Acme": "admin"}


def test_two_admins_cannot_oust_each_other_at_once(admin):
    other = Staff(admin.tenant, "admin")
    first, second = (memberships_of(each.user)[0].id for each in (admin, other))

    succeeded = at_once(
        lambda: remove_member(admin.actor, second, revoke_keys=True),
        lambda: change_role(other.actor, first, "reviewer"),
    )
    assert succeeded == 1
    assert [role for each in (admin, other) for role in roles_of(each.user.email).values()].count(
        "admin"
    ) == 1


def test_another_tenants_member_is_out_of_reach(admin):
    stranger = Staff(create_tenant("Birch"), "reviewer")
    path = member_page(stranger, "remove").replace(stranger.path(), admin.path())

    assert admin.client.post(path).status_code == 404
    assert admin.client.post("/console/switch/", {"tenant": stranger.tenant.id}).status_code == 404


def test_settings_take_only_a_free_name_and_a_web_link(admin, outsider):
    def save(**fields):
        return admin.client.post(admin.path("settings/"), {"name": "Acme"} | fields, follow=True)

    assert list(save(name="Birch").context["form"].errors) == ["name"]
    assert list(save(app_url="javascript://example.com/%0Aalert(1)").context["form"].errors) == ["app_url"]
    saved = save(name="Acme 2", app_url="http://localhost:3000/chat").context["tenant"]
    assert (saved.name, saved.app_url) == ("Acme 2", "http://localhost:3000/chat")
    assert audit_trail(admin.tenant).count("tenant.changed") == 1


def test_only_its_owner_opens_the_memory_of_a_personal_tenant(admin):
    home = admin.client.post(
        admin.path("settings/new-tenant/"), {"name": "Mine", "personal": "yes"}, follow=True
    )
    guest = Staff(home.context["tenant"], "admin")

    assert "My memory" in home.text
    assert admin.client.get(guest.path("my-memory/")).url.startswith("/panel/enter/")
    assert "My memory" not in guest.client.get(guest.path()).text
    for rest in ("my-memory/", "my-memory/count/", "my-memory/connect/"):
        assert guest.client.post(guest.path(rest), {"name": "Mine now"}).status_code == 404
