"""Build a `Run` from a benchmark's logs, under the metric and filter that were chosen."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding, not_utf8, note, warning
from mmlu_post.core.run import Run, RunInfo, Settings, TaskReport, build_run, other_score
from mmlu_post.core.samples import NO_SAMPLES, Samples
from mmlu_post.core.scoring import OtherAnswers, Scoring, Unread
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.location import Location
from mmlu_post.io.workers import in_workers
from mmlu_post.phrases import listed, percent
from mmlu_post.readers.finish import finished
from mmlu_post.readers.lm_eval.aggregation import Rule, rule_for
from mmlu_post.readers.lm_eval.datasets import as_its_questions_show, with_dataset_checked
from mmlu_post.readers.lm_eval.filtering import unread_in
from mmlu_post.readers.lm_eval.model_arguments import model_folders
from mmlu_post.readers.lm_eval.other_answers import other_answers
from mmlu_post.readers.lm_eval.prompts import CHARACTERS_A_TOKEN, token_limit, with_prompt_facts
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import DEFAULT_FALLBACK, Results
from mmlu_post.readers.lm_eval.samples_file import (
    UNSCORED,
    Filtered,
    Harvest,
    SamplesFile,
    Scorings,
    independent_groups,
    read_samples,
    total_size,
)
from mmlu_post.readers.lm_eval.stated import (
    Stated,
    as_stated,
    differing,
    is_confirmed,
    summed,
    weighs_alike,
)
from mmlu_post.readers.source import Wanted
from mmlu_post.stats.outcomes import Tally, total

_EXCERPT = 0.1  # Of a task's samples.


class Logs(Struct, frozen=True):
    path: Location
    results: Results | None
    tasks: tuple[Task, ...]
    files: tuple[SamplesFile, ...]
    settings: Settings

    def scored_by(self, tasks: Sequence[Task], scoring: Scoring) -> list[Task]:
        """The tasks of a group may have different metrics. One that lists none may have any."""
        if self.results is None or tasks[0].known or scoring.metric == UNSCORED:
            return list(tasks)
        scored = []
        for task in tasks:
            offered = self.results.scorings(str(task.name))
            if not offered or scoring in offered:
                scored.append(task)
        return scored

    def is_related(self, task: Task) -> bool:
        """To MMLU."""
        if self.results is None:
            return task.known or "mmlu" in str(task.name).lower()
        return self.results.is_related(task)

    def files_of(self, tasks: Sequence[Task]) -> list[SamplesFile]:
        if len(tasks) == len(self.tasks):
            return list(self.files)
        names = {None, *(task.name for task in tasks)}  # An unnamed task may be any of them.
        files = []
        for file in self.files:
            if any(task.name in names for task in file.tasks.values()):
                files.append(file)
        return files


class _Rebuilt(NamedTuple):
    info: RunInfo
    samples: Samples


class Reading(NamedTuple):
    logs: Logs
    wanted: Wanted
    named: Sequence[Task]
    tasks: Sequence[Task]  # Those that have the scoring.
    offered: Sequence[Scoring]
    chosen: Scoring

    @property
    def follows_group(self) -> bool:
        """Whether hits add up as lm-eval adds them. MMLU and its kin count each question once."""
        if self.wanted.follows_group is None:
            return not self.logs.is_related(self.tasks[0])
        return self.wanted.follows_group and not self.tasks[0].known

    def rule(self, scoring: Scoring) -> Rule:
        if self.logs.results is None:
            return rule_for(scoring.metric)
        task = self.logs.scored_by(self.named, scoring)[0]
        return self.logs.results.rule(str(task.name), scoring.metric)

    def with_samples(self, info: RunInfo) -> Run:
        files = self.logs.files_of(self.tasks)
        if not files:
            raise self._no_samples()
        if self.rule(self.chosen).metric.kind == "reported":
            return self._not_rebuilt(info)
        limit = token_limit(self.logs.results, self.logs.settings)
        harvests = self._harvests(files, limit)
        logged = Samples.joined([harvest.samples for harvest in harvests])
        samples = self._of_wanted_tasks(logged)

        uneven_files = [harvest.uneven for harvest in harvests if harvest.uneven]
        if not (samples or uneven_files):
            raise self._no_samples()
        if excerpt := _only_an_excerpt(info, samples):
            return self.as_stated(info.noting(excerpt))
        if uneven_files:
            raise bad_file(uneven_files[0], "its filters have different numbers of samples")

        if self.chosen.metric == UNSCORED:
            info = _scored_by_us(info, generated=bool(samples.has("reply")[0]))
        elif rebuilt := self._rebuilt(info, harvests, samples):
            info = rebuilt.info
            samples = rebuilt.samples
        else:
            return self._not_rebuilt(info, harvests)

        reordered = any(harvest.reordered for harvest in harvests)
        if reordered or not info.picks_known or any(harvest.picks_unknown for harvest in harvests):
            info = _with_picks_unknown(info, reordered=reordered)
            samples = _without_picks(samples)
        info = as_its_questions_show(info, self.tasks[0], samples)
        info = self._with_other_scores(info, harvests)
        if len(samples) == len(logged):  # Else these facts take in other tasks too.
            info = with_prompt_facts(info, self._configs(), files, harvests, limit)
        run = self._finished(info, samples, harvests)
        return dataclasses.replace(run, other_answers=self._other_answers(run, harvests))

    def _no_samples(self) -> InputError:
        return InputError(f"{self.logs.path} has no samples of that task.\nChoose another --task.")

    def _scorings(self) -> Scorings:
        rules = {
            scoring: self.rule(scoring)
            for scoring in self.offered
            if self.tasks[0] in self.logs.scored_by(self.named, scoring)
        }
        fallbacks = {DEFAULT_FALLBACK}
        if results := self.logs.results:
            for task in self.tasks:
                fallbacks |= results.fallbacks(str(task.name))
        return Scorings(self.chosen, rules, frozenset(fallbacks))

    def _harvests(self, files: Sequence[SamplesFile], token_limit: int | None) -> list[Harvest]:
        longest_prompt = token_limit * CHARACTERS_A_TOKEN if token_limit else None
        read = partial(read_samples, self._scorings(), self.logs.tasks, longest_prompt)
        with in_workers(read, independent_groups(files), total_size(files)) as harvests:
            return list(harvests)

    def _of_wanted_tasks(self, logged: Samples) -> Samples:
        if len(self.tasks) == len(self.logs.tasks):
            return logged
        names = [str(task.name) for task in self.tasks]
        return logged.where(np.isin(logged.values("task"), names))

    def _configs(self) -> dict[str, dict[str, Any]]:
        configs = self.logs.results.configs if self.logs.results else {}
        return {str(task.name): configs.get(str(task.name), {}) for task in self.tasks}

    def _finished(self, info: RunInfo, samples: Samples, harvests: Sequence[Harvest]) -> Run:
        if any(harvest.not_utf8 for harvest in harvests):
            info = info.noting(not_utf8("Some of the text"))
        folders = model_folders(self.logs.results) if self.logs.results else ()
        repeats = sum(harvest.repeats for harvest in harvests)
        return finished(with_dataset_checked(info, samples), samples, repeats, folders)

    def _tallies(self, harvests: Sequence[Harvest], scoring: Scoring) -> dict[str | None, Tally]:
        """By task. Empty unless the samples of all add up."""
        wants_all = len(self.tasks) == len(self.logs.tasks)
        names = {None, *(task.name for task in self.tasks)}
        tallies = {}
        for harvest in harvests:
            for task, tally in harvest.tallies.get(scoring, {}).items():
                if wants_all or task in names:
                    if not tally:
                        return {}
                    tallies[task] = tally
        return tallies

    def _filtered(self, harvests: Sequence[Harvest], scoring: Scoring) -> list[Filtered]:
        wants_all = len(self.tasks) == len(self.logs.tasks)
        names = {None, *(task.name for task in self.tasks)}
        return [
            filtered
            for harvest in harvests
            for task, filtered in harvest.filtered.get(scoring.filter, {}).items()
            if wants_all or task in names
        ]

    def _unread(self, harvests: Sequence[Harvest], scoring: Scoring) -> Unread | UnsetType:
        if scoring.metric == UNSCORED:  # We read the replies ourselves.
            return UNSET
        counts = [filtered.count for filtered in self._filtered(harvests, scoring)]
        return unread_in(counts) or UNSET

    def _other_answers(self, run: Run, harvests: Sequence[Harvest]) -> dict[Scoring, OtherAnswers]:
        """Of those other scores that the samples add up to."""
        rebuilt = [other for other in run.info.other_scores if other.about.kind != "reported"]
        if not rebuilt:
            return {}
        scorings = self._scorings()
        by_scoring = {}
        for other in rebuilt:
            parts = self._filtered(harvests, other.scoring)
            logged = [row for filtered in parts for row in filtered.rows]
            if answers := other_answers(logged, scorings.column(other.scoring), run.samples):
                by_scoring[other.scoring] = answers
        return by_scoring

    def _rebuilt(
        self, info: RunInfo, harvests: Sequence[Harvest], samples: Samples
    ) -> _Rebuilt | None:
        """None if the score is not the sum of these samples that we take it for."""
        rule = self.rule(self.chosen)
        tallies = self._tallies(harvests, self.chosen)
        if not tallies:
            return None
        whole = total(tallies.values())
        adds_hits = whole.hits is not None and not self.follows_group
        if rule.is_guess and adds_hits:
            info = _without_estimates(info, differing(info.reported, tallies))
        elif rule.is_guess and not is_confirmed(info.reported, tallies):
            return None
        if not adds_hits and self._has_score_of_group():
            alike = weighs_alike(info.reported_overall, info.reported)
            if alike is None or rule.metric.scale == "log" or samples.in_use(["denominator"]):
                return None
            info = replace(info, subjects_count_alike=alike)
        metric = rule.within(whole.scale == "share")
        if whole.hits is not None:
            return _Rebuilt(replace(info, metric=metric), samples)
        if metric.kind == "mean" and samples.in_use(["denominator"]):
            metric = replace(metric, kind="list")
        return _Rebuilt(replace(info, metric=metric, picks_known=False), _as_values(samples))

    def _has_score_of_group(self) -> bool:
        results = self.logs.results
        if results is None or len(self.tasks) < 2:
            return False
        group = results.group_of(self.named)
        return group is not None and results.score(group, self.chosen) is not None

    def _not_rebuilt(self, info: RunInfo, harvests: Sequence[Harvest] = ()) -> Run:
        if self.logs.results is None:
            problem = f"its {self.chosen.metric} cannot be rebuilt from the samples"
            raise bad_file(self.logs.path, problem, "Put results_*.json beside them.")
        message = (
            f"Its {self.chosen.metric} cannot be rebuilt from the samples, so the score and its "
            "standard error are the harness's."
        )
        return self.as_stated(info.noting(note("other_aggregate", message)), harvests)

    def as_stated(self, info: RunInfo, harvests: Sequence[Harvest] = ()) -> Run:
        """A run without samples, whose score is the results file's."""
        is_known = self.tasks[0].known
        lacks_size = any(report.n is None for report in info.reported)
        is_printed = self.logs.results is not None and self.logs.results.is_printed
        if lacks_size and is_printed and len(self.tasks) == 1:
            is_known = False  # Its score and standard error are all that there is.
        if is_known and lacks_size:
            fix = "Put the samples beside it, or give the score to `mmlu-post margin -n QUESTIONS`."
            raise bad_file(self.logs.path, "it does not tell how many questions were asked", fix)
        stated = self._stated(self.tasks, self.chosen)
        must_count = is_known and self.chosen.metric in (*ACCURACIES, UNSCORED)
        if stated is None or (must_count and stated.metric.kind == "reported"):
            kind = "count of right answers" if must_count else "number"
            raise bad_file(
                self.logs.path,
                f"there are no samples, and its {self.chosen.metric} is not a {kind} that we can "
                "put a margin on",
                "Put the samples files beside it, or run lm_eval again with --log_samples.",
            )
        info = replace(
            info,
            metric=stated.metric,
            reported=tuple(stated.reports),
            subjects_count_alike=stated.alike,
        )
        info = with_dataset_checked(self._with_other_scores(info, harvests), NO_SAMPLES)
        return build_run(info, NO_SAMPLES)

    def _stated(self, tasks: Sequence[Task], scoring: Scoring) -> Stated | None:
        results = self.logs.results
        if results is None or scoring.metric == UNSCORED:
            return None
        group = results.group_of(self.named)
        return as_stated(results, tasks, scoring, group, follow_group=self.follows_group)

    def _with_other_scores(self, info: RunInfo, harvests: Sequence[Harvest]) -> RunInfo:
        """From the samples where they add up, and else from the results file."""
        results = self.logs.results
        others = []
        for scoring in self.offered:
            if scoring == self.chosen:
                continue
            tasks = self.logs.scored_by(self.named, scoring)
            rule = self.rule(scoring)
            reports = task_reports(results, tasks, scoring) if results else []
            unread = self._unread(harvests, scoring)
            ours = self._tallies(harvests, scoring) if tasks == self.tasks else {}
            if ours and (not rule.is_guess or is_confirmed(reports, ours)):
                tally = summed(list(ours.values()), alike=info.subjects_count_alike)
                metric = rule.within(tally.scale == "share")
                others.append(other_score(scoring, tally, metric, unread))
                if mismatches := differing(reports, ours):
                    info = info.noting(_score_mismatch(scoring, mismatches))
            elif stated := self._stated(tasks, scoring):
                metric = replace(stated.metric, kind="reported")
                others.append(other_score(scoring, stated.tally, metric, unread))
        return replace(info, other_scores=tuple(others), unread=self._unread(harvests, self.chosen))


