"""What a subject has asked us not to learn."""

from collections.abc import Collection, Sequence
from functools import cached_property

from apps.accounts.models import Subject
from apps.core.embedding import Vectors, embed
from apps.core.terms import search_terms
from apps.core.text import normalised
from apps.records.models import Memory
from apps.records.tombstones import buried

TOPIC_SIMILARITY = 0.45


class Wishes:
    def __init__(self, subject: Subject, drafts: Sequence[Memory]) -> None:
        self._subject = subject
        self.buried = buried(subject, [bytes(draft.gist) for draft in drafts])

    def objection(self, draft: Memory, topics: Collection[str], standing: int) -> str | None:
        """The reason code, if the draft goes against a wish. `topics` were declared or found."""
        if not self._subject.memory_enabled:
            return "memory_off"
        if any(topic in topics for topic in self._subject.paused_categories):
            return "topic_off"
        if standing <= self.buried.get(bytes(draft.gist), 0):
            return "deleted_before"
        if self._subject.blocked_topics and self._is_blocked(draft, topics):
            return "blocked_topic"
        return None

    def _is_blocked(self, draft: Memory, topics: Collection[str]) -> bool:
        words = set(search_terms(f"{draft.key} {draft.content}"))
        for blocked in self._subject.blocked_topics:
            blocked_words = set(search_terms(blocked))
            if (blocked_words and blocked_words <= words) or normalised(blocked).removeprefix(
                "my "
            ) in topics:
                return True
        return bool((self._blocked_vectors @ draft.vector).max() >= TOPIC_SIMILARITY)

    @cached_property
    def _blocked_vectors(self) -> Vectors:
        return embed(self._subject.blocked_topics)
