"""Copies of the seals' signatures, outside the database. They expose a cut tail or a rewritten chain."""

import heapq
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from apps.audit.chain import seals
from apps.audit.chain.models import Node
from apps.audit.journal import Journal, this_node

FILE = Journal("checkpoints.jsonl")


class Position(NamedTuple):
    number: int = 0
    upto: int = 0


def position_of(checkpoint: Any) -> Position | None:
    match checkpoint:
        case {"number": int(number), "upto": int(upto)}:
            return Position(number, upto)
    return None


def last() -> Position:
    return position_of(FILE.last()) or Position()


def catch_up() -> None:
    """Copies new seals, whichever node made them. Lost checkpoints stay lost, for verification to report."""
    with FILE.locked():
        node, head = this_node(), seals.latest()
        copied = max(node.checkpointed, last().number)
        if head and head.number > copied:
            FILE.append(map(seals.checkpoint_of, seals.seals_after(copied)))
        _note_progress(node)


def fill_gaps() -> None:
    """Copies the seals whose checkpoints are lost or unreadable. Every readable checkpoint stays."""
    with FILE.locked():
        kept = (value for _, value in FILE.read() if position_of(value))
        by_number = itemgetter("number")
        merged = heapq.merge(kept, map(seals.checkpoint_of, seals.seals_after(0)), key=by_number)
        FILE.replace(next(same) for _, same in groupby(merged, by_number))
        _note_progress(this_node())


def _note_progress(node: Node) -> None:
    if (number := last().number) > node.checkpointed:
        Node.objects.filter(id=node.id).update(checkpointed=number)
