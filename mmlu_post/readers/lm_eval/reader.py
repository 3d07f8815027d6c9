"""One benchmark of an lm-eval call: which scores it offers, and what describes its run."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.variants import Task, is_old_protocol, on_split
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import Run, RunInfo
from mmlu_post.phrases import listed
from mmlu_post.readers.lm_eval.call_keys import chosen_samples
from mmlu_post.readers.lm_eval.datasets import dataset_of
from mmlu_post.readers.lm_eval.fingerprints import (
    fewshot_layout,
    template_thinks,
    templates,
    thinking,
)
from mmlu_post.readers.lm_eval.reading import Logs, Reading
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Scoring
from mmlu_post.readers.lm_eval.samples_file import UNSCORED
from mmlu_post.readers.lm_eval.scorings import choose_scoring, logged_scorings, right_or_wrong
from mmlu_post.readers.lm_eval.stated import as_stated, inflated_stderr, weighs_alike
from mmlu_post.readers.source import Wanted

_SECRET = warning(
    "secret_in_logs",
    "lm-eval wrote a token or API key into its output. Our files leave it out, but the logs are "
    "unsafe to share: remove it from them (and from their names), or revoke it.",
)


class LmEvalRun(Logs, frozen=True):
    has_secret: bool
    findings: tuple[Finding, ...] = ()

    def read(self, wanted: Wanted) -> Run:
        named = [task for task in self.tasks if not wanted.tasks or task.name in wanted.tasks]
        # Only its samples tell a planned run, whose reported score is not the model's.
        if self.results and wanted.scores_only and self.files and not self._has_chosen_samples:
            return replace(self, files=()).read(wanted)
        offered = self._offered(named, wanted)
        right_or_wrong = partial(self._right_or_wrong, named)
        chosen = choose_scoring(str(named[0].name), offered, wanted, right_or_wrong)
        tasks = self.scored_by(named, chosen)
        info = self._describe(tasks, chosen, self.results.group_of(named) if self.results else None)
        if len(tasks) < len(named):
            names = listed(str(task.name) for task in named if task not in tasks)
            said = f"Left out {names}, for having no {chosen.metric}; --task all shows each task."
            info = info.noting(note("tasks_left_out", said))
        reading = Reading(self, wanted, named, tasks, offered, chosen)
        return reading.with_samples(info) if self.files else reading.as_stated(info)

    @property
    def _has_chosen_samples(self) -> bool:
        return bool(self.results and chosen_samples(self.results, self.settings, self.tasks))

    def _offered(self, tasks: Sequence[Task], wanted: Wanted) -> list[Scoring]:
        results = self.results
        listed = (s for task in tasks for s in results.scorings(str(task.name))) if results else ()
        if not (offered := list(dict.fromkeys(listed))) and self.files:
            filters = results.filters(str(tasks[0].name)) if results else []
            return logged_scorings(self.files[0], filters)
        # A relative of MMLU that logs no hits has options and keys, so we can score it.
        is_related = results and self.files and results.is_related(tasks[0])
        if is_related and wanted.metric not in [s.metric for s in offered]:
            usual = any(s.metric in (*ACCURACIES, UNSCORED) for s in offered)
            if not (usual or self._right_or_wrong(tasks, offered)):
                return list(dict.fromkeys(Scoring(UNSCORED, s.filter) for s in offered))
        return offered

    def _right_or_wrong(self, tasks: Sequence[Task], offered: Sequence[Scoring]) -> list[Scoring]:
        if files := self.files_of(tasks):
            return right_or_wrong(files[0], offered)
        assert self.results is not None  # A run has results or samples.
        stated = (as_stated(self.results, tasks, s) for s in offered)
        return [
            scoring
            for scoring, found in zip(offered, stated, strict=True)
            if found and found.metric.kind != "reported"
        ]

    def _describe(self, tasks: Sequence[Task], chosen: Scoring, group: str | None) -> RunInfo:
        names = {task.name for task in tasks}
        settings = replace(
            self.settings,
            metric=chosen.metric,
            filter=chosen.filter,
            task_versions={k: v for k, v in self.settings.task_versions.items() if k in names},
        )
        benchmark = tasks[0].benchmark
        if tasks[0].known:
            benchmark = on_split(benchmark, settings.split)
        # Nothing else would tell that these are not all of the benchmark's subjects.
        if not (benchmark.size or benchmark.n_subjects or group == settings.task):
            part = tasks[0].name if len(tasks) == 1 else f"{len(tasks)} tasks of {settings.task}"
            benchmark = (
                replace(benchmark, title=str(group or part)) if tasks[0].subject else benchmark
            )
        if is_old_protocol(settings):
            benchmark = replace(benchmark, dataset=None, caveat="This is not the paper's protocol.")
        findings = [*self.findings, *([_SECRET] if self.has_secret else [])]
        if self.results is None:
            message = (
                "There is no results file, so most settings are not recorded and the score is "
                "unchecked. Put results_*.json beside the samples."
            )
            findings.append(note("no_results_file", message))
            return RunInfo(settings=settings, benchmark=benchmark, findings=tuple(findings))
        reported = task_reports(self.results, tasks, chosen)
        if chosen.metric == UNSCORED:
            reported = [replace(report, accuracy=None) for report in reported]
        overall = self.results.score(group, chosen) if group and chosen.metric != UNSCORED else None
        # Other groups may weight their tasks in any way, and a single task has its own report.
        checkable = tasks[0].known or (tasks[1:] and weighs_alike(overall, reported) is not None)
        return RunInfo(
            settings=settings,
            benchmark=benchmark,
            reported=tuple(reported),
            reported_overall=overall if checkable else None,
            dataset=dataset_of(self.results, tasks),
            thinking=thinking(self.results),
            template_thinks=template_thinks(self.results),
            templates=templates(self.results, tasks),
            fewshot_layout=fewshot_layout(self.results, tasks[0], settings),
            findings=(*findings, *inflated_stderr(self.results, chosen, reported)),
        )
