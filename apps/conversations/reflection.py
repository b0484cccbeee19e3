"""Proposes higher-level memories from several related ones, marked as inferred and citing them."""

import logging
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from pydantic import BaseModel

from apps.accounts.actors import Actor, as_system
from apps.accounts.models import Subject
from apps.accounts.subjects import changing_subject, keyed_digest, reading_subject
from apps.conversations.extraction.grounding import Quote, invented_detail
from apps.conversations.models import Reflected
from apps.core import llm, sql
from apps.core.errors import NotFound, Unavailable
from apps.core.scope import system_scope
from apps.core.text import is_storable, visible
from apps.gate.proposals import Answer, Origin, Outcome, Proposal, Source
from apps.gate.screened import screen_proposals
from apps.gate.writes import submit
from apps.policy.models import Action
from apps.policy.verdicts import Policy
from apps.records.access import usable_memories_of
from apps.records.citations import REFLECTION, citing_memory
from apps.records.models import Citation, Layer, Memory, SourceKind, Standing
from apps.records.quotes import grouped, telling, terms_of
from apps.records.search_data import model_number
from apps.records.tombstones import buried, bury

FEWEST, MOST = 3, 8  # memories that a reflection cites
RELATED = 0.4  # the mean cosine between them
LATEST_CONSIDERED = 300
NEW_IN_A_RUN = 3
SECONDS_FOR_A_RUN = 240
SUBJECTS_IN_A_RUN = 5_000
INSTRUCTIONS = """\
These facts are about one person. If together they plainly show one broader habit, taste or goal, state \
it as one short sentence in the third person, in the language of the facts. Add no name, number or date, \
and guess nothing about health, money, beliefs or relationships. If they show nothing broader, `insight` \
is null."""

_WORD = re.compile(r"[^\W\d_]{3,}")
# Words that many facts share without being about the same thing.
_NO_THEME = terms_of(
    """month week weekend morning evening night daily weekly often sometimes since ago started trying
    learning three four five first last next small large best most much many more less only over when
    after before without"""
)

log = logging.getLogger(__name__)


class Insight(BaseModel):
    insight: str | None


class Theme(NamedTuple):
    word: str
    memories: list[Memory]


def reflect_on_changes() -> None:
    """On a schedule, for the subjects whose records changed. Those not reached wait for the next run."""
    started = time.monotonic()
    mark = Subquery(Reflected.objects.filter(subject=OuterRef("id")).values("revision"))
    with system_scope():
        changed = Subject.objects.filter(memory_enabled=True, revision__gt=Coalesce(mark, 0))
        subjects = list(changed.select_related("tenant").order_by("?")[:SUBJECTS_IN_A_RUN])
    for subject in subjects:
        if time.monotonic() - started > SECONDS_FOR_A_RUN:
            return
        try:
            reflect(as_system(subject.tenant), subject)
        except NotFound:
            continue  # erased meanwhile
        except Unavailable as problem:
            log.warning("Reflection stops until its next run. %s", problem.detail)
            return


def reflect(actor: Actor, subject: Subject) -> list[Answer]:
    with reading_subject(actor, subject.id):
        policy = Policy(actor.tenant)
        facts = _unreflected(subject, policy)
    answers: list[Answer] = []
    for theme in _themes(facts):
        if len(answers) == NEW_IN_A_RUN:
            return answers  # unmarked, so that the next run goes on
        if answer := _propose(actor, subject, theme, policy):
            answers.append(answer)
    with changing_subject(actor, subject.id):
        Reflected.objects.update_or_create(
            tenant_id=subject.tenant_id, subject=subject, defaults={"revision": subject.revision}
        )
    return answers


