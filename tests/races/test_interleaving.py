"""Any order of steps leaves what the model says. THOROUGH=20 runs twenty times as many."""

from datetime import timedelta
from itertools import count

import hypothesis
import time_machine
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from apps.retention.sweep.runs import sweep
from tests.races.model import HELD, LIVE, Fact, Person
from tests.review.desk import ASTHMA, Desk
from tests.support.cast import App
from tests.support.effort import THOROUGH

TEXTS = {None: ["Likes green tea", "Plays the cello", ASTHMA], "editor": ["Vim", "Emacs"]}
WRITES = [
    ("Likes green tea", "preference", None, "user"),
    ("Plays the cello", "interest", None, "user"),
    ("Plays the cello", "interest", None, "tool"),
    (ASTHMA, "health", None, "user"),
    ("Vim", "interest", "editor", "user"),
    ("Emacs", "preference", "editor", "user"),
    ("Emacs", "health", "editor", "user"),
]
either_person = st.sampled_from([0, 0, 1])
some_place = st.integers(0, 11)
with_facts = precondition(lambda machine: machine.known)
with_cases = precondition(lambda machine: machine.cases)
_runs = count()


def outcome_of(response, name="outcome"):
    return response.json()[name] if response.status_code == 200 else response.status_code


class Lives(RuleBasedStateMachine):
    def __init__(self, tenant):
        super().__init__()
        self.travel = time_machine.travel(timezone.now(), tick=False)
        self.clock = self.travel.start()
        self.app, self.desk, run = App.of(tenant), Desk.at(tenant), next(_runs)
        self.people = [Person(f"ada-{run}"), Person(f"bob-{run}")]
        self.known, self.cases, self.deleters, self.query = [], {}, set(), ASTHMA

    def teardown(self):
        for person in self.people:
            self.app.ok("POST", "/erasures", {"subject": person.name})
        self.travel.stop()

    def pick(self, place):
        """Mostly a recent one, whatever has become of it."""
        person, fact = self.known[-1 - place % len(self.known)]
        self.query = fact.text
        return person, fact

    def call(self, method, person, fact, rest="", body=None):
        return self.app.call(method, f"/memories/{fact.id}{rest}", body, subject=person.name)

    @staticmethod
    def check(got, expected):
        # What has ended may also have been deleted or purged.
        assert got == expected or (got, expected) == (404, 409)

    @rule(who=either_person, writes=st.lists(st.sampled_from(WRITES), min_size=1, max_size=3))
    def propose(self, who, writes):
        person = self.people[who]
        for text, category, key, kind in writes:
            self.clock.shift(1)
            answer = self.app.propose(text, subject=person.name, category=category, key=key, kind=kind)
            if kind == "tool" and person in self.deleters and answer["reasons"] == ["deleted_before"]:
                continue
            new, self.query = Fact(text, category, key), text
            expected, named = person.propose(new, by_a_tool=kind == "tool")
            if new in named:
                new.id = answer["memory"]["id"]
                self.known.append((person, new))
            if named:
                expected = {fact.id: expected or fact.state for fact in named}[answer["memory"]["id"]]
            assert answer["outcome"] == expected

    @with_facts
    @rule(place=some_place, wording=some_place)
    def edit(self, place, wording):
        person, fact = self.pick(place)
        text = TEXTS[fact.key][wording % len(TEXTS[fact.key])]
        before = fact.text
        self.check(
            outcome_of(self.call("PATCH", person, fact, body={"content": text})), person.edit(fact, text)
        )
        if fact.text != before:
            for case, _, held in list(self.cases.values()):
                if held is fact:  # the case was about the old words, which have ended
                    self.cases[case["id"]] = (case, person, Fact(before, fact.category, fact.key))

    @with_facts
    @rule(place=some_place)
    def confirm(self, place):
        person, fact = self.pick(place)
        self.check(outcome_of(self.call("POST", person, fact, "/confirm")), person.confirm(fact))

    @with_cases
    @rule(place=some_place, approve=st.sampled_from([True, True, False]))
    def decide(self, place, approve):
        """Any case that was ever open, as a reviewer with an old tab would."""
        case, person, fact = list(self.cases.values())[-1 - place % len(self.cases)]
        response = self.desk.send(case, "approve" if approve else "reject")
        if person in self.deleters and response.json().get("code") == "deleted_before":
            fact.state = "ended"
        self.check(outcome_of(response, "status"), person.decide(fact, approve=approve))

    @with_facts
    @rule(place=some_place, pause=st.sampled_from([True, True, False]))
    def pause_or_resume(self, place, pause):
        person, fact = self.pick(place)
        response = self.call("POST", person, fact, "/pause" if pause else "/resume")
        changes = fact.now_in("active" if pause else "paused")
        assert response.json().get("changed", False) == changes
        if changes:
            fact.state = "paused" if pause else "active"

    @rule(who=either_person, on=st.sampled_from([True, True, False]))
    def switch(self, who, on):
        person = self.people[who]
        person.on = on
        self.app.ok("PATCH", "/settings", {"memory_enabled": on}, subject=person.name)

    @with_facts
    @rule(days=st.sampled_from([0, 8, 15, 100, 181]), then_sweep=st.booleans())
    def wait(self, days, then_sweep):
        self.clock.shift(timedelta(days))
        if then_sweep:
            assert {run.outcome for run in sweep()} == {"done"}
            for person in self.people:
                person.sweep()

    @with_facts
    @rule(place=some_place)
    def delete(self, place):
        person, fact = self.pick(place)
        assert self.call("DELETE", person, fact).status_code == 200 or not fact.now_in(*LIVE, *HELD)
        assert self.call("GET", person, fact).status_code == 404
        fact.state = "ended"
        self.deleters.add(person)

    @with_facts
    @rule(who=st.sampled_from([0, 1, 1]))
    def erase(self, who):
        person = self.people[who]
        receipt = self.app.ok("POST", "/erasures", {"subject": person.name})
        assert receipt["counts"]["memories"] >= len(person.having(*LIVE, *HELD))
        assert [self.app.listed(person.name, status=status) for status in ("superseded", "revoked")] == [
            [],
            [],
        ]
        for fact in person.facts:
            fact.state = "ended"

    @invariant()
    def lists_and_recall_match_the_model(self):
        self.clock.shift(1)
        for person in self.people:
            for status, states in (("active", ["active"]), ("paused", ["paused"]), ("pending", HELD)):
                listed = self.app.ok("GET", "/memories", subject=person.name, status=status)["items"]
                assert {each["id"]: each["content"] for each in listed} == {
                    fact.id: fact.text for fact in person.having(*states)
                }
            recalled = {
                (each["id"], each["content"]) for each in self.app.recall(self.query, person.name)["items"]
            }
            usable = {(fact.id, fact.text) for fact in person.usable()}
            assert {each for each in usable if each[1] == self.query} <= recalled <= usable

    @invariant()
    def the_queue_holds_what_waits_for_a_reviewer(self):
        waiting = {
            fact.id: (person, fact)
            for person in self.people
            for fact in person.having("queued")
            if fact.lapses > timezone.now()
        }
        cases = self.desk.cases()
        listed = [case["memory"]["id"] for case in cases]
        assert len(listed) == len(set(listed))
        assert {name for name, (person, _) in waiting.items() if person.on} <= set(listed) <= set(waiting)
        for case in cases:
            self.cases[case["id"]] = (case, *waiting[case["memory"]["id"]])


def test_any_order_of_steps_leaves_what_the_model_says(tenant):
    effort = hypothesis.settings(
        max_examples=4 * THOROUGH, stateful_step_count=30, suppress_health_check=list(hypothesis.HealthCheck)
    )
    run_state_machine_as_test(lambda: Lives(tenant), settings=effort)
