"""Keeps the gate's answers to a job as ids and codes, and makes answers of them again."""

from typing import Any
from uuid import UUID

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.subjects import Who, reading_subject
from apps.conversations.models import Job
from apps.core.errors import NotFound
from apps.gate.disclosure import memory_for
from apps.gate.proposals import Answer, Outcome
from apps.records.access import memories_of, usable_memories_of


def as_codes(answer: Answer) -> dict[str, Any]:
    return {
        "outcome": answer.outcome.value,
        "memory": str(answer.memory.id) if answer.memory else None,
        "reasons": answer.reasons,
        "superseded": list(map(str, answer.superseded)),
        "conflicts": list(map(str, answer.conflicts)),
    }


def read_job(actor: Actor, who: Who, job_id: UUID) -> tuple[Job, list[Answer]]:
    """Each answer has its memory as it is now: none if it is gone, or is not for this caller to see."""
    if Can.WRITE not in actor.rights:
        actor.require(Can.READ)
    sees_all = Can.READ in actor.rights and actor.kind is not ActorKind.SUBJECT_TOKEN
    with reading_subject(actor, who) as subject:
        job = Job.objects.filter(subject=subject, id=job_id).first() if subject else None
        if subject is None or job is None or not (sees_all or job.sender_id == actor.id):
            raise NotFound("There is no such job.")
        visible = memories_of(subject) if sees_all else usable_memories_of(subject)
        named = visible.filter(id__in=[result["memory"] for result in job.results if result["memory"]])
        memories = {str(memory.id): memory_for(actor, memory) for memory in named}
    return job, [
        Answer(
            Outcome(result["outcome"]),
            memories.get(result["memory"]),
            result["reasons"],
            list(map(UUID, result["superseded"])),
            list(map(UUID, result["conflicts"])),
        )
        for result in job.results
    ]
