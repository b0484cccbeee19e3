import sys
from dataclasses import dataclass, field

from benchmarks.tables import print_table


@dataclass
class Report:
    """The promises that a run checked, and how each fared."""

    rows: list[tuple[str, str, bool]] = field(default_factory=list)

    def promise(self, promise: str, kept: object, found: object) -> None:
        self.rows.append((promise, str(found), bool(kept)))

    def none_of(self, promise: str, broken: int, checked: int) -> None:
        """A check that had nothing to look at has not passed."""
        self.promise(promise, checked and not broken, f"{broken:,} of {checked:,}")

    @property
    def broken(self) -> list[str]:
        return [f"{promise}: {found}" for promise, found, kept in self.rows if not kept]

    def print_and_exit(self, title: str) -> None:
        rows = [(promise, found, "yes" if kept else "**no**") for promise, found, kept in self.rows]
        print_table(title, ["Promise", "Found", "Kept"], rows)
        sys.exit(1 if self.broken else 0)
