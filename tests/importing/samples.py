"""Invented files, and ways to read and import them."""

import json
from contextlib import suppress
from io import BytesIO, StringIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management import call_command

from apps.core.errors import Invalid
from apps.importing.plans import Options, plan_import
from apps.importing.values import Expired, proposal_of

SECRET = "My password is hunter2-walrus"
HELD = "I was diagnosed with diabetes"
TABLE = (
    "subject,content,confidence,confirmed,observed_at\n"
    'ada,"Likes crème brûlée, and tea",0.9,true,2026-01-25\n'
    "bob,Plays the cello,0.5,false,2026-02-01\n"
)
MEM0 = [
    {
        "id": "0b1e5c0a-7d3f-4c58-9a41-3f6f1c2d8e77",
        "memory": "Prefers window seats",
        "user_id": "ada",
        "agent_id": "travel",
        "metadata": {"trip": "spring"},
        "created_at": "2026-03-01T10:00:00.123456-07:00",
    },
    {"id": "2", "memory": "Prefers aisle seats", "user_id": "ada", "replaced_by": "1"},
]
CLAUDE = {
    "conversations_memory": "**Work context**\n\nAda designs **kites** for a small shop by the sea. "
    "She works with\nDr. Lee.\n\n"
    "*Recent months*\n- Learns Welsh\n- Bakes bread",
    "project_memories": {"p1": "## Purpose\nThe shop opens in May."},
    "account_uuid": "a1",
}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)).encode()


def zipped(members):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def read(content, **options):
    """What the gate would be sent: a proposal, or what is wrong, for each row."""
    plan = plan_import(BytesIO(as_bytes(content)), Options(**options))
    found = []
    for row in plan.format.rows():
        try:
            with suppress(Expired):
                found += [] if row.skipped else [row.fault or proposal_of(row, plan.reading)]
        except Invalid as problem:
            found.append(problem.detail)
    return found


class Importer:
    """Runs the command."""

    def __init__(self, folder):
        self.path, self.output = folder / "memories", ""

    def __call__(self, content, *arguments, tenant="Acme"):
        self.path.write_bytes(as_bytes(content))
        out = StringIO()
        try:
            call_command("import_memories", self.path, "--tenant", tenant, *arguments, stdout=out)
        finally:
            self.output = out.getvalue()
        return self.output
