"""Plants a marker through every way in, on a real server, and looks for it in every table and file."""

import re
from urllib.parse import urlencode

import httpx
import pytest

from tests.audit.receiver import Receiver
from tests.support.cast import App, proposal, tables_holding
from tests.support.server import running_server, wait_until

MARKER = "Quillandor"
SUBJECT = f"{MARKER}id@example.com"

# Staff work, through the services that the console calls.
AS_STAFF = """
from apps.accounts.actors import as_staff, as_system
from apps.accounts.models import Tenant, User
from apps.accounts.staff import add_member
from apps.accounts.staff_looks import look_at
from apps.audit.outbox.queuing import TYPES
from apps.core.scope import system_scope
from apps.monitoring.golden.cases import add_real_case
from apps.monitoring.golden.inputs import Asking
from apps.monitoring.incidents.lifecycle import add_note, open_incident
from apps.records.models import Memory
from apps.webhooks.endpoints import add_endpoint

with system_scope():
    tenant = Tenant.objects.get()
    user = User.objects.create_user("admin@example.com")
    actor = as_staff(tenant, add_member(as_system(tenant), user, "admin"))
    reader = look_at(actor, {subject!r}, "They wrote in about {marker}look")
    add_note(reader, open_incident(actor).id, "It concerns {marker}incident", reader.subject_id)
    memory = Memory.objects.filter(subject=reader.subject_id, status="active").first()
    add_real_case(reader, Asking(query="Which {marker}golden tea?"), memory.id, None, None)
    add_endpoint(actor, "Shop", {url!r}, TYPES)
"""


class RemoteApp(App):
    def __init__(self, server, permissions):
        super().__init__(None, server.create_key("acme", permissions))
        self.url = server.url

    def call(self, method, path, body=None, **query):
        return httpx.request(
            method,
            f"{self.url}/api/v1{path}?{urlencode(query)}",
            json=body,
            headers={"Authorization": f"Bearer {self.secret}"},
            timeout=120,
            trust_env=False,
        )


def files_holding(folder, text):
    pattern = re.compile(re.escape(text).encode(), re.IGNORECASE)
    found = set()
    for path in folder.rglob("*"):
        try:
            if path.is_file() and pattern.search(path.read_bytes()):
                found.add(str(path.relative_to(folder)))
        except FileNotFoundError:
            continue
    return found


def plant_memories(app):
    fields = {"key": f"{MARKER}key", "scope": f"{MARKER}scope", "metadata": {"note": f"{MARKER}meta"}}
    source = {"kind": "user", "id": f"{MARKER}source"}
    memory = app.save(f"Likes {MARKER}tea tea", subject=SUBJECT, source=source, **fields)
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": f"Likes {MARKER}edit tea"}, subject=SUBJECT)
    items = [
        proposal(f"Enjoys walking in {MARKER}batch", SUBJECT),
        proposal(f"They planned a trip to {MARKER}summary", SUBJECT, "summary"),
    ]
    app.ok("POST", "/memories/batch", {"items": items})
    app.ok("POST", "/subject-tokens", {"subject": SUBJECT, "name": f"{MARKER}token"})
    return ["tea", "key", "scope", "meta", "source", "edit", "batch", "summary", "token", "id"]


def plant_reviews(app, reviewer):
    held = app.propose(f"Takes {MARKER}held for migraines", subject=SUBJECT, category="health")["memory"]
    case = next(
        each for each in reviewer.ok("GET", "/reviews")["items"] if each["memory"]["id"] == held["id"]
    )
    remarks = {"note": f"I asked about {MARKER}note", "sentence": f"We do not keep {MARKER}sentence"}
    decision = {"decision": "reject", "version": case["version"], **remarks}
    reviewer.ok("POST", f"/reviews/{case['id']}/decision", decision)
    app.ok("POST", f"/memories/{held['id']}/appeal", {"statement": f"Keep {MARKER}appeal"}, subject=SUBJECT)
    return ["held", "note", "sentence", "appeal"]


def plant_turns(app, database):
    said = {"id": f"{MARKER}turn", "role": "user", "speaker": f"{MARKER}speaker"}
    turns = [said | {"content": f"I love {MARKER}said coffee."}]
    job = app.ok("POST", "/turns", {"subject": SUBJECT, "conversation": f"{MARKER}chat", "turns": turns})[
        "job"
    ]
    wait_until(lambda: app.ok("GET", f"/jobs/{job}", subject=SUBJECT)["status"] != "pending")
    assert "records_memory" in tables_holding(database, f"{MARKER}said")
    return ["turn", "speaker", "said", "chat"]


