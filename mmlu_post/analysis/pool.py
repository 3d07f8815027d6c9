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
    copies = {own.run_id: own for own in run.reruns if own.run_id != run.run_id}
    runs = [run, *copies.values()]
    if not copies:
        return dataclasses.replace(run, reruns=())
    checked = [check_run(own, confidence, keep_questions=False) for own in runs]
    _check_alike(checked)
    rows = match(checked, [rerun.name for rerun in runs]).rows if run.samples else []
    whole = _on_samples(runs, checked, rows) if run.samples else _on_scores(run, checked)
    whole = with_other_scores(whole, runs, rows)
    info = whole.info
    assert info.pool
    low, high = (info.metric.text(end(info.pool.scores)) for end in (min, max))
    said = f"This is the mean of {len(runs)} runs, which score from {low} to {high}."
    said = said if low != high else f"This is the mean of {len(runs)} runs, which all score {low}."
    said += " Two runs tell little of their spread." * (len(runs) == 2)
    said += " Misses, picks and replies are the newest run's." * bool(run.samples)
    findings = [*info.findings, note("pooled", said), *_of_the_others(checked)]
    info = replace(
        info,
        run_id=(ids := digest(sorted(own.run_id for own in runs))) + digest(ids)[:4],
        settings=without_seeds(info.settings),
        reported_overall=None,
        findings=tuple(dict.fromkeys(findings)),
    )
    return dataclasses.replace(whole, info=info, reruns=())


def _check_alike(runs: Sequence[CheckedRun]) -> None:
    name = runs[0].info.name
    if any(own.scope.planned for own in runs):
        raise InputError(f"Planned runs of {name} cannot be pooled.\nLeave --pool out.")
    terms = {
        (digest(own.info.templates), own.info.settings.metric, own.info.settings.filter, len(own))
        for own in runs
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
    outcomes = [own.outcomes.take(at) for own, at in zip(runs, rows, strict=True)]
    values = np.array([own.values for own in outcomes], float)
    if (values != values[0]).any():
        samples = samples.replacing(value=values.mean(axis=0).tolist())
    prompts = [own.prompts[at] for own, at in zip(checked, rows, strict=True)]
    if any((own != prompts[0]).any() for own in prompts):  # Each drew its own examples.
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
    tallies = [own.overall for own in checked]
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
    return Pool(tuple(own.overall.value for own in runs), variance)


def _of_the_others(runs: Sequence[CheckedRun]) -> Iterator[Finding]:
    """One void run makes the mean void. The newest run's own warnings will be found again."""
    said = {finding.code for finding in runs[0].findings if finding.code != "score_mismatch"}
    for own in runs:
        for finding in own.findings:
            if finding.severity == "warning" and (finding.voids_score or finding.code not in said):
                said.add(finding.code)
                when = (own.info.settings.date or own.info.run_id)[:19]
                yield replace(finding, message=f"In the run of {when}: {finding.message}")
