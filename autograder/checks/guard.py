"""Notices a call to the `uqlib` function that a task asks the learner to write."""

import pkgutil
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import uqlib

_NETWORKS = "uqlib.models"
#: Networks to guard once they are imported. That loads scikit-learn, which a browser lacks.
_waiting: list[str] = []
_originals: dict[FunctionType, CodeType] = {}
_called: list[str] = []


def start(names: Sequence[str]) -> None:
    """Make the named functions refuse. Their code is swapped, so every alias refuses too."""
    if _NETWORKS not in sys.modules:
        _waiting.extend(name for name in names if name in uqlib._NETWORKS)
    if _waiting and _GuardingLoader not in sys.meta_path:
        sys.meta_path.insert(0, _GuardingLoader)
    for name in (name for name in names if name not in _waiting):
        function = guarded_function(name)
        _originals.setdefault(function, function.__code__)
        function.__code__ = _refusing_code(function.__code__.co_freevars).replace(co_name=name)


def stop() -> list[str]:
    """Put the functions back, and tell which were called, even if the caller hid the refusal."""
    _waiting.clear()
    while _originals:
        function, code = _originals.popitem()
        function.__code__ = code
    called = _called.copy()
    _called.clear()
    return called


@cache
def guarded_function(name: str) -> FunctionType:
    """The function that runs when `uqlib.<name>` is called; for a class, its constructor."""
    target = pkgutil.resolve_name(f"uqlib{'.' if '.' in name else ':'}{name}")
    function = target.__init__ if isinstance(target, type) else target  # type: ignore[misc]
    if not isinstance(function, FunctionType):
        raise AttributeError(f"uqlib.{name} is not a function")
    return function


def refuse() -> None:
    """Run in place of a forbidden function, whose code bears the name that was forbidden."""
    _called.append(name := sys._getframe(1).f_code.co_name)
    raise PermissionError(f"uqlib.{name} is what this task asks you to write")


@cache
def _refusing_code(free_variables: tuple[str, ...]) -> CodeType:
    # Python only accepts replacement code that closes over as many variables as the original.
    variables = ", ".join(free_variables)
    scope: dict[str, FunctionType] = {}
    exec(
        f"def enclose({variables}):\n"
        f"    def refused(*args, **kwargs):\n"
        f"        [{variables}]\n"
        f"        __import__({__name__!r}, fromlist=['refuse']).refuse()\n"
        f"    return refused",
        scope,
    )
    return scope["enclose"](*free_variables).__code__


class _GuardingLoader(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, *_: object) -> ModuleSpec | None:
        if name != _NETWORKS:
            return None
        path = str(Path(uqlib.__path__[0], "models", "__init__.py"))
        return spec_from_file_location(name, path, loader=cls(name, path))

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        names, _waiting[:] = _waiting[:], []
        start(names)
