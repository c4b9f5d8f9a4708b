"""Settings for nbgrader's own commands and for formgrader, when run in this folder."""

from pathlib import Path

from autograder import reports
from autograder.nbgrader_compat.formgrader_lists import show_scores_from

c = get_config()  # noqa: F821

c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "uqcourse"

# CPU seconds that one cell may take in grading.
c.Execute.timeout = 10

c.ClearSolutions.text_stub = "پاسخت را این‌جا بنویس."
c.GenerateAssignment.preprocessors = [
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.InstantiateTests",
    "nbgrader.preprocessors.LockCells",
    "autograder.authoring.preprocessors.ClearAnswers",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.SaveCells",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
    "autograder.authoring.preprocessors.StampRelease",
]

# These make `nbgrader autograde`, `nbgrader generate_feedback` and formgrader's buttons run the
# same grader as `uqcourse grade`. Without them, students' code runs beside the hidden tests.
c.Autograde.exporter_class = "autograder.nbgrader_hooks.GradingExporter"
c.GenerateFeedback.exporter_class = "autograder.nbgrader_hooks.FeedbackExporter"

# The exchange gets only feedback that is up to date, and lists and exports only such scores.
c.ExportApp.plugin_class = "autograder.nbgrader_hooks.CurrentExport"
c.ExchangeFactory.release_feedback = "autograder.nbgrader_hooks.ReleaseFeedback"
show_scores_from("autograder.nbgrader_hooks.current_scores")

# Where students' code cannot be confined, those commands stop unless this is True.
c.GradingExporter.unconfined = False

# Formgrader's manual-grading page: Persian and formulas offline, and students' text as text.
c.HTMLExporter.extra_template_paths = list(reports.__path__)
c.HTMLExporter.template_file = "formgrader.html.j2"
c.HTMLExporter.filters = {
    "ansi2html": "autograder.reports.formgrader.printed_text",
    "markdown2html": "autograder.reports.formgrader.markdown_cell",
    "with_course_style": "autograder.reports.formgrader.with_course_style",
}
