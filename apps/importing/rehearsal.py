"""A dry run stores nothing, so the gate cannot see earlier batches. This stands in for them."""

import sqlite3

from apps.core.text import normalised
from apps.gate.proposals import Answer, Outcome, Proposal


class Rehearsal:
    """Keeps salted hashes, no text, in a nameless SQLite file: memory stays flat for any length."""

    def __init__(self) -> None:
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE seen (hash INTEGER PRIMARY KEY, observed REAL)")

    def close(self) -> None:
        self._seen.close()

    def corrected(self, proposal: Proposal, answer: Answer) -> Answer:
        if (memory := answer.memory) is None or answer.outcome is Outcome.DUPLICATE:
            return answer
        slot, observed = (proposal.subject, memory.key, memory.scope), memory.observed_at.timestamp()
        wording, holder = hash((*slot, normalised(memory.content))), hash((*slot, memory.confirmed))
        if self._observed(wording) is not None:
            return Answer(Outcome.DUPLICATE, memory)
        if memory.key and observed < (self._observed(holder) or observed):
            return Answer(Outcome.REJECTED, reasons=["outdated"])
        for each in (wording, holder) if memory.key and answer.outcome is Outcome.SAVED else (wording,):
            self._seen.execute("REPLACE INTO seen VALUES (?, ?)", (each, observed))
        return answer

    def _observed(self, digest: int) -> float | None:
        found = self._seen.execute("SELECT observed FROM seen WHERE hash = ?", (digest,)).fetchone()
        return found[0] if found else None
