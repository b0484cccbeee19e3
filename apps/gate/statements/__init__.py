"""Decides, with no key and no LLM, whether a later memory replaces an earlier one.

`read` turns a text into claims once; `relation` compares the claims of two texts.
"""

from apps.gate.statements.claims import Relation, Statement
from apps.gate.statements.comparing import relation
from apps.gate.statements.reading import read
from apps.gate.statements.similarity import MIN_SIMILARITY

__all__ = ["MIN_SIMILARITY", "Relation", "Statement", "read", "relation"]
