"""Edits the table that `nbgrader export` wrote, which has no quoting and the locale's encoding."""

from collections.abc import Collection
from pathlib import Path


def empty_scores(table: Path, ungraded: Collection[tuple[str, str]]) -> None:
    """Empty the raw score, penalty and score of each (assignment, student id)."""
    rows = [line.split(",") for line in table.read_text("locale").split("\n")]
    for row in rows:
        # From the ends, since a name in the middle may hold a comma.
        if len(row) > 3 and (row[0], row[3]) in ungraded:
            row[-4:-1] = "", "", ""
    table.write_text("\n".join(map(",".join, rows)), "locale")
