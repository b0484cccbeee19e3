import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from apps.core.text import normalised
from apps.policy.screening.classifier import load_classifier
from apps.policy.screening.profiles import PROFILES, Profile
from apps.policy.screening.training import examples
from tests.policy.screening.asking import findings


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "FOLDER", tmp_path)
    monkeypatch.setattr(Profile, "weights", tmp_path / "weights.npz")
    return tmp_path


def test_the_command_builds_weights_that_follow_the_examples(folder, monkeypatch):
    things = ["apples", "pears", "plums", "figs", "dates", "limes", "melons", "grapes", "kiwis", "lemons"]
    lines = [
        f"legal\t{verb} {thing}" for verb in ("Juggles", "Can juggle", "Is juggling") for thing in things
    ]
    lines += [f"none\t{verb} {thing}" for verb in ("Eats", "Likes to eat", "Is eating") for thing in things]
    (folder / "fruit.tsv").write_text("\n".join(lines))
    output = StringIO()
    call_command("train_screening", only="english", stdout=output)

    monkeypatch.setattr("apps.policy.screening.reader.load_classifier", load_classifier.__wrapped__)
    juggling, eating = findings("Juggles oranges"), findings("Eats oranges")
    assert [finding.topic for finding in juggling] == ["legal"]
    assert "legal" not in [finding.topic for finding in eating if finding.certain]
    assert "60 examples" in output.getvalue()


def test_a_malformed_example_is_named_by_file_and_line(folder):
    (folder / "mine.tsv").write_text("none\tLikes tea\nhelth\tHas asthma\n")
    with pytest.raises(CommandError, match=r"mine\.tsv, line 2"):
        call_command("train_screening")


def test_no_held_out_case_is_a_training_example():
    files = (Path(__file__).parents[3] / "benchmarks" / "cases").glob("screening-*.jsonl")
    held_out = {
        normalised(json.loads(line)["text"]) for file in files for line in file.read_bytes().splitlines()
    }
    taught = {normalised(example.text) for profile in PROFILES for example in examples.read_examples(profile)}
    assert min(len(held_out), len(taught)) > 1000
    shared = len(held_out & taught)  # A count, so that a failure shows no case.
    assert shared == 0
