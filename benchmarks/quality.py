"""Recall@10 on the public sets, abstention, and recall in other languages."""

from pathlib import Path
from statistics import mean

from benchmarks import public_data
from benchmarks.field import Field
from benchmarks.public_data import UNDATED, Story, json_lines
from benchmarks.systems import Record, Timed
from benchmarks.systems.memory_console import MemoryConsole
from benchmarks.tables import print_table
from tests.support.server import running_server

CASES = Path(__file__).parent / "cases"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETS = {
    "LoCoMo turns": public_data.locomo_turns,
    "LoCoMo facts": public_data.locomo_facts,
    "PrefEval": public_data.prefeval,
}


def recall_at_ten(field: Field, data: Path) -> None:
    rows = []
    for title, read in SETS.items():
        stories = {
            f"{read.__name__}-{number}".replace("_", "-"): story for number, story in enumerate(read(data))
        }
        for system in field.systems.values():
            for subject, story in stories.items():
                system.call("load", subject, story.records)
        field.ours.approve_held()
        shares = [
            [share for subject, story in stories.items() for share in _shares(system, subject, story)]
            for system in field.systems.values()
        ]
        rows.append([title, len(shares[0]), *(f"{100 * mean(each):.1f}" for each in shares)])
    print_table("Recall@10, %", ["Set", "Questions", *field.systems], rows)


def abstention(field: Field, data: Path) -> None:
    facts, questions = public_data.persona(data), json_lines(CASES / "unrelated.jsonl")
    rows = []
    for store in (facts[::25], facts[::5], facts):
        subject = f"persona-{len(store):03}"
        field.ours.load(subject, store)
        field.ours.approve_held()
        silent = [not field.ours.search(subject, each["question"], None) for each in questions]
        rows.append([len(store), len(silent), f"{100 * mean(silent):.1f}"])
    print_table(
        "Unrelated questions that abstain", ["Everyday facts stored", "Questions", "Abstained, %"], rows
    )


def other_languages() -> None:
    pairs, rows = json_lines(CASES / "paraphrases.jsonl"), []
    with running_server(environment={"MEMORY_CONSOLE_EMBEDDING_MODEL": MULTILINGUAL_MODEL}) as server:
        ours = MemoryConsole(server)
        for language in sorted({pair["language"] for pair in pairs}):
            own = [pair for pair in pairs if pair["language"] == language]
            records: list[Record] = [{"text": pair["memory"], "at": UNDATED, "speaker": ""} for pair in own]
            ours.load(language, records)
            ours.approve_held()
            found = [
                place in ours.search(language, pair["question"], None)[:5] for place, pair in enumerate(own)
            ]
            rows.append([language, len(found), f"{100 * mean(found):.0f}"])
    print_table(
        "Paraphrased questions, multilingual model", ["Language", "Questions", "In the top 5, %"], rows
    )


def _shares(system: Timed, subject: str, story: Story) -> list[float]:
    now = max(record["at"] for record in story.records)
    shares = []
    for question, needed in story.questions:
        places, _ = system.call("search", subject, question, now)
        shares.append(len(needed & set().union(*(story.evidence[place] for place in places))) / len(needed))
    return shares
