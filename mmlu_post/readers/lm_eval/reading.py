"""Build a `Run` from a benchmark's logs, under the metric and filter that were chosen."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding, not_utf8, note, warning
from mmlu_post.core.run import OtherScore, Run, RunInfo, Settings, TaskReport, build_run
from mmlu_post.core.samples import NO_SAMPLES, Samples
from mmlu_post.errors import InputError, bad_file
from mmlu_post.io.location import Location
from mmlu_post.io.workers import in_workers
from mmlu_post.phrases import listed, percent
from mmlu_post.readers.finish import finished
from mmlu_post.readers.lm_eval.aggregation import Rule, rule_for
from mmlu_post.readers.lm_eval.datasets import as_its_questions_show, with_dataset_checked
from mmlu_post.readers.lm_eval.model_arguments import model_folders
from mmlu_post.readers.lm_eval.prompts import CHARACTERS_A_TOKEN, token_limit, with_prompt_facts
from mmlu_post.readers.lm_eval.reports import task_reports
from mmlu_post.readers.lm_eval.results_file import Results, Scoring
from mmlu_post.readers.lm_eval.samples_file import (
    UNSCORED,
    Harvest,
    SamplesFile,
    Scorings,
    independent_groups,
    read_samples,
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
        """The tasks of a group may have different metrics."""
        if self.results is None or tasks[0].known or scoring.metric == UNSCORED:
            return list(tasks)
        scorings = self.results.scorings
        return [task for task in tasks if scoring in (scorings(str(task.name)) or [scoring])]

    def files_of(self, tasks: Sequence[Task]) -> list[SamplesFile]:
        names = {None, *(task.name for task in tasks)}
        if len(tasks) == len(self.tasks):
            return list(self.files)
        return [file for file in self.files if any(t.name in names for t in file.tasks.values())]


class Reading(NamedTuple):
    logs: Logs
    wanted: Wanted
    named: Sequence[Task]
    tasks: Sequence[Task]  # Those that have the scoring.
    offered: Sequence[Scoring]
    chosen: Scoring

    @property
    def follows_group(self) -> bool:
        return self.wanted.published and not self.tasks[0].known

    def rule(self, scoring: Scoring) -> Rule:
        results, task = self.logs.results, self.logs.scored_by(self.named, scoring)[0]
        return results.rule(str(task.name), scoring.metric) if results else rule_for(scoring.metric)

    def with_samples(self, info: RunInfo) -> Run:
        results, tasks, rule = self.logs.results, self.tasks, self.rule(self.chosen)
        files = self.logs.files_of(tasks)
        if not files:
            raise InputError(
                f"{self.logs.path} has no samples of that task.\nChoose another --task."
            )
        if rule.metric.kind == "reported":
            return self._not_rebuilt(info)
        limit = token_limit(results, self.logs.settings)
        harvests = self._harvests(files, limit)
        samples = logged = Samples.joined([harvest.samples for harvest in harvests])
        if len(tasks) < len(self.logs.tasks):
            samples = logged.where(np.isin(logged.values("task"), [str(t.name) for t in tasks]))
        uneven = next((harvest.uneven for harvest in harvests if harvest.uneven), None)
        if not (samples or uneven):
            raise InputError(
                f"{self.logs.path} has no samples of that task.\nChoose another --task."
            )
        if excerpt := _only_an_excerpt(info, samples):
            return self.as_stated(info.noting(excerpt))
        if uneven:
            raise bad_file(uneven, "its filters have different numbers of samples")
        if self.chosen.metric == UNSCORED:
            info = _scored_by_us(info, generated=bool(samples.has("reply")[0]))
        elif (rebuilt := self._rebuilt(info, harvests, samples)) is None:
            return self._not_rebuilt(info, harvests)
        else:
            info, samples = rebuilt
        if not info.picks_known or any(h.reordered or h.picks_unknown for h in harvests):
            info, samples = _without_picks(info, samples, any(h.reordered for h in harvests))
        info = self._with_other_scores(as_its_questions_show(info, tasks[0], samples), harvests)
        if len(samples) == len(logged):  # Else these facts take in other tasks too.
            config = results.configs.get(str(tasks[0].name), {}) if results else {}
            info = with_prompt_facts(info, config, files, harvests, limit)
        if any(harvest.not_utf8 for harvest in harvests):
            info = info.noting(not_utf8("Some of the text"))
        folders = model_folders(results) if results else ()
        repeats = sum(harvest.repeats for harvest in harvests)
        return finished(with_dataset_checked(info, samples), samples, repeats, folders)

    def _harvests(self, files: Sequence[SamplesFile], limit: int | None) -> list[Harvest]:
        logged = [s for s in self.offered if self.tasks[0] in self.logs.scored_by(self.named, s)]
        scorings = Scorings(self.chosen, {s: self.rule(s) for s in logged})
        read = partial(
            read_samples, scorings, self.logs.tasks, limit and limit * CHARACTERS_A_TOKEN
        )
        size = sum(file.path.size() for file in files)
        with in_workers(read, independent_groups(files), size) as parts:
            return list(parts)

    def _tallies(self, harvests: Sequence[Harvest], scoring: Scoring) -> dict[str | None, Tally]:
        """By task. Empty unless the samples of all add up."""
        names = {None, *(task.name for task in self.tasks)}
        found = {
            task: tally
            for harvest in harvests
            for task, tally in harvest.tallies.get(scoring, {}).items()
            if task in names or len(self.tasks) == len(self.logs.tasks)
        }
        usable = {task: tally for task, tally in found.items() if tally}
        return usable if len(usable) == len(found) else {}

    def _rebuilt(
        self, info: RunInfo, harvests: Sequence[Harvest], samples: Samples
    ) -> tuple[RunInfo, Samples] | None:
        """None if the score is not the sum of these samples that we take it for."""
        rule, results = self.rule(self.chosen), self.logs.results
        if not (tallies := self._tallies(harvests, self.chosen)):
            return None
        whole = total(tallies.values())
        adds_hits = whole.hits is not None and not self.follows_group
        if rule.is_guess and adds_hits:
            info = _without_estimates(info, differing(info.reported, tallies))
        elif rule.is_guess and not is_confirmed(info.reported, tallies):
            return None
        group = results.group_of(self.named) if results and self.tasks[1:] else None
        if results and group and not adds_hits and results.score(group, self.chosen) is not None:
            alike = weighs_alike(info.reported_overall, info.reported)
            if alike is None or rule.metric.scale == "log" or samples.in_use(["denominator"]):
                return None
            info = replace(info, subjects_count_alike=alike)
        metric = rule.within(whole.scale == "share")
        if whole.hits is not None:
            return replace(info, metric=metric), samples
        is_list = metric.kind == "mean" and samples.in_use(["denominator"])
        metric = replace(metric, kind="list") if is_list else metric
        return replace(info, metric=metric, picks_known=False), _as_values(samples)

    def _not_rebuilt(self, info: RunInfo, harvests: Sequence[Harvest] = ()) -> Run:
        if self.logs.results is None:
            problem = f"its {self.chosen.metric} cannot be rebuilt from the samples"
            raise bad_file(self.logs.path, problem, "Put results_*.json beside them.")
        said = (
            f"Its {self.chosen.metric} cannot be rebuilt from the samples, so the score and its "
            "standard error are the harness's."
        )
        return self.as_stated(info.noting(note("other_aggregate", said)), harvests)

    def as_stated(self, info: RunInfo, harvests: Sequence[Harvest] = ()) -> Run:
        results, path = self.logs.results, self.logs.path
        assert results is not None  # A run has results or samples.
        if self.tasks[0].known and any(report.n is None for report in info.reported):
            fix = "Put the samples beside it, or give the score to `mmlu-post margin -n QUESTIONS`."
            raise bad_file(path, "it does not tell how many questions were asked", fix)
        stated = self._stated(results, self.tasks, self.chosen)
        must_count = self.tasks[0].known and self.chosen.metric in (*ACCURACIES, UNSCORED)
        if stated is None or (must_count and stated.metric.kind == "reported"):
            kind = "count of right answers" if must_count else "number"
            raise bad_file(
                path,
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

    def _stated(self, results: Results, tasks: Sequence[Task], scoring: Scoring) -> Stated | None:
        if scoring.metric == UNSCORED:
            return None
        group = results.group_of(self.named)
        return as_stated(results, tasks, scoring, group, follow_group=self.follows_group)

    def _with_other_scores(self, info: RunInfo, harvests: Sequence[Harvest]) -> RunInfo:
        """From the samples where they add up, and else from the results file."""
        results, others = self.logs.results, []
        for scoring in self.offered:
            if scoring == self.chosen:
                continue
            tasks, rule = self.logs.scored_by(self.named, scoring), self.rule(scoring)
            reports = task_reports(results, tasks, scoring) if results else []
            ours = self._tallies(harvests, scoring) if tasks == self.tasks else {}
            if ours and (not rule.is_guess or is_confirmed(reports, ours)):
                tally = summed(list(ours.values()), alike=info.subjects_count_alike)
                metric = rule.within(tally.scale == "share")
                if odd := listed(report.task for report in differing(reports, ours)):
                    said = f"The samples do not give the reported {scoring.metric} in {odd}."
                    info = info.noting(warning("score_mismatch", f"{said} Copy the files again."))
            elif results and (stated := self._stated(results, tasks, scoring)):
                tally, metric = stated.tally, replace(stated.metric, kind="reported")
            else:
                continue
            summary = tally if tally.hits is None else None
            others.append(OtherScore(*scoring, tally.hits, tally.n, metric, summary))
        return replace(info, other_scores=tuple(others))


def _as_values(samples: Samples) -> Samples:
    """Some scores are 0 or 1 by chance, and were taken for hits."""
    values = zip(samples.values("value"), samples.correct.tolist(), strict=True)
    filled = {"value": [float(hit) if value is None else value for value, hit in values]}
    if samples.in_use(["denominator"]):
        filled["denominator"] = [1.0 if n is None else n for n in samples.values("denominator")]
    return samples.replacing(**filled).without("correct")


def _only_an_excerpt(info: RunInfo, samples: Samples) -> Finding | None:
    """People keep a few samples of each task to show. Those are no run, but the scores are."""
    logged, sizes = Counter(samples.values("task")), {r.task: r.n or 0 for r in info.reported}
    few = all(n < _EXCERPT * sizes.get(task, 0) for task, n in logged.items())
    # Some versions claim to have scored every question where --samples chose a few.
    scores = {report.accuracy for report in info.reported}
    if not few or None in scores or scores in ({0}, {1}, set()):
        return None
    return warning(
        "missing_samples",
        f"The logs hold only {len(samples):,} of the {sum(sizes.values()):,} samples, so they are "
        "left aside, and the scores are the results file's. For more, copy the whole files.",
    )


def _without_estimates(info: RunInfo, estimates: Sequence[TaskReport]) -> RunInfo:
    """Some tasks, such as tinyMMLU, report an estimate of their own in place of the mean."""
    if not (odd := {report.task: report.accuracy or 0 for report in estimates}):
        return info
    message = (
        f"The results file gives {listed(f'{percent(p, 2)} for {task}' for task, p in odd.items())}"
        ", by a formula of the task's own. Our score and its margin are the share of right answers."
    )
    return replace(
        info,
        reported=tuple(replace(r, accuracy=None) if r.task in odd else r for r in info.reported),
        reported_overall=None,
        findings=(*info.findings, note("other_aggregate", message)),
    )


def _scored_by_us(info: RunInfo, *, generated: bool) -> RunInfo:
    rule = "our cautious reading of each reply" if generated else "the likeliest option"
    message = f"lm-eval logged no right-or-wrong score, so mmlu-post scored this run, by {rule}."
    metric = "reextracted" if generated else "acc"
    return replace(
        info,
        settings=replace(info.settings, metric=metric, scored_by="mmlu-post"),
        findings=(*info.findings, note("scored_by_us", message)),
    )


def _without_picks(info: RunInfo, samples: Samples, reordered: bool) -> tuple[RunInfo, Samples]:
    if info.settings.scored_by != "harness":
        raise InputError(
            "This task has no options, or an order of its own for them, so we cannot score it.\n"
            "Run lm_eval again with a right-or-wrong metric, and without --predict_only."
        )
    message = (
        "The task's targets are not its documents' keys, so it seems to reorder the options. "
        "Its scores stand, but which option a miss picked is unknown, and left out."
    )
    findings = (*info.findings, *([note("options_reordered", message)] if reordered else []))
    answers = zip(samples.values("key"), samples.correct, strict=True)
    unknown = samples.replacing(pick=[key if hit else None for key, hit in answers])
    unknown = unknown.without("loglikelihoods", "reextracted_pick")
    return replace(info, picks_known=False, findings=findings), unknown
