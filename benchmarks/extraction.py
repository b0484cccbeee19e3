"""Precision and recall of extraction with no LLM, on held-out chats.

Run with `python -m benchmarks.extraction`. It prints totals only, so that the cases stay unseen. An extracted
fact is right if it has all the words of an expected one. It measures what is proposed: neither masking nor
the gate takes part.
"""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import django

CASES = Path(__file__).parent / "cases" / "extraction.jsonl"
UNDATED = "2026-01-15T12:00:00"


def measure() -> dict[str, Any]:
    right = extracted = found = expected = 0
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
        facts = _extracted(case["turns"])
        matches = [[all(word in fact for word in words) for words in case["facts"]] for fact in facts]
        right += sum(map(any, matches))
        found += sum(map(any, zip(*matches, strict=True)))
        extracted += len(facts)
        expected += len(case["facts"])
    return {"precision": _share(right, extracted), "recall": _share(found, expected)}


def _extracted(turns: list[dict[str, str]]) -> list[str]:
    # These need Django's models, and so cannot be imported before it is set up.
    from apps.conversations.extraction.frames import frame_after
    from apps.conversations.said import read_turns
    from apps.records.models import Turn

    rows, frame = [], ""
    for turn in turns:
        frame = frame_after(frame, turn["role"], turn["content"])
        at = datetime.fromisoformat(turn.get("at", UNDATED))
        at = at if at.tzinfo else at.replace(tzinfo=UTC)
        rows.append(Turn(role=turn["role"], content=turn["content"], frame=frame, observed_at=at))
    return [fact.content.lower() for said in read_turns(rows) for fact in said.facts]


def _share(count: int, total: int) -> dict[str, float]:
    return {"count": count, "of": total, "percent": round(100 * count / max(total, 1), 1)}


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_console.settings")
    django.setup()
    print(json.dumps(measure(), indent=2))
