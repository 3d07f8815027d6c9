"""What the checks look at."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from mmlu_post.analysis.letters import LetterRow, letter_rows
from mmlu_post.analysis.scope import Scope, scope_of
from mmlu_post.analysis.scores import Tally, tally_by_subject, total
from mmlu_post.model.findings import Finding, note, warning
from mmlu_post.model.run import Run, TaskReport
from mmlu_post.phrases import percent


@dataclass(frozen=True)
class Evidence:
    """A run, and the counts that several checks and the audit all need."""

    run: Run
    confidence: float

    @cached_property
    def subjects(self) -> dict[str, Tally]:
        return tally_by_subject(self.run)

    @cached_property
    def overall(self) -> Tally:
        return total(self.subjects.values())

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.run.info, self.subjects)

    @cached_property
    def letters(self) -> list[LetterRow]:
        return letter_rows(self.run.samples) if self.run.info.picks_known else []

    @cached_property
    def tasks(self) -> list[tuple[TaskReport, Tally]]:
        """What the harness reports for each task, beside what its samples give."""
        samples = self.run.samples
        tasks = samples.values("task")
        sizes, hits = Counter(tasks), Counter(compress(tasks, samples.correct.tolist()))
        reports = self.run.info.reported if samples else ()
        return [(report, Tally(hits[report.task], sizes[report.task])) for report in reports]

    def share(self, count: int) -> str:
        return f"{count:,} of {self.overall.n:,} ({percent(count / self.overall.n)})"


def graded(code: str, message: str, *, serious: bool) -> Finding:
    return warning(code, message) if serious else note(code, message)
