"""Mixed traffic from a client that keeps a model of everything it has been told.

It has its subjects to itself and repeats each request until it is answered, so its model is exact.
"""

import random
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, cycle
from typing import Any

from benchmarks.reliability.caller import Caller
from benchmarks.reliability.texts import proposal, things

SUBJECTS_AT_A_TIME = 3
BATCH = 8
PAUSE_SECONDS = 0.03
KEY = "favourite_souvenir"


@dataclass
class Fact:
    id: str
    content: str
    status: str
    keyed: bool
    edits: int = 0
    approved: bool = False


@dataclass
class Person:
    name: str
    facts: dict[str, Fact] = field(default_factory=dict)
    turns: list[str] = field(default_factory=list)
    deleted: list[Fact] = field(default_factory=list)
    receipt: str = ""  # of their erasure


class Client:
    def __init__(self, number: int, api: Caller, reviewer: Caller, numbers: Iterator[int]) -> None:
        self._api, self._reviewer, self._numbers = api, reviewer, numbers
        self._random = random.Random(number)
        self._names = (f"person-{number}-{each}" for each in count())
        self.people = [Person(next(self._names)) for _ in range(SUBJECTS_AT_A_TIME)]
        self.erased: list[Person] = []
        self.done: Counter[str] = Counter()
        self.looks_for_the_gone = self.returned = 0

    def run(self, stopping: threading.Event) -> None:
        steps = [self._batch, self._keyed_write, self._turns, self._edit, self._review, self._delete]
        steps += [self._write, self._recall] * 3
        for done, step in enumerate(cycle(steps), 1):
            if stopping.wait(PAUSE_SECONDS) and self.erased:
                return
            step(self._random.choice(self.people))
            if done % (3 * len(steps)) == len(steps):
                self._erase(self._random.choice(self.people))

    def _liking(self) -> str:
        return f"Likes {things(next(self._numbers))}"

    def _note(self, person: Person, answer: Any) -> Fact | None:
        if not (memory := answer["memory"]):
            return None
        fact = Fact(memory["id"], memory["content"], memory["status"], bool(memory["key"]))
        for other in person.facts.values():
            if other.id in answer["superseded"] or (
                fact.keyed and other.keyed and fact.status == other.status == "active"
            ):
                other.status = "superseded"
        person.facts[fact.id] = fact
        return fact

    def _propose(self, person: Person, content: str, **fields: str) -> Fact | None:
        return self._note(person, self._api.ok("POST", "/memories", proposal(person.name, content, **fields)))

    def _write(self, person: Person) -> None:
        self._propose(person, self._liking())
        self.done["writes"] += 1

    def _keyed_write(self, person: Person) -> None:
        self._propose(person, f"Favourite souvenirs are {things(next(self._numbers))}", key=KEY)
        self.done["keyed writes"] += 1

    def _batch(self, person: Person) -> None:
        items = [proposal(person.name, self._liking()) for _ in range(BATCH)]
        for answer in self._api.ok("POST", "/memories/batch", {"items": items})["results"]:
            self._note(person, answer)
        self.done["batches"] += 1

    def _turns(self, person: Person) -> None:
        turn_id = send_turn(self._api, person.name, next(self._numbers))[0]
        person.turns.append(turn_id)
        self.done["turns"] += 1

    def _plain_fact(self, person: Person) -> Fact | None:
        plain = [fact for fact in person.facts.values() if fact.status == "active" and not fact.keyed]
        return self._random.choice(plain) if plain else self._propose(person, self._liking())

    def _edit(self, person: Person) -> None:
        if fact := self._plain_fact(person):
            path = f"/memories/{fact.id}?subject={person.name}"
            if memory := self._api.ok("PATCH", path, {"content": self._liking()})["memory"]:
                fact.content, fact.status = memory["content"], memory["status"]
                fact.edits += 1
                self.done["edits"] += 1

    def _review(self, person: Person) -> None:
        fact = self._propose(person, f"Sneezes near {things(next(self._numbers))}", category="health")
        for case in self._reviewer.ok("GET", "/reviews?category=health")["items"]:
            if fact and case["memory"]["id"] == fact.id:
                decision = {"decision": "approve", "version": case["version"]}
                answer = self._reviewer("POST", f"/reviews/{case['id']}/decision", decision)
                if answer.status != 200 and not (answer.retried and answer.body["code"] == "decided"):
                    raise RuntimeError(f"An approval was refused: {answer}")
                fact.status, fact.approved = "active", True
                self.done["approvals"] += 1

    def _delete(self, person: Person) -> None:
        if fact := self._plain_fact(person):
            answer = self._api("DELETE", f"/memories/{fact.id}?subject={person.name}")
            if answer.status != 200 and not (answer.retried and answer.status == 404):
                raise RuntimeError(f"A delete was refused: {answer}")
            person.deleted.append(person.facts.pop(fact.id))
            self.done["deletes"] += 1
            self._recall(person)

    def _erase(self, person: Person) -> None:
        self._recall(person)  # so that a cache holds them
        person.receipt = self._api.ok("POST", "/erasures", {"subject": person.name})["id"]
        self.people[self.people.index(person)] = Person(next(self._names))
        self.erased.append(person)
        self.done["erasures"] += 1
        self._recall(person)

    def _recall(self, person: Person) -> None:
        """Asks in the very words of something that is gone, where there is any."""
        if self.erased and not person.receipt and self._random.random() < 0.2:
            person = self._random.choice(self.erased)
        gone = person.deleted + (list(person.facts.values()) if person.receipt else [])
        query = self._random.choice(gone[-3:]).content if gone else self._liking()
        asked = {"subject": person.name, "query": query, "layers": ["memories", "summaries", "turns"]}
        items = self._api.ok("POST", "/recall", asked)["items"]
        texts = {fact.content for fact in gone}
        self.looks_for_the_gone += bool(gone)
        self.returned += any(person.receipt or item["content"] in texts for item in items)
        self.done["recalls"] += 1


def send_turn(api: Caller, subject: str, number: int) -> tuple[str, str | None]:
    """Gives the turn's id and its job's. A repeat has no job of its own."""
    turn = {"id": f"turn-{number}", "role": "user", "content": f"I collect {things(number)}."}
    sent = api.ok("POST", "/turns", {"subject": subject, "conversation": turn["id"], "turns": [turn]})
    return turn["id"], sent["job"]
