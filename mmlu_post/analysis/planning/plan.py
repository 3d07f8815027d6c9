"""A plan for a whole suite: each task's share of the questions, and which they are."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.limits import DropLimits
from mmlu_post.analysis.pairing.checked import CheckedRun, check_run
from mmlu_post.analysis.pairing.comparability import allowed_settings
from mmlu_post.analysis.pairing.lineup import Terms
from mmlu_post.analysis.planning.recipe import Draw, Frame
from mmlu_post.analysis.planning.seal import checksums, sealing
from mmlu_post.analysis.planning.sizing import Sizing
from mmlu_post.analysis.tasks import gathered, model_id
from mmlu_post.analysis.void import void_reason
from mmlu_post.core.findings import Finding, note, voiding
from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run, RunInfo
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.stats.planning import allocate

_LEAST_SAVED = 20  # Questions. Fewer are not worth a plan, and seldom allow a seal.
_TOTALS_TRIED = 9  # For a seal, from the one asked for on.


class TaskPlan(Struct, frozen=True):
    name: str
    info: RunInfo
    complete: bool  # Whether the baseline has all of the benchmark.
    size: int  # Of the baseline; 0 if it is unknown.
    n: int
    ids: Mapping[str, list[int]]  # By lm-eval's task. Empty if it is to be run as the baseline was.
    max_drop: float | None  # The least that an equal candidate mostly passes.
    limit: float | None  # That the user gave.

    @property
    def is_too_small(self) -> bool:
        """For its limit, even with all its questions."""
        return self.limit is not None and self.n == self.size and (self.max_drop or 0) > self.limit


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

    def size_for(self, max_drop: float | None, sizing: Sizing) -> int:
        """Without a limit there is nothing to size it for, so it runs whole."""
        if max_drop is None:
            return len(self.checked)
        sizes = range(self.least, len(self.checked))
        return sizes.start + bisect_left(
            sizes, True, key=lambda n: sizing.of_plan(self.frame, n) <= max_drop
        )

    def rows(self, total: int, *, at_least: bool) -> list[int] | None:
        """None where all of them should be run. A few more or fewer, if the total has no seal."""
        sums = checksums(self.run.samples)
        if total + _LEAST_SAVED > len(sums):
            return None
        step = 1 if at_least else -1
        for n in range(total, total + step * _TOTALS_TRIED, step):
            if draw := self.draw(n):
                rows = [*draw.drawn.tolist(), *draw.added.tolist()]
                if seal := sealing(sums, rows, draw.spare.tolist(), draw.n_sealing):
                    return rows + seal
        return None


def make_plan(grid: Grid[Run], terms: Terms, questions: int | None, max_drop: DropLimits) -> Plan:
    if (questions is not None) == bool(max_drop):
        raise InputError("A plan needs a size.\nGive either --questions or --max-drop.")
    if 0 in max_drop.by_name.values():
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
    max_drops = max_drop.by_task(model.with_runs({name: checked[name].info for name in checked}))
    sizing = Sizing.for_gate(confidence, len(max_drops or checked))
    if questions is None:
        totals = {name: plannable[name].size_for(max_drops.get(name), sizing) for name in plannable}
    else:
        totals = _shares(plannable, questions)
    tasks = {
        name: _run_whole(name, baseline, max_drops.get(name), sizing)
        for name, baseline in checked.items()
    }
    for name, task in plannable.items():
        tasks[name] = _cut_down(tasks[name], task, totals[name], sizing)
    if max_drops:  # The chance of passing is that of the gate, which the others are not in.
        for name in tasks.keys() - max_drops.keys():
            tasks[name] = replace(tasks[name], max_drop=None)
    warnings = [finding for finding in findings if finding.severity == "warning"]
    notes = [*_on_unplanned(obstacles), *_too_tight(tasks.values())]
    stand_ins = [finding for finding in findings if finding.code == "stand_in"]
    choices = dict.fromkeys([*stand_ins, *model.first.choices])
    return Plan(
        run_id=model_id({name: task.info for name, task in tasks.items()}, grid.focus),
        tasks=list(tasks.values()),
        confidence=confidence,
        findings=warnings_first([*warnings, *notes, *choices]),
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
    if run.has_further_questions:
        return "Each of its scores is on other questions, and a plan would reach only one of them."
    if "seed" in str(info.fewshot_layout) and "prompts" not in allowed:
        return (
            "The examples are drawn at random, and --samples would give each question other ones. "
            "To plan all the same, pass --allow-mismatch prompts here and to compare."
        )
    return ""


def _too_tight(tasks: Iterable[TaskPlan]) -> Iterator[Finding]:
    if small := [task.name for task in tasks if task.is_too_small]:
        yield note(
            "limit_too_tight",
            f"All the questions of {listed(small, 9)} are too few for your limit. Give such a task "
            "the limit that it can pass, with --max-drop TASK=POINTS.",
        )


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


def _run_whole(name: str, baseline: CheckedRun, limit: float | None, sizing: Sizing) -> TaskPlan:
    are_hits = bool(baseline.run.samples) and baseline.run.outcomes.values.dtype == bool
    return TaskPlan(
        name=name,
        info=baseline.info,
        complete=baseline.scope.complete,
        size=len(baseline),
        n=len(baseline),
        ids={},
        max_drop=sizing.of_hits(len(baseline)) if are_hits else None,
        limit=limit,
    )


def _cut_down(whole: TaskPlan, task: _Task, total: int, sizing: Sizing) -> TaskPlan:
    rows = task.rows(total, at_least=whole.limit is not None)
    samples = task.run.samples.take(rows) if rows else task.run.samples
    ids = defaultdict(list)
    # lm-eval mislabels the rows of a list that is not sorted.
    for name, doc_id in sorted(zip(samples.values("task"), samples.values("doc_id"), strict=True)):
        ids[name].append(doc_id)
    drop = sizing.of_plan(task.frame, len(samples)) if whole.max_drop else None
    return replace(whole, n=len(samples), ids=dict(ids), max_drop=drop)
