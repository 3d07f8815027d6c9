"""What a health check declares of itself."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.core.findings import Finding
from mmlu_post.core.run import Run

# What the logs may hold: a row for each question, the option that each picked, generated text.
Need = Literal["samples", "options", "replies"]


class Code(Struct, frozen=True):
    """The name of a kind of finding, as `--ignore` takes it."""

    name: str
    severity: Literal["note", "warning"]  # At its worst: below its threshold, a warning is a note.


class Check(Struct, frozen=True):
    function: Callable[[Evidence], Iterable[Finding]]
    codes: Sequence[Code]  # Of all that the function may find.
    needs: Collection[Need] = ()  # It is not run on logs that lack one of these.
    # A plan leans to close calls, and so to ties and to scores near chance.
    misled_by_a_plan: bool = False

    def findings(self, evidence: Evidence) -> list[Finding]:
        findings = list(self.function(evidence))
        if self.misled_by_a_plan and evidence.scope.planned:
            # No choice of questions explains what is bad enough to void a score.
            return [finding for finding in findings if finding.voids_score]
        return findings


def needs_met_by(run: Run) -> set[Need]:
    if not run.samples:
        return set()
    met: set[Need] = {"samples"}
    if run.info.picks_known:
        met.add("options")
    if run.samples.has("reply").any():
        met.add("replies")
    return met
