"""What a lint run found."""

from typing import Any, Literal, NamedTuple


class Problem(NamedTuple):
    """A finding in a file. Lines and columns count characters from 1, and the end is just past the last."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    message: str
    text: str
    repair: str | None
    # Why `--fix` leaves it, with the options of this run. None where it would fix it.
    not_fixable: str | None
    # Worth knowing, but not damage.
    notice: bool
    # The grade of its fix: "safe", "unsafe", or None where it has none.
    fix: Literal["safe", "unsafe"] | None


class Checked(NamedTuple):
    """One file's outcome."""

    path: str
    problems: tuple[Problem, ...] = ()
    fixed: int = 0
    baselined: int = 0
    # Findings that a comment switched off.
    ignored: int = 0
    # Entries of the baseline that matched nothing.
    stale: int = 0
    diff: str = ""
    # Standard input after its fixes.
    output: bytes | None = None
    # Why it was not read or, where `problems` were found, not written.
    error: str | None = None
    # Met in a folder, and not text.
    skipped: bool = False
    # The encoding that it was read in, where that was a guess.
    guessed: str | None = None


class LintReport(NamedTuple):
    files: list[Checked]

    @property
    def problems(self) -> list[Problem]:
        return [problem for file in self.files for problem in file.problems]

    @property
    def damage(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.notice]

    @property
    def withheld(self) -> int:
        """How many more findings `unsafe_fixes` would fix."""
        return sum(problem.fix == "unsafe" and bool(problem.not_fixable) for problem in self.problems)

    @property
    def failed(self) -> list[Checked]:
        return [file for file in self.files if file.error]

    @property
    def read(self) -> int:
        return sum(bool(file.problems) or not (file.error or file.skipped) for file in self.files)

    @property
    def exit_code(self) -> int:
        return 2 if self.failed else 1 if self.damage else 0

    def total(self, figure: str) -> int:
        return sum(getattr(file, figure) for file in self.files)

    def as_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "files": self.read,
            "findings": [problem._asdict() for problem in self.problems],
            **{figure: self.total(figure) for figure in ("fixed", "baselined", "ignored", "stale")},
            "withheld": self.withheld,
            "errors": [{"path": file.path, "cause": file.error} for file in self.failed],
            "guessed": {file.path: file.guessed for file in self.files if file.guessed},
            "skipped": [file.path for file in self.files if file.skipped],
        }
