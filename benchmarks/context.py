"""What a turn costs as a conversation grows, and recall among 100,000 passages of documents."""

import argparse
import time
from pathlib import Path
from statistics import mean

from apps.core.tokens import count_tokens
from benchmarks import public_data
from benchmarks.charts import draw_lines
from benchmarks.json_client import JsonClient
from benchmarks.systems import copy_rows, timed
from benchmarks.tables import p50_and_p95, print_table
from tests.support.server import Server, running_server

TURNS = 2_000
STEP = 50
SAMPLES = 20  # the last turns of each step are asked one by one
WINDOW = 8_000
FRAMING = 4
PASSAGES = 100_000


def conversation(server: Server, data: Path, charts: Path | None) -> None:
    """LoCoMo's conversations end to end, as one chat. Each call sends the whole history."""
    api = JsonClient(server.port, "/api/v1", server.create_key("context"))
    said = [record["text"] for story in public_data.locomo_turns(data) for record in story.records][:TURNS]
    messages = [
        {"role": ("assistant", "user")[place % 2], "content": text} for place, text in enumerate(said)
    ]
    thread = {"subject": "ada", "conversation": "long"}
    ours, whole, times = {}, {}, {}
    for end in range(STEP, TURNS + 1, STEP):
        turns = [{"id": str(place), **messages[place]} for place in range(end - STEP, end)]
        job = api("POST", "/turns", thread | {"turns": turns})["job"]
        while api("GET", f"/jobs/{job}?subject=ada")["status"] == "pending":
            time.sleep(0.1)
        lengths = range(end - 2 * SAMPLES + 2, end + 1, 2)
        calls = [
            timed(api, "POST", "/context", thread | {"messages": messages[:each], "window": WINDOW})
            for each in lengths
        ]
        ours[end], times[end] = mean(answer["tokens"] for answer, _ in calls), [taken for _, taken in calls]
        whole[end] = sum(count_tokens(text) + FRAMING for text in said[:end])
    rows = [
        [f"{end:,}", f"{ours[end]:,.0f}", f"{whole[end]:,}", p50_and_p95(times[end])]
        for end in (200, 1_000, TURNS)
    ]
    head = ["Turn", "Tokens with /context", "Tokens with the whole history", "/context, p50 / p95 ms"]
    print_table(f"A turn's cost, in a window of {WINDOW:,} tokens", head, rows)
    if charts:
        lines = {"With /context": list(ours.values()), "Resending the whole history": list(whole.values())}
        draw_lines(charts / "context.svg", list(ours), lines, "Turn", "Tokens in the prompt")


def documents(server: Server, data: Path) -> None:
    """Nearly all passages are for another group, and are the very texts that the queries come from."""
    api = JsonClient(server.port, "/api/v1", server.create_key("documents", "read,admin"))
    story = next(public_data.locomo_facts(data))
    facts = [record["text"] for record in story.records]
    closed = api("PUT", "/documents/closed", {"content": " ".join(facts), "groups": ["finance"]})
    holder = api("PUT", "/documents/closed-too", {"content": facts[0], "groups": ["finance"]})
    with server.superuser() as database:
        copies = [holder["id"]] * (PASSAGES // closed["chunks"])
        copy_rows(
            database,
            "documents_chunk",
            "document_id",
            closed["id"],
            copies,
            id="uuidv7()",
            document_id="copy::uuid",
        )
    wanted = facts[:: len(facts) // 20]
    for number, fact in enumerate(wanted):
        api("PUT", f"/documents/open-{number}", {"content": fact})
    calls = [
        timed(api, "POST", "/recall", {"subject": "ada", "query": f"{fact} Is that so?"}) for fact in wanted
    ]
    found = sum(
        answer["items"][0]["content"] == fact for (answer, _), fact in zip(calls, wanted, strict=True)
    )
    leaked = sum(item["source"]["id"].startswith("closed") for answer, _ in calls for item in answer["items"])
    row = [
        f"{found} of {len(wanted)}",
        leaked,
        f"{calls[0][1]:,.0f}",
        p50_and_p95([taken for _, taken in calls[1:]]),
    ]
    head = ["Permitted passage first", "Forbidden ones returned", "First recall, ms", "Later, p50 / p95 ms"]
    print_table(f"Recall among {PASSAGES:,} passages", head, [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--charts", type=Path)
    options = parser.parse_args()
    with running_server() as server:
        conversation(server, options.data, options.charts)
        documents(server, options.data)


if __name__ == "__main__":
    main()
