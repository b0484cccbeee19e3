"""The cast of the tests. `app` and `outsider` are two tenants' apps; "ada" and "bob" are their subjects."""

import json
from itertools import count
from urllib.parse import urlencode

import pytest
from django.test import Client
from psycopg import sql

from apps.accounts.actors import as_staff, as_system
from apps.accounts.api_keys import DEFAULT_PERMISSIONS, create_api_key
from apps.accounts.models import Membership, User
from apps.audit.models import Event
from apps.core.scope import tenant_scope
from apps.policy.models import Category
from apps.policy.tenants import create_tenant

PASSWORD = "a long invented passphrase"
_numbers = count(1)


class App:
    """Calls the API as a program would."""

    def __init__(self, tenant, secret):
        self.tenant, self.secret = tenant, secret

    @classmethod
    def of(cls, tenant, permissions=DEFAULT_PERMISSIONS, maker=None):
        return cls(tenant, create_api_key(maker or as_system(tenant), "Test key", permissions)[1])

    def call(self, method, path, body=None, **query):
        return Client().generic(
            method,
            f"/api/v1{path}?{urlencode(query)}",
            "" if body is None else json.dumps(body),
            content_type="application/json",
            headers={"Authorization": f"Bearer {self.secret}"},
        )

    def ok(self, method, path, body=None, **query):
        response = self.call(method, path, body, **query)
        assert response.status_code == 200, response.content
        return response.json()

    def with_key(self, *permissions):
        return App.of(self.tenant, permissions)

    def with_token(self, subject="ada"):
        return App(self.tenant, self.ok("POST", "/subject-tokens", {"subject": subject})["token"])

    def propose(self, content, **fields):
        return self.ok("POST", "/memories", proposal(content, **fields))

    def save(self, content, **fields):
        answer = self.propose(content, **fields)
        assert answer["outcome"] == "saved", answer
        return answer["memory"]

    def recall(self, query, subject="ada", **fields):
        return self.ok("POST", "/recall", {"subject": subject, "query": query, **fields})

    def recalled(self, query, subject="ada", **fields):
        return [item["content"] for item in self.recall(query, subject, **fields)["items"]]

    def listed(self, subject="ada", **query):
        return [
            memory["content"] for memory in self.ok("GET", "/memories", subject=subject, **query)["items"]
        ]

    def memory(self, memory_id, subject="ada"):
        return self.ok("GET", f"/memories/{memory_id}", subject=subject)


def proposal(content, subject="ada", category="preference", kind="user", **fields):
    source = {"kind": kind, "id": f"message-{next(_numbers)}"}
    return {"subject": subject, "content": content, "category": category, "source": source, **fields}


class Staff:
    """A staff member with a signed-in test client."""

    def __init__(self, tenant, role):
        self.tenant = tenant
        self.user = User.objects.create_user(f"{role}{next(_numbers)}@example.com", PASSWORD)
        with tenant_scope(tenant.id):
            self.actor = as_staff(tenant, Membership.objects.create(tenant=tenant, user=self.user, role=role))
        self.client = Client()
        self.client.force_login(self.user)

    def path(self, rest=""):
        return f"/console/{self.tenant.id}/{rest}"

    def open(self, page, live_server, rest=""):
        """Opens a console page in the browser, signed in."""
        cookies = [
            {"name": name, "value": each.value, "url": live_server.url}
            for name, each in self.client.cookies.items()
        ]
        page.context.add_cookies(cookies)
        page.goto(live_server.url + self.path(rest))


def set_category(tenant, slug, **fields):
    with tenant_scope(tenant.id):
        Category.objects.filter(slug=slug).update(**fields)


def audit_trail(tenant, **filters):
    with tenant_scope(tenant.id):
        return list(Event.objects.filter(**filters).order_by("id").values_list("action", flat=True))


def tables_holding(superuser, text):
    """The tables in which the text stands anywhere, read past row-level security."""
    tables = [
        name for (name,) in superuser.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ]
    search = sql.SQL("SELECT 1 FROM {} AS t WHERE strpos(lower(t::text), %s) > 0 OR strpos(t::text, %s) > 0")
    forms = [text.lower(), text.encode().hex()]
    return {
        table for table in tables if superuser.execute(search.format(sql.Identifier(table)), forms).fetchone()
    }


@pytest.fixture
def tenant(db):
    return create_tenant("Acme")


@pytest.fixture
def app(tenant):
    return App.of(tenant)


@pytest.fixture
def outsider(db):
    return App.of(create_tenant("Birch"), ["read", "write", "erase", "review", "admin"])


@pytest.fixture
def admin(tenant):
    return Staff(tenant, "admin")


@pytest.fixture
def reviewer(tenant):
    return Staff(tenant, "reviewer")


@pytest.fixture
def privacy_officer(tenant):
    return Staff(tenant, "privacy_officer")
