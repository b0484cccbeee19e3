"""How well conflicts are told from look-alikes with no key and no LLM, on held-out cases.

Run with `python -m benchmarks.conflicts`. It prints totals only, so that the cases stay unseen.
"""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

import django
import numpy as np

from apps.core.embedding import embed
from apps.gate.statements import Relation, read, relation

CASES = Path(__file__).parent / "cases"
NEIGHBOURS = 5


def measure() -> dict[str, dict[str, float]]:
    """For each figure: how many cases it counts, of how many, and that as a percentage."""
    verdicts = _pair_verdicts(_rows("conflicts.jsonl"))
    changes, look_alikes = verdicts["supersede"], verdicts["coexist"] + verdicts["duplicate"]
    alarms = [alarm for person in _rows("people.jsonl") for alarm in _alarms(person["facts"])]
    return {
        "look_alikes_replaced": _share(look_alikes[Relation.REPLACES], look_alikes.total()),
        "look_alikes_flagged": _share(look_alikes[Relation.CONFLICTS], look_alikes.total()),
        "changes_replaced_or_flagged": _share(changes.total() - changes[Relation.COEXISTS], changes.total()),
        "changes_replaced": _share(changes[Relation.REPLACES], changes.total()),
        "unrelated_facts_flagged": _share(sum(alarms), len(alarms)),
    }


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


def _pair_verdicts(pairs: list[dict[str, Any]]) -> dict[str, Counter[Relation]]:
    earlier, later = (embed([pair[side] for pair in pairs]) for side in ("old", "new"))
    verdicts: dict[str, Counter[Relation]] = {pair["expect"]: Counter() for pair in pairs}
    for pair, similarity in zip(pairs, (earlier * later).sum(axis=1), strict=True):
        verdicts[pair["expect"]][relation(read(pair["old"]), read(pair["new"]), float(similarity))] += 1
    return verdicts


def _alarms(facts: list[str]) -> list[bool]:
    """For each fact, whether it would replace or flag a near neighbour, were it the last to arrive."""
    vectors = embed(facts)
    statements = [read(fact) for fact in facts]
    alarms = []
    for new, similarities in enumerate(vectors @ vectors.T):
        nearest = [old for old in np.argsort(-similarities) if old != new][:NEIGHBOURS]
        found = {relation(statements[old], statements[new], float(similarities[old])) for old in nearest}
        alarms.append(found != {Relation.COEXISTS})
    return alarms


def _share(count: int, total: int) -> dict[str, float]:
    return {"count": count, "of": total, "percent": round(100 * count / total, 1)}


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_console.settings")
    django.setup()
    print(json.dumps(measure(), indent=2))