def plant_in_the_panel(app):
    with httpx.Client(base_url=app.url, follow_redirects=True, timeout=120, trust_env=False) as browser:
        browser.get(app.ok("POST", "/panel-links", {"subject": SUBJECT})["url"])
        form = browser.get("/panel/memories/add/").text
        hidden = dict(re.findall(r'name="(visit|csrfmiddlewaretoken)" value="(\w+)"', form))
        fields = {"content": f"I like {MARKER}panel bread", "topic": "preference"}
        place = re.search(r'name="place".*?value="([^"]*)"', form, re.DOTALL)
        browser.post("/panel/memories/add/", data=hidden | fields | {"place": place[1]}).raise_for_status()
    return ["panel"]


def plant_by_import(server):
    table = server.folder / "memories.csv"
    table.write_text(f"subject,content,category\n{SUBJECT},Enjoys sailing on Lake {MARKER}import,interest\n")
    server.run("import_memories", table, "--tenant", "acme")
    table.unlink()
    return ["import"]


def pass_through_without_storing(app, database):
    app.recall(f"What about {MARKER}query tea?", SUBJECT, state={f"{MARKER}key": f"{MARKER}state"})
    messages = [{"role": "user", "content": f"Tell me of {MARKER}context"}]
    context = {"subject": SUBJECT, "conversation": f"{MARKER}chat", "messages": messages, "window": 4000}
    app.ok("POST", "/context", context)
    assert (
        app.propose(f"My password is {MARKER}9!", subject=SUBJECT, category="secret")["outcome"] == "rejected"
    )
    assert app.call("POST", "/memories", {"subject": SUBJECT, "content": [MARKER]}).status_code == 422
    # PostgreSQL's message for this failure quotes the row.
    database.execute("ALTER TABLE records_memory ADD CONSTRAINT doomed CHECK (false) NOT VALID")
    assert app.call("POST", "/memories", proposal(f"Likes {MARKER}failed figs", SUBJECT)).status_code >= 500
    database.execute("ALTER TABLE records_memory DROP CONSTRAINT doomed")


@pytest.fixture
def server():
    with running_server(
        "--workers", "1", environment={"MEMORY_CONSOLE_WEBHOOK_NETWORKS": "127.0.0.1"}
    ) as server:
        yield server


def test_erased_text_is_in_no_table_log_or_task_and_after_a_scrub_in_no_file(server):
    app, reviewer = RemoteApp(server, "read,write,erase"), RemoteApp(server, "review")
    with server.superuser() as database, Receiver() as receiver:
        app.save("Likes Wistermoor cheese", subject="bob")
        planted = [*plant_memories(app), *plant_reviews(app, reviewer), *plant_turns(app, database)]
        planted += [*plant_in_the_panel(app), *plant_by_import(server), "look", "incident", "golden", "topic"]
        server.run("shell", "-c", AS_STAFF.format(subject=SUBJECT, marker=MARKER, url=receiver.url))
        pass_through_without_storing(app, database)
        # Last, because it would keep out whatever resembles it.
        app.ok("PATCH", "/settings", {"blocked_topics": [f"{MARKER}topic xylophones"]}, subject=SUBJECT)
        database.execute("ANALYZE")
        database.execute("CHECKPOINT")
        assert [way for way in planted if not tables_holding(database, MARKER + way)] == []
        assert {"base", "pg_wal"} == {path.split("/")[2] for path in files_holding(server.folder, MARKER)}

        receipt = app.ok("POST", "/erasures", {"subject": SUBJECT, "reference": f"{MARKER}reference"})

        assert tables_holding(database, MARKER) == set()
        assert files_holding(server.folder, MARKER)
        wait_until(lambda: any(each["type"] == "subject.erased" for each in receiver.payloads))
        assert MARKER.lower() not in str(receiver.calls).lower()

        server.run("scrub")

        assert files_holding(server.folder, MARKER) == set()
        assert files_holding(server.folder, "Wistermoor")
        assert app.recalled("cheese", "bob") == ["Likes Wistermoor cheese"]
        wait_until(
            lambda: all(step["done"] for step in app.ok("GET", f"/receipts/{receipt['id']}")["pending"])
        )
        sealed = "SELECT FROM audit_seal, audit_event WHERE action = 'subject.erased' AND id <= upto"
        wait_until(lambda: database.execute(sealed).rowcount)
    server.run("verify_audit")
    assert "stop it on every node" in server.run("restore", "any", "--no-input", check=False).stderr
