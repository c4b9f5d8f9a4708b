"""What a worker imports once, so that no submission has to. It changes speed, never a score."""

import pkgutil
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress

#: Slow imports, by a word that gives them away in a student's cells.
_SLOW = ("matplotlib.pyplot", "pandas", "scipy.stats", "sklearn.linear_model")


def slow_modules_in(files: Iterable[bytes]) -> list[str]:
    """Those of a fixed list that a student's files mention."""
    return [name for text in files for name in _SLOW if name.split(".")[0].encode() in text]


def import_quietly(modules: Iterable[str]) -> None:
    """Import each `module` or `module:attribute` that can be."""
    for name in (name for name in modules if name not in sys.modules):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            pkgutil.resolve_name(name)
