"""The audit of a suite."""

from collections.abc import Sequence

from msgspec import Struct

from mmlu_post.analysis.audit.detail import AuditResult
from mmlu_post.analysis.audit.published import Published
from mmlu_post.analysis.health import check_health
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.scores import check_confidence
from mmlu_post.analysis.tasks import TaskScores, beside_others, gathered, model_id, task_scores
from mmlu_post.core.findings import Finding
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import Run


class SuiteAudit(Struct, frozen=True):
    lead: AuditResult | None
    grid: Grid[Run]
    tasks: Sequence[TaskScores]  # The lead first.
    confidence: float
    findings: Sequence[Finding]
    published: Published | None = None

    @property
    def runs(self) -> Model[Run]:
        return self.grid.models[0]

    @property
    def others(self) -> Sequence[TaskScores]:
        return self.tasks[1:] if self.lead else self.tasks

    @property
    def run_id(self) -> str:
        return model_id({t.name: t.info for t in self.tasks if t.counts}, self.grid.focus)


def audit_task(name: str, run: Run, confidence: float, *, counts: bool) -> TaskScores:
    check_confidence(confidence)
    evidence = Evidence(run, confidence)
    findings = beside_others(check_health(evidence))
    return task_scores(
        name, run, evidence.scope, evidence.score, findings, confidence, counts=counts
    )


def audit_suite(
    lead: AuditResult | None, grid: Grid[Run], others: Sequence[TaskScores], confidence: float
) -> SuiteAudit:
    tasks = list(others)
    if any(task.scope.planned for task in tasks):  # Its groups and parts are as biased.
        tasks = [t if t.counts or t.scope.complete else t.without_scores() for t in tasks]
    if lead:
        found = (lead.scope, lead.scores["all"], lead.findings)
        tasks.insert(0, task_scores(str(grid.focus), lead.run, *found, confidence))
    whole = [*(lead.findings if lead else ()), *grid.models[0].findings]
    findings = gathered(whole, {task.name: task.findings for task in others if task.counts})
    return SuiteAudit(lead, grid, tasks, confidence, findings)
