"""The reruns of one model and setting, as one run whose value on each question is their mean."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

import numpy as np
from msgspec.structs import replace

from mmlu_post.analysis.pairing.checked import CheckedRun, check_run
from mmlu_post.analysis.pairing.matching import match
from mmlu_post.analysis.pool_others import with_other_scores
from mmlu_post.core.findings import Finding, note
from mmlu_post.core.ids import digest
from mmlu_post.core.run import Pool, Run, TaskReport, without_seeds
from mmlu_post.errors import InputError
from mmlu_post.stats.outcomes import Integers
from mmlu_post.stats.reruns import run_variance


def pooled(run: Run, confidence: float) -> Run:
    """The picks and replies stay those of `run`, which is the newest."""
    reruns = {rerun.run_id: rerun for rerun in run.reruns if rerun.run_id != run.run_id}
    if not reruns:
        return dataclasses.replace(run, reruns=())
    # A mean over tasks goes run by run, so each task must have its runs in the same order.
    runs = [run, *sorted(reruns.values(), key=_date, reverse=True)]
    checked = [check_run(member, confidence, keep_questions=False) for member in runs]
    _check_alike(checked)
    rows = match(checked, [rerun.name for rerun in runs]).rows if run.samples else []
    whole = _on_samples(runs, checked, rows) if run.samples else _on_scores(run, checked)
    whole = with_other_scores(whole, runs, rows)
    findings = [*whole.info.findings, _pooled_note(whole), *_of_the_others(checked)]
    run_ids = digest(sorted(member.run_id for member in runs))
    info = replace(
        whole.info,
        run_id=run_ids + digest(run_ids)[:4],
        settings=without_seeds(whole.info.settings),
        reported_overall=None,
        findings=tuple(dict.fromkeys(findings)),
    )
    return dataclasses.replace(whole, info=info, reruns=())


def _date(run: Run) -> str:
    return run.info.settings.date or ""


def _pooled_note(whole: Run) -> Finding:
    assert whole.info.pool
    scores, metric = whole.info.pool.scores, whole.info.metric
    low, high = metric.text(min(scores)), metric.text(max(scores))
    scoring = f"all score {low}" if low == high else f"score from {low} to {high}"
    sentences = [f"This is the mean of {len(scores)} runs, which {scoring}."]
    if len(scores) == 2:
        widening = "" if low == high else ", which widens the interval. A third would help most"
        sentences.append(f"Two runs tell little of their spread{widening}.")
    if whole.samples:
        sentences.append("Misses, picks and replies are the newest run's.")
    return note("pooled", " ".join(sentences))


def _check_alike(runs: Sequence[CheckedRun]) -> None:
    name = runs[0].info.name
    if any(run.scope.planned for run in runs):
        raise InputError(f"Planned runs of {name} cannot be pooled.\nLeave --pool out.")
    terms = {
        (digest(run.info.templates), run.info.settings.metric, run.info.settings.filter, len(run))
        for run in runs
    }
    if len(terms) > 1:
        raise InputError(
            f"The runs of {name} differ in their prompts, their scoring or their number of "
            "questions, so they cannot be pooled.\nChoose those that are alike with --run."
        )


def _on_samples(
    runs: Sequence[Run], checked: Sequence[CheckedRun], rows: Sequence[Integers]
) -> Run:
    newest, samples, info = runs[0], runs[0].samples, runs[0].info
    if len(rows[0]) < len(samples):
        raise InputError(
            f"The runs of {newest.name} are not on the same questions, so they cannot be pooled.\n"
            "Choose those that are with --run."
        )
    outcomes = [run.outcomes.take(at) for run, at in zip(runs, rows, strict=True)]
    values = np.array([run.values for run in outcomes], float)
    if (values != values[0]).any():
        samples = samples.replacing(value=values.mean(axis=0).tolist())
    prompts = [run.prompts[at] for run, at in zip(checked, rows, strict=True)]
    if any((other != prompts[0]).any() for other in prompts):  # Each drew its own examples.
        samples = samples.without("prompt_hash")
        layout = info.fewshot_layout and re.sub(r"seed \d+", "several seeds", info.fewshot_layout)
        info = replace(info, fewshot_layout=layout)
    info = replace(
        info,
        pool=_pool(checked, run_variance(outcomes)),
        reported=tuple(replace(report, accuracy=None) for report in info.reported),
    )
    return dataclasses.replace(newest, info=info, samples=samples)


def _on_scores(newest: Run, checked: Sequence[CheckedRun]) -> Run:
    """Without samples, the noise on each question cannot be told from the runs' own spread."""
    tallies = [run.overall for run in checked]
    pool = _pool(checked, stdev(tally.mean for tally in tallies) ** 2 / len(tallies))
    mean = replace(tallies[0], mean=fmean(tally.mean for tally in tallies))
    variances = [tally.variance for tally in tallies if tally.variance is not None]
    error = mean.slope * math.sqrt(fmean(variances)) if variances else None
    size = sum(report.size or 0 for report in newest.info.reported) or None
    report = TaskReport(
        str(newest.info.settings.task), None, mean.value, mean.n or None, size, error
    )
    metric = replace(newest.info.metric, kind="reported")
    return dataclasses.replace(
        newest, info=replace(newest.info, pool=pool, reported=(report,), metric=metric)
    )


def _pool(runs: Sequence[CheckedRun], variance: float) -> Pool:
    return Pool(tuple(run.overall.value for run in runs), variance)


def _of_the_others(runs: Sequence[CheckedRun]) -> Iterator[Finding]:
    """One void run makes the mean void. The newest run's own warnings will be found again."""
    known_codes = {finding.code for finding in runs[0].findings if finding.code != "score_mismatch"}
    for run in runs:
        for finding in run.findings:
            if finding.severity == "warning" and (
                finding.voids_score or finding.code not in known_codes
            ):
                known_codes.add(finding.code)
                when = (run.info.settings.date or run.info.run_id)[:19]
                yield replace(finding, message=f"In the run of {when}: {finding.message}")