def _unreflected(subject: Subject, policy: Policy) -> list[Memory]:
    """Only what the policy saves unasked: nothing is inferred from sensitive facts."""
    plain = [slug for slug, rule in policy.rules.items() if rule.action == Action.SAVE]
    cited = Citation.objects.filter(subject=subject, cited__isnull=False).values("cited")
    facts = usable_memories_of(subject).filter(layer=Layer.MEMORIES, category__in=plain, reasons=[])
    facts = facts.exclude(id__in=cited).exclude(source_kind=SourceKind.ASSISTANT, source_id=REFLECTION)
    return list(facts.filter(embedded_by=model_number()).defer(None).order_by("-id")[:LATEST_CONSIDERED])


def _themes(facts: Sequence[Memory]) -> Iterator[Theme]:
    """Facts of one scope that share a word, and are close enough in meaning for it to be the same word."""
    for own in grouped(facts, "scope").values():
        sharing: dict[str, list[Memory]] = defaultdict(list)
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for fact in own:
            topical = telling(terms_of(fact.content)) - _NO_THEME
            words = {term: word for word in _WORD.findall(fact.content) for term in terms_of(word) & topical}
            for term, word in words.items():
                sharing[term].append(fact)
                spellings[term][word] += 1
        used: set[Memory] = set()
        for term in sorted(sharing, key=lambda term: (-len(sharing[term]), term)):
            members = [fact for fact in sharing[term] if fact not in used][:MOST]
            if len(members) >= FEWEST and _closeness(members) >= RELATED:
                used.update(members)
                yield Theme(spellings[term].most_common(1)[0][0], members)


def _closeness(memories: Sequence[Memory]) -> float:
    vectors = np.stack([memory.vector for memory in memories])
    return float((vectors @ vectors.T)[np.triu_indices(len(memories), 1)].mean())


def _propose(actor: Actor, subject: Subject, theme: Theme, policy: Policy) -> Answer | None:
    cited = theme.memories
    # An LLM words it differently each time, which would get round a deletion: so it is asked once.
    asked = keyed_digest(actor.tenant, REFLECTION, *sorted(bytes(memory.gist) for memory in cited))
    with reading_subject(actor, subject.id):
        if buried(subject, [asked]):
            return None
    content = _insight(cited) if llm.configured() else f"A recurring topic: {theme.word}"
    proposal = Proposal.model_construct(
        content=content,
        category=min(
            {each.category for each in cited}, key=lambda slug: (policy.rules[slug].lifetime_days, slug)
        ),
        scope=cited[0].scope or None,
        confirmed=False,
        confidence=0.6,
        importance=0.3,
        expires_at=min(memory.expires_at for memory in cited),
        source=Source(kind=SourceKind.ASSISTANT, id=REFLECTION),
    )
    entries = screen_proposals([proposal] if content else [])
    with changing_subject(actor, subject.id) as locked:
        standing = usable_memories_of(locked).filter(id__in=[memory.id for memory in cited])
        if {(each.content, each.scope) for each in standing} != {
            (each.content, each.scope) for each in cited
        }:
            return None
        if llm.configured():
            bury(locked, [asked], Standing.INFERRED)
        if not entries:
            return None
        with transaction.atomic():
            (answer,) = submit(actor, locked, entries, Origin.DERIVED)
            # A guess neither displaces nor questions anything, and a refusal is not logged at every run.
            if (
                answer.memory is None
                or answer.outcome is Outcome.DUPLICATE
                or answer.superseded
                or answer.conflicts
            ):
                transaction.set_rollback(True)
                return None
            sql.insert(citing_memory(answer.memory, memory) for memory in cited)
    return answer


def _insight(cited: Sequence[Memory]) -> str:
    insight = llm.ask_json(INSTRUCTIONS, [memory.content for memory in cited], Insight).insight or ""
    if not is_storable(insight) or len(insight) > 300:
        return ""
    quotes = [Quote(memory.content, memory.observed_at) for memory in cited]
    on_topic = telling(terms_of(insight)) & terms_of(" ".join(quote.words for quote in quotes))
    return visible(insight) if on_topic and not invented_detail(insight, quotes) else ""
