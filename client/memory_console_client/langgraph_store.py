"""LangGraph's `BaseStore` on Memory Console. Each item is a keyed memory."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from memory_console_client import Client, NotSaved, shapes

type Namespace = tuple[str, ...]

MARK = "langgraph"
TEXT_FIELDS = ("text", "content", "memory", "data")
LONGEST_KEY = 100
MOST_RECALLED = 200


def _raise(answer: shapes.GateAnswer) -> None:
    raise NotSaved(answer)


class MemoryConsoleStore(BaseStore):
    supports_ttl = True

    def __init__(
        self,
        client: Client,
        *,
        subject_at: int,
        category: str = "preference",
        on_unsaved: Callable[[shapes.GateAnswer], None] = _raise,
    ) -> None:
        """`subject_at` is the place of the user's id in your namespaces: 1 for `("memories", user_id)`.

        `put` returns nothing, so a held or refused write goes to `on_unsaved`, which by default raises.
        """
        self._client = client
        self._subject_at = subject_at
        self._category = category
        self._on_unsaved = on_unsaved

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._do(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _do(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            subject, key = self._subject(op.namespace), self._key(op.namespace, op.key)
            found = self._client.memories(subject, key=key)["items"]
            return next((self._item(subject, memory) for memory in found if MARK in memory["metadata"]), None)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        if op.value is None:
            self._delete(op)
        else:
            self._put(op, op.value)
        return None

    def _put(self, op: PutOp, value: Mapping[str, Any]) -> None:
        # The text is stored once, so that a subject's edit leaves no copy behind.
        field = next((name for name in TEXT_FIELDS if isinstance(value.get(name), str)), None)
        content = value[field] if field else json.dumps(value, ensure_ascii=False)
        others = {name: each for name, each in value.items() if name != field} if field else {}
        labels = self._labels(op.namespace)
        metadata = {MARK: {"labels": labels, "name": op.key, "field": field, "others": others}}
        subject = self._subject(op.namespace)
        answer = self._client.remember(
            subject,
            content,
            category=self._category,
            source={"kind": "app", "id": MARK},
            confirmed=False,
            key=self._key(op.namespace, op.key),
            metadata=metadata,
            expires_at=datetime.now(UTC) + timedelta(minutes=op.ttl) if op.ttl else None,
        )
        kept = answer["memory"]
        if (
            answer["outcome"] == "duplicate"
            and kept
            and (kept["content"], kept["metadata"]) != (content, metadata)
        ):
            answer = self._client.correct(subject, kept["id"], content=content, metadata=metadata)
        if answer["outcome"] not in ("saved", "duplicate"):
            self._on_unsaved(answer)

    def _delete(self, op: PutOp) -> None:
        subject, key = self._subject(op.namespace), self._key(op.namespace, op.key)
        for status in ("pending", "active", "paused"):  # held ones first, so that none is approved meanwhile
            for memory in self._client.memories(subject, key=key, status=status)["items"]:
                self._client.forget(subject, memory["id"])

    def _search(self, op: SearchOp) -> list[SearchItem]:
        subject, wanted = self._subject(op.namespace_prefix), _equalities(op.filter or {})
        if op.query:
            if op.offset + op.limit > MOST_RECALLED:
                raise ValueError(f"With a query, offset and limit may add up to {MOST_RECALLED} at most")
            if not wanted.keys().isdisjoint(TEXT_FIELDS):
                raise ValueError("With a query, a filter may only name fields beside the text")
            # The server can filter by the fields beside a text. A value stored whole is filtered here.
            kinds = [
                ({"others": wanted}, op.offset + op.limit),
                *([({"field": None}, MOST_RECALLED)] if wanted else []),
            ]
            recalled = [each for kind, limit in kinds for each in self._recall(op, op.query, kind, limit)]
            recalled.sort(key=lambda each: -each["score"])
            items: Iterable[SearchItem] = [self._item(subject, each, each["score"]) for each in recalled]
        else:
            size = len(op.namespace_prefix)
            items = (item for item in self._all(subject) if item.namespace[:size] == op.namespace_prefix)
        matching = (item for item in items if _contains(item.value, wanted))
        return list(islice(matching, op.offset, op.offset + op.limit))

    def _recall(self, op: SearchOp, query: str, kind: dict[str, Any], limit: int) -> list[shapes.Item]:
        subject, marked = (
            self._subject(op.namespace_prefix),
            {MARK: {"labels": self._labels(op.namespace_prefix), **kind}},
        )
        found = self._client.recall(
            subject, query, layers=["memories"], limit=limit, token_budget=1_000_000, metadata=marked
        )
        return found["items"]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        found = {item.namespace for item in self._all(self._subject(prefix))}
        cut = {
            namespace[: op.max_depth]
            for namespace in found
            if all(_meets(namespace, each) for each in conditions)
        }
        return sorted(cut)[op.offset : op.offset + op.limit]

    def _all(self, subject: str) -> Iterator[SearchItem]:
        cursor, usable = None, self._client.settings(subject)
        while usable["memory_enabled"]:
            page = self._client.memories(subject, cursor=cursor, limit=1_000)
            for memory in page["items"]:
                if MARK in memory["metadata"] and memory["category"] not in usable["paused_categories"]:
                    yield self._item(subject, memory)
            if not (cursor := page["next"]):
                return

    def _item(
        self, subject: str, memory: shapes.Memory | shapes.Item, score: float | None = None
    ) -> SearchItem:
        mark, at = memory["metadata"][MARK], datetime.fromisoformat(memory["observed_at"])
        labels = mark["labels"] | {str(self._subject_at): subject}
        namespace = tuple(labels[place] for place in sorted(labels, key=int))
        return SearchItem(namespace, mark["name"], _value(memory["content"], mark), at, at, score)

    def _subject(self, namespace: Namespace) -> str:
        if len(namespace) <= self._subject_at or namespace[self._subject_at] == "*":
            raise ValueError(
                f"Name one user at place {self._subject_at} of the namespace: no call spans users"
            )
        return namespace[self._subject_at]

    def _labels(self, namespace: Namespace) -> dict[str, str]:
        """By place, so that the labels of a prefix are contained in those of all under it."""
        return {str(place): label for place, label in enumerate(namespace) if place != self._subject_at}

    def _key(self, namespace: Namespace, key: str) -> str:
        # LangGraph allows no dot in a label, so the last label ends at the first double dot.
        name = f"{'.'.join(self._labels(namespace).values())}..{key}"
        return name if len(name) <= LONGEST_KEY else hashlib.sha256(name.encode()).hexdigest()


def _value(content: str, mark: Mapping[str, Any]) -> dict[str, Any]:
    if mark["field"]:
        return {mark["field"]: content, **mark["others"]}
    try:
        value = json.loads(content)
    except ValueError:
        value = None
    return (
        value if isinstance(value, dict) else {"text": content}
    )  # the subject has put it in their own words


def _equalities(wanted: Any) -> Any:
    if not isinstance(wanted, dict):
        return wanted
    if set(wanted) == {"$eq"}:
        return wanted["$eq"]
    if any(name.startswith("$") for name in wanted):
        raise ValueError("A filter may only test for equality")
    return {name: _equalities(each) for name, each in wanted.items()}


def _contains(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(
            _contains(value.get(name), each) for name, each in wanted.items()
        )
    return bool(value == wanted)


def _meets(namespace: Namespace, condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        wanted in ("*", label) for label, wanted in zip(part, condition.path, strict=True)
    )