def _score_mismatch(scoring: Scoring, reports: Sequence[TaskReport]) -> Finding:
    tasks = listed(report.task for report in reports)
    return warning(
        "score_mismatch",
        f"The samples do not give the reported {scoring.metric} in {tasks}. Copy the files again.",
    )


def _as_values(samples: Samples) -> Samples:
    """Some scores are 0 or 1 by chance, and were taken for hits."""
    values = zip(samples.values("value"), samples.correct.tolist(), strict=True)
    filled = {"value": [float(hit) if value is None else value for value, hit in values]}
    if samples.in_use(["denominator"]):
        filled["denominator"] = [1.0 if n is None else n for n in samples.values("denominator")]
    return samples.replacing(**filled).without("correct")


def _only_an_excerpt(info: RunInfo, samples: Samples) -> Finding | None:
    """People keep a few samples of each task to show. Those are no run, but the scores are."""
    logged = Counter(samples.values("task"))
    sizes = {report.task: report.n or 0 for report in info.reported}
    if any(n >= _EXCERPT * sizes.get(task, 0) for task, n in logged.items()):
        return None
    # Some versions claim to have scored every question where --samples chose a few.
    scores = {report.accuracy for report in info.reported}
    if not scores or None in scores or scores in ({0}, {1}):
        return None
    return warning(
        "missing_samples",
        f"The logs hold only {len(samples):,} of the {sum(sizes.values()):,} samples, so they are "
        "left aside, and the scores are the results file's. For more, copy the whole files.",
    )


