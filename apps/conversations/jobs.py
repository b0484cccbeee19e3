"""Runs extraction after the response. django-q only wakes a worker: attempts and results are kept here."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from django import db
from django.db.models import F
from django.utils import timezone
from django_q.tasks import async_task

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import keyed_digest
from apps.conversations.batches import TurnBatch
from apps.conversations.learning import learn
from apps.conversations.models import Job, JobStatus
from apps.conversations.portions import BY_LLM
from apps.core import llm
from apps.core.errors import NotFound, Unavailable
from apps.core.scope import system_scope, tenant_scope
from apps.gate.proposals import Answer
from apps.records.models import Turn

MAX_ATTEMPTS = 3
LEASE = timedelta(seconds=30)
SECONDS_BETWEEN_RENEWALS = 10.0
FIRST_RETRY = timedelta(seconds=30)
RESUMED_AT_A_TIME = 200
SECONDS_FOR_A_TASK = 240

log = logging.getLogger(__name__)


def create_job(
    actor: Actor, subject: Subject, batch: TurnBatch, turns: Sequence[Turn], *, takes_a_note: bool
) -> Job | None:
    """It also takes over the turns that a failed job left unread. The caller holds the subject's lock."""
    if not batch.extract:
        return None
    thread = keyed_digest(actor.tenant, bytes(subject.digest), "conversation", batch.conversation)
    failed = Job.objects.filter(subject=subject, status=JobStatus.FAILED, thread=thread).exclude(turn_ids=[])
    left = [turn_id for job in failed.order_by("id") for turn_id in job.turn_ids]
    if left:
        failed.update(turn_ids=[])
    turn_ids = [*left, *(turn.id for turn in turns)]
    return Job.objects.create(
        tenant=actor.tenant,
        subject=subject,
        thread=thread,
        turn_ids=turn_ids,
        takes_a_note=takes_a_note and not left,
        status=JobStatus.PENDING if turn_ids else JobStatus.DONE,
        sender_kind=actor.kind,
        sender_id=actor.id,
        sender_person=actor.person,
        api_key_id=actor.api_key_id,
    )


def enqueue(job: Job) -> None:
    """The queue is a table, so the task commits with the job."""
    if job.status == JobStatus.PENDING:
        async_task("apps.conversations.jobs.run_job", str(job.id))


def run_now(job: Job) -> list[Answer]:
    if job.status != JobStatus.PENDING or not _lease(job):
        return []
    answers = _attempt(job)
    if job.error:
        raise Unavailable(
            "The turns are stored, but extraction failed. It will be tried again.", code=job.error
        )
    return answers


def run_job(job_id: str) -> None:
    """Runs what is due of the job's conversation, the oldest first. Running it twice does no harm."""
    with system_scope():
        woken = Job.objects.filter(id=job_id).first()
    if woken is None:
        return None
    started = timezone.now()
    waiting = Job.objects.filter(subject_id=woken.subject_id, thread=woken.thread, status=JobStatus.PENDING)
    while True:
        with tenant_scope(woken.tenant_id):
            job = waiting.select_related("tenant").order_by("id").first()
        if job and (timezone.now() - started).total_seconds() > SECONDS_FOR_A_TASK:
            return enqueue(job)
        # Whoever holds the oldest job goes on to the later ones.
        if job is None or not _lease(job):
            return None
        _attempt(job)


def resume_jobs() -> None:
    """Every minute: wakes a worker for each conversation whose job stalled or is due for a retry."""
    now = timezone.now()
    with system_scope():
        oldest = Job.objects.filter(status=JobStatus.PENDING).order_by("thread", "id").distinct("thread")
        due = Job.objects.filter(id__in=oldest.values("id"), run_after__lte=now).order_by("run_after")
        for job in due[:RESUMED_AT_A_TIME]:
            enqueue(job)


def _lease(job: Job) -> bool:
    now = timezone.now()
    free = Job.objects.filter(id=job.id, status=JobStatus.PENDING, attempts=job.attempts, run_after__lte=now)
    with tenant_scope(job.tenant_id):
        taken = free.update(attempts=F("attempts") + 1, run_after=now + LEASE)
    job.attempts += taken
    return bool(taken)


@contextmanager
def _keeping_lease(job: Job) -> Iterator[None]:
    """The lease lasts as long as this process works on the job, and ends soon after it dies."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(SECONDS_BETWEEN_RENEWALS):
            with suppress(db.Error), closing(db.connection):
                _update(job, run_after=timezone.now() + LEASE)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        finished.set()
        renewer.join()


def _attempt(job: Job) -> list[Answer]:
    """An attempt past the limit follows a worker that died."""
    answers: list[Answer] = []
    with _keeping_lease(job):
        job.error = _try(job, answers, by_llm=llm.configured()) if job.attempts <= MAX_ATTEMPTS else "stalled"
        exhausted = job.attempts >= MAX_ATTEMPTS
        if job.error and exhausted and llm.configured() and job.attempts <= MAX_ATTEMPTS + 1:
            _try(job, answers, by_llm=False)  # the job has failed, but what the rules can find is not lost
    status = JobStatus.DONE if not job.error else JobStatus.FAILED if exhausted else JobStatus.PENDING
    wait = FIRST_RETRY * 4 ** (job.attempts - 1) if status == JobStatus.PENDING else timedelta()
    _update(job, status=status, error=job.error, run_after=timezone.now() + wait)
    return answers


def _update(job: Job, **values: object) -> None:
    with tenant_scope(job.tenant_id):
        Job.objects.filter(id=job.id).update(**values)


def _try(job: Job, answers: list[Answer], *, by_llm: bool) -> str:
    """Gives the code of what went wrong, if anything did."""
    try:
        for portion in learn(_sender(job), job, by_llm=by_llm):
            answers += portion
            if len(job.turn_ids) > BY_LLM[0] and by_llm == llm.configured():
                # A long job that gets on is neither stalled nor failing.
                job.attempts = 1
                _update(job, attempts=1)
    except NotFound:
        pass  # the subject has been erased
    except Unavailable as problem:
        log.warning("Extraction job %s: %s", job.id, problem.detail)
        return "model_unavailable"
    except Exception as error:
        # Raised on, its text would be stored by django-q.
        log.error("Extraction job %s failed with %s", job.id, type(error).__name__, exc_info=True)
        return "internal_error"
    return ""


def _sender(job: Job) -> Actor:
    kind, rights = ActorKind(job.sender_kind), frozenset({Can.WRITE})
    return Actor(job.tenant, kind, job.sender_id, rights, job.subject_id, job.api_key_id, job.sender_person)
