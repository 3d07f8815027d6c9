"""One benchmark of an lm-eval call: which scores it offers, and what describes its run."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from mmlu_post.catalogue.metrics import ACCURACIES, main_score
from mmlu_post.catalogue.variants import Task, is_old_protocol, on_split
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import Benchmark, Run, RunInfo, Settings
from mmlu_post.core.scoring import Scoring
from mmlu_post.phrases import listed
from mmlu_post.readers.dead_scores import with_dead_twins_marked
from mmlu_post.readers.lm_eval.call_keys import chosen_samples
from mmlu_post.readers.lm_eval.datasets import dataset_of
from mmlu_post.readers.lm_eval.fingerprints import (
    fewshot_layout,
    template_thinks,
    templates,
    thinking,
)
from mmlu_post.readers.lm_eval.loading import loading_of
from mmlu_post.readers.lm_eval.reading import Logs, Reading
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results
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
        named = [task for task in self.tasks if not wanted.tasks or task.name in wanted.tasks]
        if wanted.scores_only and self.files and not self._needs_samples(named, wanted):
            return replace(self, files=()).read(wanted)
        offered = self._offered(named, wanted)
        chosen = self._chosen(named, offered, wanted)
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
        run = reading.with_samples(info) if self.files else reading.as_stated(info)
        return dataclasses.replace(run, info=with_dead_twins_marked(run.info))

    def _needs_samples(self, tasks: Sequence[Task], wanted: Wanted) -> bool:
        """Only they tell a dead score, or a planned run, whose score is not the model's."""
        if self.results is None or chosen_samples(self.results, self.settings, self.tasks):
            return True
        are_at_hand = all(file.path.is_on_disk for file in self.files)
        return are_at_hand and not wanted.default and _may_be_dead(self.results, tasks[0])

    def _chosen(self, tasks: Sequence[Task], offered: Sequence[Scoring], wanted: Wanted) -> Scoring:
        task = str(tasks[0].name)
        chosen = choose_scoring(task, offered, wanted)
        is_open = not (wanted.metric or wanted.default or chosen.metric in (*ACCURACIES, UNSCORED))
        if is_open and self.is_related(tasks[0]):
            # MMLU's kin is judged by its right answers, whatever their metric is called.
            rivals = [scoring for scoring in offered if scoring.filter == chosen.filter]
            return main_score(task, self._right_or_wrong(tasks, rivals) or rivals)
        return chosen

    def _offered(self, tasks: Sequence[Task], wanted: Wanted) -> list[Scoring]:
        results = self.results
        if results is None:
            return logged_scorings(self.files[0], []) if self.files else []
        of_all_tasks = [scoring for task in tasks for scoring in results.scorings(str(task.name))]
        offered = _with_a_total(results, tasks, list(dict.fromkeys(of_all_tasks)))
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


def _may_be_dead(results: Results, task: Task) -> bool:
    """Whether its main score is below a half, and another filter finds more right answers."""
    name = str(task.name)
    offered = results.scorings(name)
    if len(offered) < 2:
        return False
    main = main_score(name, offered)
    score = results.score(name, main) or 0
    rivals = [results.score(name, other) or 0 for other in offered if other.filter != main.filter]
    return score < 0.5 and any(rival > score for rival in rivals)


def _with_a_total(results: Results, tasks: Sequence[Task], offered: list[Scoring]) -> list[Scoring]:
    """A figure of a whole corpus, such as BLEU, has none unless the tasks' group states it."""
    group = results.group_of(tasks) if len(tasks) > 1 else None
    if group is None:
        return offered
    totalled = []
    for scoring in offered:
        is_of_corpus = results.rule(str(tasks[0].name), scoring.metric).metric.kind == "reported"
        if not is_of_corpus or results.score(group, scoring) is not None:
            totalled.append(scoring)
    return totalled or offered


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
        may_be_cut=any(task.name in results.may_be_cut for task in tasks),
        dataset=dataset_of(results, tasks),
        loading=loading_of(results, tasks),
        thinking=thinking(results),
        template_thinks=template_thinks(results),
        templates=templates(results, tasks),
        fewshot_layout=fewshot_layout(results, tasks[0], info.settings),
        findings=(*info.findings, *inflated_stderr(results, chosen, reported)),
    )
