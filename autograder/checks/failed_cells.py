"""Keeps a check from judging an earlier definition of an answer whose cell has since failed."""

import ast
import re
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.checks.definitions import defined_at_a_glance
from autograder.checks.messages import CheckFailed

_TEXT_OR_WORD = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|(?<![.\w])(\w+)\b(?! *=[^=])""")


@dataclass
class _History:
    namespace: dict[str, Any] = field(default_factory=dict)
    running: str = ""
    #: What each cell, by its id, defined when it last ran without an error.
    defined_by: dict[str, frozenset[str]] = field(default_factory=dict)
    #: The names that a cell failed to define, with the values that they were left with.
    stale: dict[str, Any] = field(default_factory=dict)


_history = _History()


def watch_cells(shell: Any) -> None:
    """From now on, note the cells that fail in a kernel. The grader runs each cell only once."""
    if hasattr(shell, "kernel") and _after not in shell.events.callbacks["post_run_cell"]:
        _history.namespace = shell.user_ns
        shell.events.register("pre_run_cell", _before)
        shell.events.register("post_run_cell", _after)


def stale_answer() -> CheckFailed | None:
    """The failure for a running check that uses a name which its cell last failed to define."""
    for name in _TEXT_OR_WORD.findall(_history.running):
        if name in _history.stale and _history.stale[name] is _history.namespace.get(name):
            return CheckFailed(
                f"سلولی که `{name}` را تعریف می‌کند، بار آخر به خطا خورد. "
                "اول آن را درست کن و دوباره اجرایش کن، بعد این سلول را."
            )
    return None


def _before(info: Any) -> None:
    _history.running = info.raw_cell


def _after(result: Any) -> None:
    if not result or "with checking(" in (source := result.info.raw_cell):
        return
    cell, names = result.info.cell_id, defined_at_a_glance(source)
    if result.success:
        missed = frozenset[str]()
        _history.defined_by[cell] = names
    elif result.error_before_exec:
        # The slip may be in the very line that names the answer.
        missed = names or _history.defined_by.get(cell, frozenset())
    else:
        missed = defined_at_a_glance(_not_reached(source, result.error_in_exec))
    for name in names:
        _history.stale.pop(name, None)
    _history.stale |= {name: _history.namespace.get(name) for name in missed}


def _not_reached(source: str, error: BaseException) -> str:
    """The cell from the statement that raised `error` on."""
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in frames if frame.name == "<module>"), None) or 1
    source = source.lstrip("\n")  # as IPython does before it numbers the lines
    with suppress(SyntaxError, ValueError):  # IPython's own syntax
        line = max(node.lineno for node in ast.parse(source).body if node.lineno <= line)
    return "\n".join(source.split("\n")[line - 1 :])