def _without_estimates(info: RunInfo, estimates: Sequence[TaskReport]) -> RunInfo:
    """Some tasks, such as tinyMMLU, report an estimate of their own in place of the mean."""
    if not estimates:
        return info
    scores = [f"{percent(report.accuracy or 0, 2)} for {report.task}" for report in estimates]
    message = (
        f"The results file gives {listed(scores)}, by a formula of the task's own. Our score and "
        "its margin are the share of right answers."
    )
    estimated = {report.task for report in estimates}
    reported = tuple(
        replace(report, accuracy=None) if report.task in estimated else report
        for report in info.reported
    )
    info = replace(info, reported=reported, reported_overall=None)
    return info.noting(note("other_aggregate", message))


def _scored_by_us(info: RunInfo, *, generated: bool) -> RunInfo:
    rule = "our cautious reading of each reply" if generated else "the likeliest option"
    message = f"lm-eval logged no right-or-wrong score, so mmlu-post scored this run, by {rule}."
    metric = "reextracted" if generated else "acc"
    settings = replace(info.settings, metric=metric, scored_by="mmlu-post")
    return replace(info, settings=settings).noting(note("scored_by_us", message))


def _with_picks_unknown(info: RunInfo, *, reordered: bool) -> RunInfo:
    if info.settings.scored_by != "harness":
        raise InputError(
            "This task has no options, or an order of its own for them, so we cannot score it.\n"
            "Run lm_eval again with a right-or-wrong metric, and without --predict_only."
        )
    if reordered:
        message = (
            "The task's targets are not its documents' keys, so it seems to reorder the options. "
            "Its scores stand, but which option a miss picked is unknown, and left out."
        )
        info = info.noting(note("options_reordered", message))
    return replace(info, picks_known=False)


def _without_picks(samples: Samples) -> Samples:
    """Only a hit still tells what was picked."""
    answers = zip(samples.values("key"), samples.correct, strict=True)
    picks = [key if hit else None for key, hit in answers]
    return samples.replacing(pick=picks).without("loglikelihoods", "reextracted_pick")
