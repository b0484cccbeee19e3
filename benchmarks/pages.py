"""Times the panel for a subject with 5,000 memories, and the review screens with 50,000 open cases."""

import re
from collections.abc import Callable
from uuid import uuid4

import httpx

from benchmarks.json_client import JsonClient
from benchmarks.systems import copy_rows, timed
from benchmarks.tables import p50_and_p95, print_table
from tests.support.server import Server, running_server

REQUESTS = 60
ORIGINALS = 100
PASSWORD = "an invented passphrase"
ADD_REVIEWER = f"""
from apps.accounts.actors import as_system
from apps.accounts.models import Tenant, User
from apps.accounts.staff import add_member
from apps.core.scope import system_scope
with system_scope():
    tenant = Tenant.objects.get()
    add_member(as_system(tenant), User.objects.create_user("reviewer@example.com", "{PASSWORD}"), "reviewer")
print(tenant.id)
"""

Pages = dict[str, Callable[[], httpx.Response]]


def fill(server: Server, api: JsonClient) -> None:
    def propose(subject: str, text: str, categories: list[str]) -> None:
        items = [
            {
                "subject": subject,
                "content": text % number,
                "category": categories[number % len(categories)],
                "source": {"kind": "user", "id": "chat"},
            }
            for number in range(ORIGINALS)
        ]
        api("POST", "/memories/batch", {"items": items})

    propose("ada", "Enjoys walk number %d along the river", ["preference", "profile", "interest", "project"])
    propose("bob", "Has appointment number %d next month", ["health", "legal", "financial", "access"])
    for number in range(ORIGINALS):
        api("POST", "/recall", {"subject": "ada", "query": f"Which walk is number {number}?"})
    with server.superuser() as database:
        ids = dict(database.execute("SELECT external_id, id::text FROM accounts_subject").fetchall())
        ada, bob, others = ids["ada"], ids["bob"], [str(uuid4()) for _ in range(499)]
        copy_rows(
            database,
            "records_memory",
            "source_id = 'chat' AND subject_id",
            ada,
            [str(n) for n in range(49)],
            id="uuidv7()",
            source_id="copy",
            content="content || ', part ' || copy",
        )
        copy_rows(
            database,
            "audit_request",
            "duration_ms > 0 AND subject_id",
            ada,
            [str(n) for n in range(499)],
            id="uuidv7()",
            duration_ms="0",
            at="at - copy::int * interval '1 hour'",
        )
        copy_rows(
            database, "accounts_subject", "id", bob, others, id="copy::uuid", digest="sha256(copy::bytea)"
        )
        memory = "md5(copy || {})::uuid"
        copy_rows(
            database,
            "records_memory",
            "subject_id",
            bob,
            others,
            id=memory.format("id"),
            subject_id="copy::uuid",
            gist="sha256(copy::bytea || gist)",
        )
        copy_rows(
            database,
            "review_case",
            "subject_id",
            bob,
            others,
            id="uuidv7()",
            subject_id="copy::uuid",
            memory_id=memory.format("memory_id"),
        )
        database.execute("VACUUM ANALYZE")


def panel_pages(browser: httpx.Client, api: JsonClient) -> Pages:
    home = browser.get(api("POST", "/panel-links", {"subject": "ada"})["url"]).text
    memory_id = api("GET", "/memories?subject=ada&limit=1")["items"][0]["id"]
    paths = {
        "Memories": "",
        "Memories, a late page": "?page=90",
        "One memory": f"memories/{memory_id}/",
        "Needs your answer": "answers/",
        "Activity": "activity/",
        "Settings": "settings/",
        "Your data": "data/",
    }
    pages: Pages = {
        f"Panel: {title}": lambda path=path: browser.get(f"/panel/{path}") for title, path in paths.items()
    }
    search = _hidden_fields(home, "csrfmiddlewaretoken", "visit") | {"words": "walking by the river 42"}
    return pages | {"Panel: Search": lambda: browser.post("/panel/", data=search)}


def review_pages(browser: httpx.Client, server: Server) -> Pages:
    console = f"/console/{server.run('shell', '-v0', '-c', ADD_REVIEWER).stdout.strip()}"
    form = _hidden_fields(browser.get("/accounts/login/").text, "csrfmiddlewaretoken")
    browser.post("/accounts/login/", data=form | {"login": "reviewer@example.com", "password": PASSWORD})
    form = _hidden_fields(browser.get(f"{console}/queue/").text, "csrfmiddlewaretoken")
    case = browser.post(f"{console}/queue/next/", data=form).url.path
    assert case.startswith(console), "The reviewer is not signed in."
    paths = {
        "Queue": f"{console}/queue/",
        "Queue, filtered": f"{console}/queue/?category=legal",
        "Case": case,
        "Team": f"{console}/team/",
    }
    return {f"Review: {title}": lambda path=path: browser.get(path) for title, path in paths.items()}


def _hidden_fields(page: str, *names: str) -> dict[str, str]:
    return {name: re.findall(f'name="{name}" value="([^"]+)"', page)[0] for name in names}


def main() -> None:
    with running_server() as server, httpx.Client(base_url=server.url, follow_redirects=True) as browser:
        api = JsonClient(server.port, "/api/v1", server.create_key())
        fill(server, api)
        rows = []
        # One after the other: signing in renews the CSRF token that the panel's search form holds.
        makers = (lambda: panel_pages(browser, api), lambda: review_pages(browser, server))
        for title, load in (page for make in makers for page in make().items()):
            loads = [timed(load) for _ in range(REQUESTS)]
            assert {response.status_code for response, _ in loads} == {200}, title
            rows.append([title, p50_and_p95([taken for _, taken in loads])])
    print_table("Pages", ["Page", "p50 / p95, ms"], rows)


if __name__ == "__main__":
    main()
