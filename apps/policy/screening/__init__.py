"""Finds what is risky in a text, whatever category the writer claimed for it."""

from apps.policy.screening.findings import Candidate, Finding
from apps.policy.screening.masking import findings_in, mask
from apps.policy.screening.service import Screened, screen, unreadable_fix

__all__ = ["Candidate", "Finding", "Screened", "findings_in", "mask", "screen", "unreadable_fix"]
