"""Walks every URL of the console as everybody. Pages are found in the resolver, so a new one is covered."""

import re
from uuid import uuid4

import pytest
from django.test import Client
from django.urls import URLResolver, converters, reverse

from apps.accounts.models import Role
from apps.console import urls
from apps.policy.tenants import create_tenant
from tests.support.cast import Staff

ADMINS = {Role.ADMIN}
REVIEWERS = {Role.ADMIN, Role.REVIEWER}
PRIVACY = {Role.ADMIN, Role.PRIVACY_OFFICER}
ALL_STAFF = set(Role)

# Who may open what, by the start of its address; "$" marks the end. The longest match counts, and an
# unlisted page is for admins.
OPEN_TO = {
    "$": ALL_STAFF,
    "my-memory/": ALL_STAFF,
    "demo/role/": ALL_STAFF,
    "demo/reset/": ALL_STAFF,
    "queue/": REVIEWERS,
    "team/": REVIEWERS,
    "disputes/": REVIEWERS,
    "categories/$": PRIVACY,
    "retention/$": PRIVACY,
    "inventory/": PRIVACY,
    "dashboard/": PRIVACY,
    "subjects/": PRIVACY,
    "subjects/<uuid:subject_id>/<uuid:memory_id>/": ADMINS,
    "receipts/": PRIVACY,
    "audit/": PRIVACY,
    "report/": PRIVACY,
}

SAMPLES = {converters.UUIDConverter: uuid4(), converters.IntConverter: 1}


class Route:
    def __init__(self, pattern, parents):
        parts = [*parents, pattern.pattern]
        self.view, self.name = pattern.callback, pattern.name
        self.template = "".join(map(str, parts)).removeprefix("<uuid:tenant_id>/")
        self.arguments = {
            name: SAMPLES.get(type(converter), "unknown")
            for part in parts
            for name, converter in part.converters.items()
        }

    def path(self, tenant):
        return reverse(f"console:{self.name}", kwargs=self.arguments | {"tenant_id": tenant.id})

    @property
    def roles(self):
        starts = [start for start in OPEN_TO if f"{self.template}$".startswith(start)]
        return OPEN_TO[max(starts, key=len)] if starts else ADMINS


def routes(patterns=urls.urlpatterns, parents=()):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, (*parents, pattern.pattern))
        else:
            yield Route(pattern, parents)


ROUTES = list(routes())


def walk(client, tenant, methods=("GET", "POST")):
    answers = {
        (method, route): getattr(client, method.lower())(route.path(tenant))
        for route in ROUTES
        for method in methods
    }
    allowed = {request: response for request, response in answers.items() if response.status_code != 405}
    assert {route for _method, route in allowed} == set(ROUTES)
    return allowed


def described(answers, is_wrong):
    return [
        f"{method} {route.template}: {response.status_code}"
        for (method, route), response in answers.items()
        if is_wrong(route, response)
    ]


def test_every_view_is_guarded_and_checks_csrf():
    assert {"home", "staff", "rotate_api_key"} <= {route.name for route in ROUTES}
    assert [route.template for route in ROUTES if not hasattr(route.view, "rights")] == []
    assert [route.template for route in ROUTES if getattr(route.view, "csrf_exempt", False)] == []


@pytest.mark.parametrize("role", Role)
def test_each_role_reaches_its_own_pages_and_no_others(tenant, app, role):
    app.save("Likes green tea")
    member = Staff(tenant, role)
    member.client.raise_request_exception = False
    answers = walk(member.client, tenant)

    misdeclared = [
        route.template
        for route in ROUTES
        if (route.view.rights <= member.actor.rights) != (role in route.roles)
    ]
    assert misdeclared == [], "`staff_page` and OPEN_TO disagree"
    assert described(answers, lambda route, got: (got.status_code == 403) == (role in route.roles)) == []
    assert described(answers, lambda route, got: got.status_code >= 500) == []
    assert described(answers, lambda route, got: b"green tea" in got.getvalue()) == []


@pytest.mark.parametrize("role", Role)
def test_every_link_on_the_home_page_opens(tenant, app, role):
    member = Staff(tenant, role)
    links = set(re.findall(r'href="(/console/[^"]+)"', member.client.get(member.path()).text))

    assert member.path() in links
    assert [link for link in links if member.client.get(link, follow=True).status_code != 200] == []


def test_a_stranger_is_sent_to_sign_in(tenant):
    answers = walk(Client(), tenant)

    assert (
        described(answers, lambda route, got: not got.get("Location", "").startswith("/accounts/login/"))
        == []
    )


def test_another_tenants_admin_finds_nothing(tenant):
    answers = walk(Staff(create_tenant("Birch"), Role.ADMIN).client, tenant)

    assert described(answers, lambda route, got: got.status_code != 404 or "Acme" in got.text) == []


def test_a_post_without_the_csrf_token_is_refused(admin):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(admin.user)
    answers = walk(forged, admin.tenant, ["POST"])

    assert forged.get(admin.path()).status_code == 200
    assert described(answers, lambda route, got: got.status_code != 403) == []


def test_a_tenant_that_requires_mfa_opens_no_page_without_it(admin, superuser):
    superuser.execute("UPDATE accounts_tenant SET requires_mfa = true")
    answers = walk(admin.client, admin.tenant)

    assert described(answers, lambda route, got: got.status_code != 403 or "Two-factor" not in got.text) == []
