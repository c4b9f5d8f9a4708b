"""Tells from its content how much a notebook is like a released one."""

from dataclasses import dataclass

from autograder.grading.names import defined_at_a_glance
from autograder.grading.notebooks import Notebook

#: The share of one kind of evidence that makes a notebook a match.
_ENOUGH = 0.3


@dataclass(frozen=True)
class Signature:
    """What marks a released notebook: its cells, its answers' ids, and the names they define."""

    assignment: str
    sources: frozenset[str]
    answer_ids: frozenset[str]
    answer_names: frozenset[str]

    @classmethod
    def of(cls, assignment: str, released: Notebook) -> "Signature":
        """The signature of one released notebook."""
        answers = [cell for cell in released.cells if cell.nbgrader.get("solution")]
        return cls(
            assignment,
            frozenset(cell.squeezed for cell in released.cells),
            frozenset(cell.grade_id for cell in answers),
            frozenset(name for cell in answers for name in defined_at_a_glance(cell.source)),
        )

    def score(self, notebook: Notebook) -> float:
        """How much `notebook` looks like this one; zero if it is something else."""
        sources = {cell.squeezed for cell in notebook.cells}
        ids = {cell.grade_id for cell in notebook.cells}
        defined = {name for cell in notebook.cells for name in defined_at_a_glance(cell.source)}
        pairs = ((self.sources, sources), (self.answer_ids, ids), (self.answer_names, defined))
        shares = [len(marks & found) / max(len(marks), 1) for marks, found in pairs]
        stamp = notebook.stamp.get("assignment")
        if stamp and stamp != self.assignment:
            # Another assignment's notebook counts only if these answers were typed into it.
            return shares[-1] if shares[-1] > 0.5 else 0.0
        return sum(shares) + bool(stamp) if stamp or max(shares) >= _ENOUGH else 0.0
