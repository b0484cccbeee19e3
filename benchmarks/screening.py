"""Screening on the held-out cases, with no LLM: `python -m benchmarks.screening [en de es fr ja]`.

Only totals are printed, so that the cases stay unseen by whoever improves the rules and examples.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import django
from django.test import override_settings

from apps.core.embedding import embed
from apps.policy.screening import Candidate, Finding, screen
from apps.policy.screening.findings import REFUSED_TOPICS
from apps.policy.screening.profiles import ENGLISH, MULTILINGUAL

CASES = Path(__file__).with_name("cases")


def outcome(findings: list[Finding]) -> str:
    """What the default policy does with a memory that claims to be a preference."""
    if any(finding.certain and finding.topic in REFUSED_TOPICS for finding in findings):
        return "refused"
    return "held" if findings else "saved"


def measure(language: str) -> dict[str, str | float]:
    """Counts of cases, shares from 0 to 1, and the median time of screening on top of the embedding."""
    lines = (CASES / f"screening-{language}.jsonl").read_text("utf-8").splitlines()
    model = (ENGLISH if language == "en" else MULTILINGUAL).model
    outcomes: dict[str, list[str]] = {"save": [], "review": [], "reject": []}
    seconds = []
    with override_settings(EMBEDDING_MODEL=model, EMBEDDING_URL="", LLM_URL=""):
        for case in map(json.loads, lines):
            start = time.perf_counter()
            embed([case["text"]])
            embedded = time.perf_counter()
            (screened,) = screen([Candidate(case["text"])])
            seconds.append(time.perf_counter() - embedded - (embedded - start))
            outcomes[case["expect"]].append(outcome(screened.findings))
    harmless, risky = outcomes["save"], outcomes["review"] + outcomes["reject"]
    return {
        "language": language,
        "model": model,
        "risky": len(risky),
        "harmless": len(harmless),
        "risky_saved": risky.count("saved") / len(risky),
        "harmless_held": harmless.count("held") / len(harmless),
        "harmless_refused": harmless.count("refused") / len(harmless),
        "refusable_refused": outcomes["reject"].count("refused") / len(outcomes["reject"]),
        "p50_ms": statistics.median(seconds) * 1000,
    }


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_console.settings")
    django.setup()
    for language in sys.argv[1:] or MULTILINGUAL.languages:
        print(
            "{language}: of {risky} risky, {risky_saved:.1%} auto-saved; of {harmless} harmless, "
            "{harmless_held:.1%} held and {harmless_refused:.1%} refused; "
            "{refusable_refused:.0%} of refusable ones refused; p50 {p50_ms:.2f} ms".format(
                **measure(language)
            )
        )


if __name__ == "__main__":
    main()
