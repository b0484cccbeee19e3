"""Finds the dates in English text, and rewrites relative ones so that they stay true once stored."""

from apps.core.dates.finding import Period, periods_in
from apps.core.dates.rewriting import with_absolute_dates

__all__ = ["Period", "periods_in", "with_absolute_dates"]
