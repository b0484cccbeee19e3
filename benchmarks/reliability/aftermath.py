"""Compares the database, read as a superuser, with what the clients were told."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import psycopg

from benchmarks.reliability.report import Report
from benchmarks.reliability.traffic import Client, Person
from tests.support.server import Server

Database = psycopg.Connection[Any]


def check_data(report: Report, database: Database, clients: Sequence[Client]) -> None:
    people = [person for client in clients for person in client.people]
    erased = [person for client in clients for person in client.erased]
    _check_kept(report, database, people)
    _check_gone(report, database, people, erased)
    returned, looks = sum(c.returned for c in clients), sum(c.looks_for_the_gone for c in clients)
    report.none_of("No recall during the run returns what was deleted or erased", returned, looks)
    _check_events(report, database, people, erased)


def _check_kept(report: Report, database: Database, people: Sequence[Person]) -> None:
    memories = set(
        database.execute(
            "SELECT external_id, m.id::text, content, status FROM records_memory m"
            " JOIN accounts_subject s ON s.id = subject_id"
        )
    )
    turns = set(
        database.execute(
            "SELECT external_id, outside_id FROM records_turn JOIN accounts_subject s ON s.id = subject_id"
        )
    )
    told = {(p.name, fact.id, fact.content, fact.status) for p in people for fact in p.facts.values()}
    said = {(person.name, turn) for person in people for turn in person.turns}
    report.none_of("No acknowledged memory is lost or differs", len(told - memories), len(told))
    report.none_of("No acknowledged turn is lost", len(said - turns), len(said))


def _check_gone(report: Report, database: Database, people: list[Person], erased: list[Person]) -> None:
    gone = [fact for person in people + erased for fact in person.deleted]
    gone += [fact for person in erased for fact in person.facts.values()]
    turns = [turn for person in erased for turn in person.turns]
    left = database.execute(
        """SELECT FROM records_memory WHERE id = ANY(%s::uuid[]) OR content = ANY(%s) OR source_id = ANY(%s)
        UNION ALL SELECT FROM records_turn WHERE outside_id = ANY(%s)
        UNION ALL SELECT FROM accounts_subject WHERE external_id = ANY(%s)""",
        [[f.id for f in gone], [f.content for f in gone], turns, turns, [p.name for p in erased]],
    )
    report.none_of("Nothing deleted or erased is still stored", left.rowcount, len(gone + turns + erased))


def _check_events(report: Report, database: Database, people: list[Person], erased: list[Person]) -> None:
    logged = Counter(
        database.execute(
            """SELECT action, coalesce(details ->> 'memory', object_id::text) FROM audit_event
            WHERE action IN ('memory.edited', 'memory.deleted', 'case.approved', 'subject.erased')"""
        )
    )
    expected = Counter(("subject.erased", person.receipt) for person in erased)
    for person in people + erased:
        expected.update(("memory.deleted", fact.id) for fact in person.deleted)
        for fact in [*person.facts.values(), *person.deleted]:
            expected += Counter({("memory.edited", fact.id): fact.edits})
            expected += Counter({("case.approved", fact.id): int(fact.approved)})
    promise = "No edit, approval, delete or erasure lacks its audit event"
    report.none_of(promise, (expected - logged).total(), expected.total())

    # This also covers writes that nobody was told of. An edit's earlier version is a copy, with no event.
    ((unlogged, stored),) = database.execute(
        """SELECT count(*) FILTER (WHERE id NOT IN (
            SELECT object_id FROM audit_event WHERE action IN ('memory.saved', 'memory.held')
        )), count(*) FROM records_memory WHERE status <> 'superseded' OR key <> ''"""
    )
    report.none_of("No stored memory lacks its audit event", unlogged, stored)


def check_background(report: Report, database: Database, webhooks_received: Collection[str]) -> None:
    jobs = Counter(status for (status,) in database.execute("SELECT status FROM conversations_job"))
    report.none_of("No extraction job is left pending", jobs["pending"], jobs.total())
    ((learned,),) = database.execute("SELECT count(DISTINCT turn_id) FROM records_citation")
    found = f"{learned:,} turns gave memories; {jobs['failed']} job(s) used up their attempts"
    report.promise("Extraction works", learned, found)
    queued = {each for (each,) in database.execute("SELECT id::text FROM audit_delivery")}
    report.none_of("No webhook is left unsent", len(queued - set(webhooks_received)), len(queued))


def check_log(report: Report, server: Server, database: Database, where: str = "") -> None:
    """`verify_audit` also brings the ledger and the checkpoints up to date."""
    verified = server.run("verify_audit", check=False)
    said = (verified.stdout or verified.stderr).strip().replace("\n", " ")
    report.promise(f"`verify_audit` passes{where}", verified.returncode == 0, said)
    removals = removal_events(database)
    missing = removals - journal(server, "ledger", "id")
    report.none_of(f"No delete or erasure is missing from the ledger{where}", len(missing), len(removals))


def removal_events(database: Database) -> set[int]:
    query = "SELECT id FROM audit_event WHERE action IN ('memory.deleted', 'subject.erased')"
    return {each for (each,) in database.execute(query)}


def journal(server: Server, name: str, field: str) -> set[int]:
    """One field of each whole line in a node's ledger or checkpoints."""
    path = server.data_dir / f"audit/{name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    return {json.loads(line)[field] for line in lines if line.endswith("}")}
