"""The damage rules on a source tree: find the text in each file, report, and fix what is safe to fix."""

from ghirbal.lint.job import lint
from ghirbal.lint.results import Checked, LintReport, Problem

__all__ = ["Checked", "LintReport", "Problem", "lint"]
