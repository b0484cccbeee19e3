from collections.abc import Iterable, Sequence

import numpy as np


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, for the docs to quote."""
    lines = [head, ["---"] + ["---:"] * (len(head) - 1), *rows]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def p50(times: Sequence[float]) -> float:
    return float(np.median(times))


def p50_and_p95(times: Sequence[float]) -> str:
    return f"{p50(times):.1f} / {np.percentile(times, 95):.1f}"
