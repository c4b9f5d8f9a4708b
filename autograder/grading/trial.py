"""Runs the instructor's solution, to learn where each test can be graded."""

from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.errors import CourseError
from autograder.grading.assignment import Assignment
from autograder.grading.job import Route, jobs_for, run
from autograder.grading.outcome import Mark, Status
from autograder.grading.sandbox.pool import WorkerOptions


@dataclass(frozen=True)
class Trial:
    """What one notebook's solution showed. Tests are given by name."""

    #: Tests that the judge cannot run, and that therefore run only in one process.
    unjudged: frozenset[str]
    #: Tests that the solution fails on both routes.
    failed: dict[str, Mark]
    fail_only_by_raising: frozenset[str]
    imports: tuple[str, ...]


def solution_files(assignment: Assignment) -> dict[str, bytes]:
    """The source notebooks as a submission."""
    return {f"{notebook.name}.ipynb": notebook.source for notebook in assignment.notebooks}


def tests_in_one_process(assignment: Assignment, options: WorkerOptions) -> list[str]:
    """The tests that have only the weaker protection, each after its notebook if several."""
    return [
        f"{notebook.name}/{test}" if len(assignment.notebooks) > 1 else test
        for notebook in assignment.notebooks
        for test in sorted(try_solution(assignment, notebook.name, options).unjudged)
    ]


@lru_cache(maxsize=64)
def try_solution(assignment: Assignment, notebook: str, options: WorkerOptions) -> Trial:
    """Try one notebook's solution on the routes. Raises `CourseError` if it cannot be run."""
    (job,) = (job for job in jobs_for(assignment, {}) if job.plan.name == notebook)
    solution = solution_files(assignment)
    blank = {f"{each.name}.ipynb": each.released for each in assignment.notebooks}

    def lost(files: dict[str, bytes], route: Route) -> dict[str, Mark]:
        attempt = replace(job, files=files, route=route, is_trial=True, stopped={}, dropped=set())
        if (outcome := run(attempt, options)).status is not Status.GRADED:
            raise CourseError(f"the solution could not be tried: {outcome.reason.english}")
        job.imports += outcome.imports
        return {m.name: m for m in outcome.marks if m.score is not None and m.score < m.max_score}

    tests = frozenset(c.cell.grade_id for c in job.plan.cells if c.points and not c.is_manual)
    if job.plan.is_for_judge:
        judged = {name: mark for name, mark in lost(solution, Route.JUDGE).items() if name in tests}
        failed = lost(solution, Route.ONE_PROCESS) if judged else {}
        failed = {name: mark for name, mark in failed.items() if name in judged}
        return Trial(frozenset(judged.keys() - failed.keys()), failed, frozenset(), job.imports)
    failed = lost(solution, Route.ONE_PROCESS)
    if doubtful := frozenset(name for name, mark in failed.items() if mark.is_doubtful):
        # A progress bar or a displayed number is no verdict, in a test that can fail by raising.
        job.fail_only_by_raising = doubtful
        job.fail_only_by_raising = doubtful.intersection(lost(blank, Route.ONE_PROCESS))
        failed = lost(solution, Route.ONE_PROCESS)
    # A test that passes a blank under the judge, as `doctest.testmod` would, confirms nothing.
    judged_well = (tests - lost(solution, Route.JUDGE).keys()) & lost(blank, Route.JUDGE).keys()
    return Trial(tests.difference(judged_well), failed, job.fail_only_by_raising, job.imports)
