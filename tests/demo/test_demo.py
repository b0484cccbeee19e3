import pytest

from apps.accounts.actors import as_system
from apps.accounts.models import Membership, Tenant
from apps.accounts.staff import change_role, memberships_of
from apps.audit.models import Request
from apps.core.scope import system_scope, tenant_scope
from apps.records.models import Awaiting, Conflict, Memory, Status, Turn
from apps.review.models import Case, CaseStatus
from tests.support.cast import App, Staff, audit_trail, tables_holding


@pytest.fixture
def demo(admin):
    return admin.client.post(admin.path("demo/"), follow=True).context["tenant"]


def contents(tenant):
    with tenant_scope(tenant.id):
        return sorted(Memory.objects.values_list("content", "status"))


def test_the_demo_is_a_separate_tenant_with_something_in_every_state(admin, demo):
    with tenant_scope(demo.id):
        assert set(Memory.objects.values_list("status", flat=True)) == set(Status)
        assert set(Memory.objects.values_list("awaiting", flat=True)) >= set(Awaiting)
        waiting = Case.objects.filter(status=CaseStatus.OPEN)
        assert waiting.filter(approvals_needed=2, approvers__len=1).count() == 1
        assert waiting.filter(appealed=True).count() == waiting.filter(escalated=True).count() == 1
        assert Conflict.objects.exists()
        assert Turn.objects.exists()
        assert Request.objects.filter(stale=1).count() == 1
        robin = Membership.objects.exclude(user=admin.user).get().user
    assert not robin.is_active
    assert not robin.has_usable_password()
    assert contents(admin.tenant) == []

    admin.client.post(admin.path("demo/"))
    with system_scope():
        assert Tenant.objects.filter(demo=True).count() == 1


def test_roles_are_taken_in_the_demo_alone(admin, demo):
    there = f"/console/{demo.id}/"
    home = admin.client.post(f"{there}demo/role/", {"role": "reviewer"}, follow=True)

    assert "is invented" in home.text
    assert admin.client.get(f"{there}staff/").status_code == 403
    assert "is invented" not in admin.client.get(admin.path("staff/")).text
    assert admin.client.post(f"{there}demo/role/", {"role": "owner"}).status_code == 422
    admin.client.post(f"{there}demo/role/", {"role": "admin"})
    invited = admin.client.post(f"{there}staff/invite/", {"email": "kim@example.com", "role": "admin"})
    assert "yours alone" in invited.text


@pytest.mark.parametrize(("path", "role"), [("role", "admin"), ("role", "subject"), ("reset", "")])
def test_a_real_tenant_has_no_demo_switches(reviewer, app, path, role):
    app.save("Likes green tea")

    assert reviewer.client.post(reviewer.path(f"demo/{path}/"), {"role": role}).status_code == 404
    assert memberships_of(reviewer.user)[0].role == "reviewer"
    assert app.listed() == ["Likes green tea"]


def test_a_reset_brings_back_the_story_and_nothing_else(admin, app, demo, superuser):
    story, visitor = contents(demo), App.of(demo)
    app.save("Likes green tea")
    visitor.save("Plays the theremin")
    visitor.ok("POST", "/erasures", {"subject": "maya"})
    assert tables_holding(superuser, "theremin")

    assert any("48 hours" in each for each in visitor.recalled("refund"))

    assert "as new" in admin.client.post(f"/console/{demo.id}/demo/reset/", follow=True).text
    assert contents(demo) == story
    assert sum("refund" in each for each in App.of(demo).recalled("refund")) == 1
    assert tables_holding(superuser, "theremin") == set()
    assert visitor.call("GET", "/memories", subject="ada").status_code == 401
    assert app.listed() == ["Likes green tea"]
    assert {"tenant.created", "demo.reset"} <= set(audit_trail(demo))


def test_a_former_admin_loses_their_demo(admin, demo):
    Staff(admin.tenant, "admin")
    change_role(as_system(admin.tenant), memberships_of(admin.user)[0].id, "reviewer")

    assert admin.client.get(f"/console/{demo.id}/").status_code == 404
