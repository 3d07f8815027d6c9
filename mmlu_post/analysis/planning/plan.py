"""A plan for a whole suite: each task's share of the questions, and which they are."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.compare.figures import POWER
from mmlu_post.analysis.compare.gate import void_reason
from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.pairing.checked import CheckedRun, check_run
from mmlu_post.analysis.pairing.comparability import allowed_settings
from mmlu_post.analysis.pairing.lineup import Terms
from mmlu_post.analysis.planning.recipe import Draw, Frame
from mmlu_post.analysis.planning.seal import checksums, sealing
from mmlu_post.analysis.tasks import gathered, model_id
from mmlu_post.core.findings import Finding, note, voiding
from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run, RunInfo
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.stats.distributions import critical_z
from mmlu_post.stats.planning import allocate, expected_variance

# A candidate is not known yet. Plans are sized for one between an 8-bit and a 4-bit copy.
USUAL_FLIP_RATE = 0.05
_BAND_FLIP_RATES = (0.40, 0.23, 0.07, 0.012, 0.0, 0.0)
_LEAST_SAVED = 20  # Questions. Fewer are not worth a plan, and seldom allow a seal.
_TOTALS_TRIED = 9  # For a seal, from the one asked for downwards.


class TaskPlan(Struct, frozen=True):
    name: str
    info: RunInfo
    complete: bool  # Whether the baseline has all of the benchmark.
    size: int  # Of the baseline; 0 if it is unknown.
    n: int
    ids: Mapping[str, list[int]]  # By lm-eval's task. Empty if it is to be run as the baseline was.
    max_drop: float | None  # The least that an equal candidate mostly passes.


class Plan(Struct, frozen=True):
    run_id: str  # The baseline's.
    tasks: Sequence[TaskPlan]
    confidence: float
    findings: Sequence[Finding]

    @property
    def n(self) -> int:
        return sum(task.n for task in self.tasks)

    @property
    def size(self) -> int:
        return sum(task.size for task in self.tasks)

    @property
    def samples(self) -> dict[str, list[int]]:
        """What `lm_eval --samples` takes."""
        return {name: ids for task in self.tasks for name, ids in task.ids.items()}


class _Task(NamedTuple):
    run: Run
    checked: CheckedRun
    frame: Frame

    def draw(self, total: int) -> Draw | None:
        return self.frame.draw(self.run.samples.subjects.index, self.checked.items, total)

    @property
    def least(self) -> int:
        return next((n for n in range(len(self.checked)) if self.draw(n)), len(self.checked))

    def passable_drop(self, n: int, confidence: float) -> float:
        sizes = self.frame.sizes
        if self.frame.has_bands:
            rates = np.repeat(_BAND_FLIP_RATES, 2)
        else:
            rates = np.minimum(USUAL_FLIP_RATE / 2 * sizes.sum() / np.maximum(sizes, 1), 0.5)
        variance = expected_variance(sizes, allocate(sizes, self.frame.rates, n), rates)
        return (critical_z(confidence) + critical_z(2 * POWER - 1)) * math.sqrt(variance)

    def size_for(self, max_drop: float, confidence: float) -> int:
        sizes = range(self.least, len(self.checked))
        return sizes.start + bisect_left(
            sizes, True, key=lambda n: self.passable_drop(n, confidence) <= max_drop
        )

    def rows(self, total: int) -> list[int] | None:
        """None where all of them should be run. A few fewer, if the total has no seal."""
        sums = checksums(self.run.samples)
        if total + _LEAST_SAVED > len(sums):
            return None
        for n in range(total, total - _TOTALS_TRIED, -1):
            if draw := self.draw(n):
                rows = [*draw.drawn.tolist(), *draw.added.tolist()]
                if seal := sealing(sums, rows, draw.spare.tolist(), draw.n_sealing):
                    return rows + seal
        return None


def make_plan(grid: Grid[Run], terms: Terms, questions: int | None, max_drop: float | None) -> Plan:
    if (questions is None) == (max_drop is None):
        raise InputError("A plan needs a size.\nGive either --questions or --max-drop.")
    if max_drop is not None and not 0 < max_drop < 1:
        raise InputError("max_drop is a fraction above 0 here.\nFor one point, pass 0.01.")
    (model,) = grid.models
    confidence, allowed = terms.confidence, allowed_settings(terms.allow_mismatch)
    checked = {
        name: check_run(run, confidence, keep_questions=False, is_baseline=True)
        for name, run in model.counted.items()
    }
    by_task = {name: baseline.findings for name, baseline in checked.items()}
    of_focus = by_task.pop(grid.focus, ()) if grid.focus else ()
    findings = gathered([*of_focus, *model.findings], by_task)
    if void := voiding(findings, terms.ignore):
        raise InputError(f"No plan can rest on this baseline.\n{void_reason(void)}")
    obstacles = {name: _obstacle(model.runs[name], checked[name], allowed) for name in checked}
    plannable = {
        name: _Task(model.runs[name], baseline, baseline.frame)
        for name, baseline in checked.items()
        if baseline.frame and not obstacles[name]
    }
    if not plannable:
        name, why = next(iter(obstacles.items()))
        raise InputError(f"No plan can be made for {name}.\n{why}")
    totals = _totals(plannable, questions, max_drop, confidence)
    tasks = {name: _run_whole(name, baseline) for name, baseline in checked.items()}
    for name, task in plannable.items():
        tasks[name] = _cut_down(tasks[name], task, totals[name], confidence)
    warnings = [finding for finding in findings if finding.severity == "warning"]
    return Plan(
        run_id=model_id({name: task.info for name, task in tasks.items()}, grid.focus),
        tasks=list(tasks.values()),
        confidence=confidence,
        findings=warnings_first([*warnings, *_on_unplanned(obstacles), *model.first.choices]),
    )


def _on_unplanned(obstacles: Mapping[str, str]) -> list[Finding]:
    tasks_by_obstacle = defaultdict(list)
    for name, why in obstacles.items():
        if why:
            tasks_by_obstacle[why].append(name)
    return [
        note("task_unplanned", f"To be run whole: {listed(names, 9)}. {why}")
        for why, names in tasks_by_obstacle.items()
    ]


def _obstacle(run: Run, checked: CheckedRun, allowed: Collection[str]) -> str:
    samples, info = run.samples, run.info
    if checked.scope.planned:
        return "This is a planned run itself. Name its baseline."
    if not samples:
        return "A plan takes a score for each question, from lm_eval --log_samples."
    if (
        info.settings.harness != "lm-eval"
        or not (samples.has("task") & samples.has("doc_id")).all()
    ):
        return "A plan takes lm-eval's own logs, which number the questions."
    if "seed" in str(info.fewshot_layout) and "prompts" not in allowed:
        return (
            "The examples are drawn at random, and --samples would give each question other ones. "
            "To plan all the same, pass --allow-mismatch prompts here and to compare."
        )
    return ""


def _totals(
    tasks: Mapping[str, _Task], questions: int | None, max_drop: float | None, confidence: float
) -> dict[str, int]:
    """How many questions each task gets."""
    if questions is not None:
        return _shares(tasks, questions)
    return {name: task.size_for(max_drop or 0, confidence) for name, task in tasks.items()}


def _shares(tasks: Mapping[str, _Task], questions: int) -> dict[str, int]:
    """Alike for each, since each counts the same in the verdict."""
    sizes = np.array([len(task.checked) for task in tasks.values()])
    least = np.array([task.least for task in tasks.values()])
    if questions < least.sum():
        raise InputError(
            f"{questions:,} questions are too few to reach every subject and kind of question.\n"
            f"Give {least.sum():,} or more."
        )
    return dict(zip(tasks, allocate(sizes, 1 / sizes, questions, least).tolist(), strict=True))


def _run_whole(name: str, baseline: CheckedRun) -> TaskPlan:
    return TaskPlan(
        name=name,
        info=baseline.info,
        complete=baseline.scope.complete,
        size=len(baseline),
        n=len(baseline),
        ids={},
        max_drop=None,
    )


def _cut_down(whole: TaskPlan, task: _Task, total: int, confidence: float) -> TaskPlan:
    rows = task.rows(total)
    samples = task.run.samples.take(rows) if rows else task.run.samples
    ids = defaultdict(list)
    # lm-eval mislabels the rows of a list that is not sorted.
    for name, doc_id in sorted(zip(samples.values("task"), samples.values("doc_id"), strict=True)):
        ids[name].append(doc_id)
    drop = task.passable_drop(len(samples), confidence) if task.run.outcomes.are_hits else None
    return replace(whole, n=len(samples), ids=dict(ids), max_drop=drop)
