"""One benchmark of an lm-eval call: which scores it offers, and what describes its run."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.variants import Task, is_old_protocol, on_split
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import Benchmark, Run, RunInfo, Settings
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
from mmlu_post.readers.lm_eval.results_file import Results, Scoring
from mmlu_post.readers.lm_eval.samples_file import UNSCORED
from mmlu_post.readers.lm_eval.scorings import choose_scoring, logged_scorings, right_or_wrong
from mmlu_post.readers.lm_eval.stated import as_stated, inflated_stderr, weighs_alike
from mmlu_post.readers.source import Wanted

_SECRET = warning(
    "secret_in_logs",
    "lm-eval wrote a token or API key into its output. Our files leave it out, but the logs are "
    "unsafe to share: remove it from them (and from their names), or revoke it.",
)
_NO_RESULTS_FILE = note(
    "no_results_file",
    "There is no results file, so most settings are not recorded and the score is "
    "unchecked. Put results_*.json beside the samples.",
)


class LmEvalRun(Logs, frozen=True):
    has_secret: bool
    findings: tuple[Finding, ...] = ()

    def read(self, wanted: Wanted) -> Run:
        # Only its samples tell a planned run, whose reported score is not the model's.
        if self.results and wanted.scores_only and self.files and not self._has_chosen_samples:
            return replace(self, files=()).read(wanted)
        named = [task for task in self.tasks if not wanted.tasks or task.name in wanted.tasks]
        offered = self._offered(named, wanted)
        right_or_wrong = partial(self._right_or_wrong, named)
        chosen = choose_scoring(str(named[0].name), offered, wanted, right_or_wrong)
        tasks = self.scored_by(named, chosen)
        group = self.results.group_of(named) if self.results else None
        info = self._describe(tasks, chosen, group)
        if len(tasks) < len(named):
            names = listed(str(task.name) for task in named if task not in tasks)
            message = (
                f"Left out {names}, for having no {chosen.metric}; --task all shows each task."
            )
            info = info.noting(note("tasks_left_out", message))
        reading = Reading(self, wanted, named, tasks, offered, chosen)
        return reading.with_samples(info) if self.files else reading.as_stated(info)

    @property
    def _has_chosen_samples(self) -> bool:
        return bool(self.results and chosen_samples(self.results, self.settings, self.tasks))

    def _offered(self, tasks: Sequence[Task], wanted: Wanted) -> list[Scoring]:
        results = self.results
        if results is None:
            return logged_scorings(self.files[0], []) if self.files else []
        of_all_tasks = [scoring for task in tasks for scoring in results.scorings(str(task.name))]
        offered = list(dict.fromkeys(of_all_tasks))
        if not self.files:
            return offered
        if not offered:
            return logged_scorings(self.files[0], results.filters(str(tasks[0].name)))
        # A relative of MMLU that logs no hits has options and keys, so we can score it.
        is_asked_for = any(scoring.metric == wanted.metric for scoring in offered)
        if results.is_related(tasks[0]) and not is_asked_for and not self._has_hits(tasks, offered):
            return list(dict.fromkeys(Scoring(UNSCORED, scoring.filter) for scoring in offered))
        return offered

    def _has_hits(self, tasks: Sequence[Task], offered: Sequence[Scoring]) -> bool:
        if any(scoring.metric in (*ACCURACIES, UNSCORED) for scoring in offered):
            return True
        return bool(self._right_or_wrong(tasks, offered))

    def _right_or_wrong(self, tasks: Sequence[Task], offered: Sequence[Scoring]) -> list[Scoring]:
        if files := self.files_of(tasks):
            return right_or_wrong(files[0], offered)
        assert self.results is not None  # A run has results or samples.
        counting_hits = []
        for scoring in offered:
            stated = as_stated(self.results, tasks, scoring)
            if stated and stated.metric.kind != "reported":
                counting_hits.append(scoring)
        return counting_hits

    def _describe(self, tasks: Sequence[Task], chosen: Scoring, group: str | None) -> RunInfo:
        names = {task.name for task in tasks}
        versions = self.settings.task_versions
        settings = replace(
            self.settings,
            metric=chosen.metric,
            filter=chosen.filter,
            task_versions={name: version for name, version in versions.items() if name in names},
        )
        benchmark = _benchmark(tasks, settings, group)
        info = RunInfo(settings=settings, benchmark=benchmark, findings=self.findings)
        if self.has_secret:
            info = info.noting(_SECRET)
        if self.results is None:
            return info.noting(_NO_RESULTS_FILE)
        return _with_results(info, self.results, tasks, chosen, group)


def _benchmark(tasks: Sequence[Task], settings: Settings, group: str | None) -> Benchmark:
    first = tasks[0]
    benchmark = on_split(first.benchmark, settings.split) if first.known else first.benchmark
    # Nothing else would tell that these are not all of the benchmark's subjects.
    has_known_size = benchmark.size or benchmark.n_subjects
    if first.subject and not has_known_size and group != settings.task:
        part = first.name if len(tasks) == 1 else f"{len(tasks)} tasks of {settings.task}"
        benchmark = replace(benchmark, title=str(group or part))
    if is_old_protocol(settings):
        benchmark = replace(benchmark, dataset=None, caveat="This is not the paper's protocol.")
    return benchmark


def _with_results(
    info: RunInfo, results: Results, tasks: Sequence[Task], chosen: Scoring, group: str | None
) -> RunInfo:
    """With what the results file says of the scores, the data set and the prompts."""
    reported = task_reports(results, tasks, chosen)
    overall = None
    if chosen.metric == UNSCORED:
        reported = [replace(report, accuracy=None) for report in reported]
    elif group:
        overall = results.score(group, chosen)
    # Other groups may weight their tasks in any way, and a single task has its own report.
    is_a_mean = len(tasks) > 1 and weighs_alike(overall, reported) is not None
    return replace(
        info,
        reported=tuple(reported),
        reported_overall=overall if tasks[0].known or is_a_mean else None,
        dataset=dataset_of(results, tasks),
        thinking=thinking(results),
        template_thinks=template_thinks(results),
        templates=templates(results, tasks),
        fewshot_layout=fewshot_layout(results, tasks[0], info.settings),
        findings=(*info.findings, *inflated_stderr(results, chosen, reported)),
    )
