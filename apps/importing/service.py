"""Sends a planned import through the gate, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.audit.events import record
from apps.core.errors import Invalid
from apps.core.scope import tenant_scope
from apps.gate.proposals import MAX_BATCH, Answer, Origin, Outcome, Proposal
from apps.gate.writes import propose_all
from apps.importing.categories import CategoryNames
from apps.importing.plans import Plan
from apps.importing.rehearsal import Rehearsal
from apps.importing.values import Expired, proposal_of
from apps.policy.reasons import explain_all
from apps.policy.verdicts import Policy

ROWS_IN_A_WINDOW = 10 * MAX_BATCH


class Refusal(NamedTuple):
    """Never holds the row's text."""

    place: str
    reason: str
    malformed: bool = False


@dataclass(slots=True)
class Tally:
    saved: int = 0
    held: int = 0
    duplicate: int = 0
    refused: int = 0
    malformed: int = 0  # among the refused
    replaced: int = 0  # memories that the saved rows took the place of
    skipped: Counter[str] = field(default_factory=Counter)


def run_import(
    actor: Actor,
    plan: Plan,
    *,
    dry_run: bool,
    on_refusal: Callable[[Refusal], object],
    on_progress: Callable[[int], object] = lambda rows: None,
) -> Tally:
    """Call it outside a transaction. Batches commit as they go; another run finishes an interrupted one."""
    actor.require(Can.WRITE)
    with tenant_scope(actor.tenant_id):
        Policy(actor.tenant).judge(plan.reading.category, [])  # raises for an unknown category
        categories = CategoryNames(own=plan.reading.own)
    tally = Tally()
    entries = _entries(plan, categories, tally)
    origin = Origin.IMPORT if plan.reading.own else Origin.BULK_IMPORT
    with closing(Rehearsal()) as rehearsal:
        while window := list(islice(entries, ROWS_IN_A_WINDOW)):
            refusals = [entry if isinstance(entry, Refusal) else None for _place, entry in window]
            on_progress(len(window) - refusals.count(None))
            for batch in _batches_by_subject(window):
                proposals = list(batch.values())
                answers = _answers(actor, proposals, origin, dry_run)
                if dry_run:
                    answers = map(rehearsal.corrected, proposals, answers, strict=True)
                for at, answer in zip(batch, answers, strict=True):
                    refusals[at] = _count(tally, window[at][0], answer)
                on_progress(len(batch))
            for refusal in filter(None, refusals):
                tally.refused += 1
                tally.malformed += refusal.malformed
                on_refusal(refusal)
            window.clear()  # or two would be in memory while the next is read
    if not dry_run:
        counts = {name: getattr(tally, name) for name in ("saved", "held", "duplicate", "refused")}
        counts["skipped"] = tally.skipped.total()
        with tenant_scope(actor.tenant_id):
            record(actor, "import.finished", actor.subject_id, format=plan.format.code, **counts)
    return tally


def _entries(plan: Plan, categories: CategoryNames, tally: Tally) -> Iterator[tuple[str, Proposal | Refusal]]:
    for row in plan.format.rows():
        if row.skipped:
            tally.skipped[row.skipped] += 1
            continue
        entry: Proposal | Refusal
        try:
            if "category" in row.fields:
                row.fields["category"] = categories.slug_of(str(row.fields["category"]))
            entry = Refusal(row.place, row.fault, True) if row.fault else proposal_of(row, plan.reading)
        except Invalid as problem:
            entry = Refusal(row.place, problem.detail, malformed=True)
        except Expired:
            entry = Refusal(row.place, _("It has already expired."))
        yield row.place, entry


def _batches_by_subject(window: list[tuple[str, Proposal | Refusal]]) -> Iterator[dict[int, Proposal]]:
    """Proposals by their place in the window. A subject's rows keep their order, and share a transaction."""
    proposals = [(at, entry) for at, (_place, entry) in enumerate(window) if isinstance(entry, Proposal)]
    proposals.sort(key=lambda pair: pair[1].subject or "")
    for start in range(0, len(proposals), MAX_BATCH):
        yield dict(proposals[start : start + MAX_BATCH])


def _answers(actor: Actor, proposals: list[Proposal], origin: Origin, dry_run: bool) -> Iterator[Answer]:
    """The gate repeats "held" for what is already waiting. Here that counts as a duplicate."""
    started, seen = timezone.now(), set[UUID]()
    for answer in propose_all(actor, proposals, origin, dry_run=dry_run):
        if memory := answer.memory:
            if memory.created_at < started or memory.id in seen:
                answer.outcome = Outcome.DUPLICATE
            seen.add(memory.id)
        yield answer


def _count(tally: Tally, place: str, answer: Answer) -> Refusal | None:
    if answer.problem:
        return Refusal(place, answer.problem.detail, malformed=True)
    if answer.outcome is Outcome.REJECTED:
        return Refusal(place, explain_all(answer.reasons))
    if answer.outcome is Outcome.SAVED:
        tally.saved += 1
    elif answer.outcome is Outcome.DUPLICATE:
        tally.duplicate += 1
    else:
        tally.held += 1
    tally.replaced += len(answer.superseded)
    return None
