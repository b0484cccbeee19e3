"""Decides, with no key and no LLM, whether a later memory replaces an earlier one.

`read` turns a text into claims once; `relation` compares the claims of two texts.
"""

from apps.gate.changes.claims import Relation, Statement
from apps.gate.changes.comparing import relation
from apps.gate.changes.reading import read
from apps.gate.changes.similarity import MIN_SIMILARITY

__all__ = ["MIN_SIMILARITY", "Relation", "Statement", "read", "relation"]
