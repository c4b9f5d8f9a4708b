"""Reads an exercise's text file into prose, setup code and tasks."""

import re
from dataclasses import dataclass

from autograder.authoring.tasks import Numbers, Task, name_of, points_of, require_python, start_task
from autograder.authoring.text import Block
from autograder.checks.definitions import defined_at_a_glance
from autograder.checks.personal import PLACEHOLDER, STUDENT_NUMBER_CELL

_MAX_HINTS = 3
#: Marks of a solution, and tags on a misspelt fence or region, which jupytext takes for prose.
_SECRET = re.compile(
    r"BEGIN SOLUTION|BEGIN HIDDEN TESTS|# ANSWER *$|<!--.*\btask *="
    r"|^ *(```|~~~).*\b(check|hidden|wrong|right|task)\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Hint:
    """A folded hint, numbered within its task."""

    block: Block
    number: int


Item = Block | Hint | Numbers | Task


def read_exercise(blocks: list[Block]) -> list[Item]:
    """The exercise in the order of its notebook. A plain block is prose or setup code."""
    items: list[Item] = []
    hints, numbers = 0, None
    remaining = iter(blocks)
    for block in remaining:
        if block.is_code:
            require_python(block)
        if "task" in block.tags:
            block.allow_tags("task", "points", "forbid", "float64")
            task = start_task(block, name_of(block, "task"), points_of(block))
            task.numbers, hints, numbers = numbers, 0, None
            items.append(task)
        elif "numbers" in block.tags:
            if numbers:
                block.fail("a task has one `numbers` block", -1)
            items.append(numbers := _numbers(block, next(remaining, block)))
        elif block.is_code and block.tags:
            _last_task(block, items).attach(block)
        elif "hint" in block.tags:
            block.allow_tags("hint")
            if (hints := hints + 1) > _MAX_HINTS:
                block.fail(f"a task has at most {_MAX_HINTS} hints", -1)
            items.append(Hint(block, hints))
        else:
            block.allow_tags(*(() if block.is_code else ("hint", "numbers", "task")))
            _refuse_secrets(block)
            if block.is_code and items and isinstance(items[-1], Task):
                _refuse_forgotten_tag(block, items[-1])
            items.append(block)
    if numbers:
        numbers.code.fail("no task follows these numbers", -1)
    if not tasks_of(items):
        blocks[0].fail('an exercise needs a block such as ```python task="mean" points=10')
    _require_tests_and_distinct_names(tasks_of(items))
    return items


def tasks_of(items: list[Item]) -> list[Task]:
    """The tasks among an exercise's items."""
    return [item for item in items if isinstance(item, Task)]


def setup_above(items: list[Item], task: Task) -> list[Block]:
    """The setup code that runs before a task."""
    return [item for item in items[: items.index(task)] if isinstance(item, Block) and item.is_code]


def _last_task(block: Block, items: list[Item]) -> Task:
    task = items[-1] if items else None
    if not isinstance(task, Task) or not task.answer.is_code:
        block.allow_tags("check", "hidden", "wrong", "right", "task", "part", "points", "title")
        kind = next(iter(block.tags))
        block.fail(f"a `{kind}` block must follow its task's block, with no prose between", -1)
    return task


def _numbers(code: Block, text: Block) -> Numbers:
    if not code.is_code or text.is_code or text.tags != {"numbers": None}:
        code.fail("write ```python numbers, and right after it <!-- #region numbers -->", -1)
    code.allow_tags("numbers")
    for block in (code, text):
        _refuse_secrets(block)
    if not PLACEHOLDER.search(text.source):
        text.fail("show the numbers here, as in <<errors>>")
    return Numbers(code, text)


def _require_tests_and_distinct_names(tasks: list[Task]) -> None:
    taken = {STUDENT_NUMBER_CELL}
    for task in tasks:
        if task.answer.is_code and not task.tests:
            task.answer.fail("this task has no `check` or `hidden` block after it", -1)
        if task.numbers and not task.answer.is_code:
            task.numbers.code.fail("a written answer has no personal numbers", -1)
        names = [(name, task.answer) for name in dict.fromkeys([task.name, task.answer_id])]
        for name, block in names + [(task.test_id(part), part) for part in task.parts]:
            if name in taken:
                block.fail(f"there is already a task or part called {name!r}", -1)
            taken.add(name)


def _refuse_forgotten_tag(block: Block, task: Task) -> None:
    is_answer = defined_at_a_glance(block.source) & defined_at_a_glance(task.answer.source)
    if is_answer or re.search(r"^\s*(assert\b|expect\w*\(|require\()", block.source, re.MULTILINE):
        block.fail("tag this block check, hidden, wrong or right; untagged, it is released", -1)


def _refuse_secrets(block: Block) -> None:
    """An untagged block is released as it is."""
    if found := _SECRET.search(block.source):
        block.fail(
            f"{found[0].strip()} stands outside a task's block, and would be released. Blocks "
            'open as ```python hidden and <!-- #region task="why" points=5 --> do',
            block.source.count("\n", 0, found.start()),
        )
