"""Tasks for a real cluster to run."""

from pathlib import Path


def touch(path):
    Path(path).touch()


def fail_quoting(text):
    raise ValueError(text)
