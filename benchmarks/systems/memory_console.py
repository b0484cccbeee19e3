"""Our own server, over HTTP, with authentication, row-level security, screening and logging on."""

from benchmarks.json_client import JsonClient
from benchmarks.systems import TOP, Record, copy_rows
from tests.support.server import Server

BATCH = 1_000


class MemoryConsole:
    """A tenant whose categories all save, with whatever is still held approved. A refused write is a miss."""

    def __init__(self, server: Server, tenant: str = "benchmark") -> None:
        self.server = server
        self.api = JsonClient(server.port, "/api/v1", server.create_key(tenant))
        self._staff = JsonClient(server.port, "/api/v1", server.create_key(tenant, "review,admin"))
        self._layers: dict[str, list[str]] = {}
        for category in self._staff("GET", "/categories")["items"]:
            if category["slug"] not in ("secret", "identifier"):
                self._staff("PATCH", f"/categories/{category['slug']}", {"action": "save"})

    def load(self, subject: str, records: list[Record]) -> None:
        for start in range(0, len(records), BATCH):
            numbered = list(enumerate(records[start : start + BATCH], start))
            if records[0]["speaker"]:
                self._load_turns(subject, numbered)
            else:
                items = [_proposal(subject, record, str(place)) for place, record in numbered]
                self.api("POST", "/memories/batch", {"items": items})

    def approve_held(self) -> None:
        while cases := self._staff("GET", "/reviews")["items"]:
            for case in cases:
                decision = {"decision": "approve", "version": case["version"]}
                self._staff("POST", f"/reviews/{case['id']}/decision", decision)

    def add(self, subject: str, record: Record) -> None:
        self.api("POST", "/memories", _proposal(subject, record, "-1"))

    def search(self, subject: str, query: str, now: str | None) -> list[int]:
        question: dict[str, object] = {"subject": subject, "query": query, "limit": TOP, "now": now}
        if subject in self._layers:
            question["layers"] = self._layers[subject]
        sources = [item["source"]["id"] for item in self.api("POST", "/recall", question)["items"]]
        # One of the server's own reflections takes a place among the best, and counts as no evidence.
        return [int(source) for source in sources if source.isdecimal()]

    def erase(self, subject: str) -> None:
        self.api("POST", "/erasures", {"subject": subject})

    def clone(self, subject: str, copies: list[str]) -> None:
        for copy in copies:
            self.api("PATCH", f"/settings?subject={copy}", {"memory_enabled": True})
        with self.server.superuser() as database:
            ids = dict(database.execute("SELECT external_id, id::text FROM accounts_subject").fetchall())
            copy_rows(
                database,
                "records_memory",
                "status = 'active' AND subject_id",
                ids[subject],
                [ids[copy] for copy in copies],
                id="uuidv7()",
                subject_id="copy::uuid",
                gist="uuid_send(gen_random_uuid())",
            )

    def _load_turns(self, subject: str, numbered: list[tuple[int, Record]]) -> None:
        self._layers[subject] = ["turns"]
        turns = [
            {
                "id": str(place),
                "role": "user",
                "speaker": each["speaker"],
                "content": each["text"],
                "at": each["at"],
            }
            for place, each in numbered
        ]
        self.api(
            "POST", "/turns", {"subject": subject, "conversation": "all", "turns": turns, "extract": False}
        )


def _proposal(subject: str, record: Record, source_id: str) -> dict[str, object]:
    return {
        "subject": subject,
        "content": record["text"],
        "category": "preference",
        "source": {"kind": "user", "id": source_id},
        "observed_at": record["at"],
    }
