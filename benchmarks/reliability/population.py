"""Two tenants whose subjects have the same names and memories. Only a row's source id tells its owner."""

from typing import NamedTuple

from benchmarks.json_client import JsonClient
from benchmarks.reliability.texts import proposal, things
from benchmarks.systems import copy_rows
from tests.support.server import Server

TENANTS = ("north", "south")


class Owner(NamedTuple):
    tenant: str
    subject: str
    secret: str

    @property
    def mark(self) -> str:
        return f"{self.tenant}/{self.subject}"

    def liking(self, number: int) -> dict[str, object]:
        return proposal(self.subject, f"Likes {things(number)}", self.mark)


def populate(server: Server, subjects: int, memories: int) -> list[Owner]:
    """One subject of each tenant is written through the API, and the others are copies of it."""
    owners = []
    for tenant in TENANTS:
        secret = server.create_key(tenant)
        api = JsonClient(server.port, "/api/v1", secret)
        first, *others = (Owner(tenant, f"person-{each}", secret) for each in range(subjects // len(TENANTS)))
        api("POST", "/memories/batch", {"items": [first.liking(number) for number in range(memories)]})
        for other in others:
            api("PATCH", f"/settings?subject={other.subject}", {"memory_enabled": True})
        _copy(server, first, others)
        owners += [first, *others]
    with server.superuser() as database:
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")
    return owners


def _copy(server: Server, first: Owner, others: list[Owner]) -> None:
    with server.superuser() as database:
        ids = dict(
            database.execute(
                "SELECT external_id, s.id::text FROM accounts_subject s"
                " JOIN accounts_tenant t ON t.id = tenant_id WHERE name = %s",
                [first.tenant],
            ).fetchall()
        )
        copy_rows(
            database,
            "records_memory",
            "status = 'active' AND subject_id",
            ids[first.subject],
            [f"{ids[other.subject]} {other.mark}" for other in others],
            id="uuidv7()",
            subject_id="split_part(copy, ' ', 1)::uuid",
            source_id="split_part(copy, ' ', 2)",
            gist="uuid_send(gen_random_uuid())",
        )
