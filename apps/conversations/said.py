"""A turn as extraction and summaries read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.conversations.batches import Role
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.frames import own_words
from apps.conversations.extraction.grounding import Quote
from apps.conversations.extraction.rules import facts_in
from apps.core.sentences import Span
from apps.records.models import Frame, Turn
from apps.records.passages import all_phrases, overlap


@dataclass(frozen=True, eq=False, repr=False)
class Said:
    turn: Turn
    words: str  # as long as the turn's content, with all that is not meant sincerely blanked
    before: Said | None

    @property
    def by_user(self) -> bool:
        return self.turn.role == Role.USER

    @cached_property
    def phrases(self) -> list[Span]:
        return all_phrases(self.words)

    @property
    def facts(self) -> list[Fact]:
        """Those that the rules find."""
        asked = self.before.words if self.before and self.before.turn.role == Role.ASSISTANT else ""
        return facts_in(self.words, self.turn.observed_at, asked) if self.by_user else []


@dataclass(frozen=True, repr=False)
class Passage:
    said: Said
    span: Span

    @property
    def words(self) -> str:
        return self.said.words[slice(*self.span)]

    @cached_property
    def quote(self) -> Quote:
        """Widened to whole phrases, or a quote could leave out the "not" before it."""
        text = self.said.words
        touched = [self.span, *(span for span in self.said.phrases if overlap(span, self.span))]
        return Quote(text[min(touched)[0] : max(end for _, end in touched)], self.said.turn.observed_at)


def read_turns(turns: Sequence[Turn]) -> Iterator[Said]:
    """The turns follow one another in a conversation."""
    before = None
    for turn in turns:
        if turn.role == Role.USER:
            words = own_words(turn.content, before.turn.frame if before else Frame.SINCERE, turn.frame)
        else:
            words = "" if turn.role == Role.SYSTEM or turn.frame else turn.content
        before = Said(turn, words, before)
        yield before
