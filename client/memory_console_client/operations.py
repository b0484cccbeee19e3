"""The API's routes. With a subject token, pass None as the subject."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack
from urllib.parse import quote
from uuid import uuid4

from memory_console_client import shapes
from memory_console_client.calls import Call, operation
from memory_console_client.shapes import GateAnswer, Receipt


def _path(collection: str, name: str, step: str = "") -> str:
    # A dot is quoted too, or ".." would lead to another route.
    return f"/{collection}/{quote(str(name), safe='').replace('.', '%2E')}{step}"


class Operations:
    @operation
    @staticmethod
    def remember(
        subject: str | None,
        content: str,
        *,
        category: str,
        source: shapes.Source | shapes.SourceKind,
        **details: Unpack[shapes.Details],
    ) -> Call[GateAnswer]:
        """Proposes one fact. Look at `outcome`: a write that is held or refused raises nothing.

        A bare kind as `source` gets a new id, by which the server also knows a retry.
        """
        named = {"kind": source, "id": uuid4().hex} if isinstance(source, str) else source
        body = {"subject": subject, "content": content, "category": category, "source": named, **details}
        return Call("POST", "/memories", body)

    @operation
    @staticmethod
    def remember_many(proposals: Sequence[shapes.Proposal]) -> Call[list[GateAnswer]]:
        return Call("POST", "/memories/batch", {"items": list(proposals)}, field="results")

    @operation
    @staticmethod
    def recall(
        subject: str | None, query: str, **options: Unpack[shapes.RecallOptions]
    ) -> Call[shapes.Recollection]:
        return Call("POST", "/recall", {"subject": subject, "query": query, **options})

    @operation
    @staticmethod
    def memories(subject: str | None, **options: Unpack[shapes.Listing]) -> Call[shapes.Page[shapes.Memory]]:
        """One page. Pass its `next` back as `cursor`."""
        return Call("GET", "/memories", query={"subject": subject, **options})

    @operation
    @staticmethod
    def memory(subject: str | None, memory_id: str) -> Call[shapes.MemoryWithHistory]:
        return Call("GET", _path("memories", memory_id), query={"subject": subject})

    @operation
    @staticmethod
    def correct(subject: str | None, memory_id: str, **edit: Unpack[shapes.Edit]) -> Call[GateAnswer]:
        return Call("PATCH", _path("memories", memory_id), edit, {"subject": subject})

    @operation
    @staticmethod
    def confirm(subject: str, memory_id: str) -> Call[GateAnswer]:
        """Reports that the subject said yes."""
        return Call("POST", _path("memories", memory_id, "/confirm"), query={"subject": subject})

    @operation
    @staticmethod
    def set_paused(subject: str, memory_id: str, paused: bool) -> Call[bool]:
        """Whether that changed anything."""
        path = _path("memories", memory_id, "/pause" if paused else "/resume")
        return Call("POST", path, query={"subject": subject}, field="changed")

    @operation
    @staticmethod
    def forget(subject: str | None, memory_id: str, *, never_again: bool = False) -> Call[Receipt]:
        query = {"subject": subject, "never_again": never_again}
        return Call("DELETE", _path("memories", memory_id), query=query, repeatable=False)

    @operation
    @staticmethod
    def add_turns(
        subject: str | None,
        conversation: str,
        turns: Sequence[shapes.Turn],
        *,
        scope: str | None = None,
        extract: bool = True,
    ) -> Call[shapes.StoredTurns]:
        body = {"subject": subject, "conversation": conversation, "scope": scope, "extract": extract}
        return Call("POST", "/turns", body | {"turns": list(turns)})

    @operation
    @staticmethod
    def job(subject: str | None, job_id: str) -> Call[shapes.Job]:
        return Call("GET", _path("jobs", job_id), query={"subject": subject})

    @operation
    @staticmethod
    def context(
        subject: str | None,
        conversation: str,
        messages: Sequence[Mapping[str, Any]],
        *,
        window: int,
        **options: Unpack[shapes.ContextOptions],
    ) -> Call[shapes.Context]:
        body = {
            "subject": subject,
            "conversation": conversation,
            "messages": list(messages),
            "window": window,
        }
        return Call("POST", "/context", {**body, **options})

    @operation
    @staticmethod
    def report(request_id: str, **telemetry: Any) -> Call[dict[str, Any]]:
        """Adds to a request's telemetry what only the app knows."""
        return Call("POST", "/telemetry", {"request_id": request_id, **telemetry})

    @operation
    @staticmethod
    def settings(subject: str | None) -> Call[shapes.Settings]:
        return Call("GET", "/settings", query={"subject": subject})

    @operation
    @staticmethod
    def change_settings(subject: str, **settings: Unpack[shapes.Settings]) -> Call[shapes.Settings]:
        return Call("PATCH", "/settings", settings, {"subject": subject})

    @operation
    @staticmethod
    def panel_link(subject: str) -> Call[str]:
        """Opens the subject's panel, once."""
        return Call("POST", "/panel-links", {"subject": subject}, field="url")

    @operation
    @staticmethod
    def subject_token(
        subject: str, *, lifetime_seconds: int = 3_600, name: str | None = None
    ) -> Call[shapes.SubjectToken]:
        body = {"subject": subject, "lifetime_seconds": lifetime_seconds, "name": name}
        return Call("POST", "/subject-tokens", body, repeatable=False)

    @operation
    @staticmethod
    def revoke_subject_token(subject: str, token_id: str) -> Call[bool]:
        path = _path("subject-tokens", token_id)
        return Call("DELETE", path, query={"subject": subject}, field="revoked", repeatable=False)

    @operation
    @staticmethod
    def export(subject: str) -> Call[dict[str, Any]]:
        return Call("GET", "/export", query={"subject": subject})

    @operation
    @staticmethod
    def erase(subject: str, *, reference: str | None = None) -> Call[Receipt]:
        return Call("POST", "/erasures", {"subject": subject, "reference": reference}, repeatable=False)

    @operation
    @staticmethod
    def put_document(name: str, content: str, **fields: Any) -> Call[dict[str, Any]]:
        return Call("PUT", _path("documents", name), {"content": content, **fields})

    @operation
    @staticmethod
    def reviews(cursor: str | None = None) -> Call[shapes.Page[dict[str, Any]]]:
        return Call("GET", "/reviews", query={"cursor": cursor})

    @operation
    @staticmethod
    def decide(
        case_id: str, version: int, decision: Literal["approve", "reject", "escalate"], **fields: Any
    ) -> Call[dict[str, Any]]:
        body = {"decision": decision, "version": version, **fields}
        return Call("POST", _path("reviews", case_id, "/decision"), body, repeatable=False)
