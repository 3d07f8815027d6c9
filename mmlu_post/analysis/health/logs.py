"""Checks that the logs are whole, agree with each other and follow the usual protocol."""

import math
from collections.abc import Iterator

import numpy as np

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence, LoggedTask
from mmlu_post.analysis.whole import NO_RANDOM_DRAW
from mmlu_post.catalogue.subjects import TEST_SIZE
from mmlu_post.catalogue.variants import is_old_protocol, is_test_split
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.metric import Metric, same_score
from mmlu_post.core.run import oldest_harness
from mmlu_post.phrases import counted, listed

_FIRST_WITH_SAMPLES_OPTION = (0, 4, 9)


def partial_run(evidence: Evidence) -> Iterator[Finding]:
    info, scope = evidence.run.info, evidence.scope
    if scope.oversized:
        advice = "Check the task's data set, and that the folder does not mix two runs."
        yield warning("unexpected_size", f"This run has {scope.phrase}. {advice}")
    elif scope.planned:
        yield note(
            "planned_run",
            f"A plan chose these {evidence.overall.n:,} questions, leaning to its baseline's close "
            "calls. They tell no subject's score, and allow no label audit.",
        )
    elif scope.size_unknown:
        yield note(
            "size_unknown",
            "The table does not show whether this run is whole. Put the line that lm-eval prints "
            "above it back, or use its results file.",
        )
    elif not scope.complete:
        facts = _what_is_here(evidence) or ["its standard error is too large for all of it"]
        caveat = f"{NO_RANDOM_DRAW} " if info.settings.limit and evidence.real_sizes else ""
        yield warning(
            "partial_run",
            f"Only part of {info.benchmark.title} is here: {', '.join(facts)}. {caveat}"
            "Use a whole run before you set its score beside published ones.",
        )


def _what_is_here(evidence: Evidence) -> list[str]:
    info = evidence.run.info
    limit = info.settings.limit
    facts = []
    if evidence.overall.n:
        facts.append(counted(evidence.overall.n, "question"))
    n_subjects = len(evidence.subjects)
    if n_subjects < (info.benchmark.n_subjects or 0) and evidence.run.samples:
        facts.append(f"{n_subjects} of {info.benchmark.n_subjects} subjects")
    if limit and limit < TEST_SIZE / 2:
        flag = "max_eval_instances" if info.settings.harness == "helm" else "--limit"
        facts.append(f"{flag} {limit:g}")
    is_subset = any(report.n < (report.size or 0) for report in info.reported if report.n)
    if is_subset and not limit and oldest_harness(info.settings) >= _FIRST_WITH_SAMPLES_OPTION:
        facts.append("chosen with --samples (if by a plan, their score is biased by design)")
    return facts


def missing_samples(evidence: Evidence) -> Iterator[Finding]:
    missing = {task.report.task: task.n_missing for task in evidence.tasks if task.n_missing}
    if not missing:
        return
    info = evidence.run.info
    scores = ""
    if info.reported_overall is not None:
        theirs = info.metric.text(info.reported_overall)
        ours = info.metric.text(evidence.overall.value)
        scores = f" It says {theirs}; the samples that are here give {ours}."
    yield warning(
        "missing_samples",
        f"The results file counts {counted(sum(missing.values()), 'sample')} that the logs lack, "
        f"in {listed(missing)}.{scores} Copy those files again, or wait if lm-eval is still "
        "writing.",
    )


def score_mismatch(evidence: Evidence) -> Iterator[Finding]:
    info = evidence.run.info
    advice = "The files were edited or are of different runs; copy them again."
    wrong = [_both_scores(task, info.metric) for task in evidence.tasks if _disagrees(task)]
    if wrong:
        yield warning(
            "score_mismatch",
            f"The samples do not give the reported score in {listed(wrong, 2)}. {advice}",
            voids_score=True,
        )
        return
    claimed, ours = info.reported_overall, evidence.overall.value
    is_short = any(task.n_missing for task in evidence.tasks)
    if claimed is None or is_short or same_score(claimed, ours):
        return
    text = info.metric.text
    facts = f"The results file says {text(claimed, 2)}, its tasks {text(ours, 2)}"
    scores = [report.accuracy for report in info.reported if report.accuracy is not None]
    if scores and same_score(claimed, math.fsum(scores) / len(scores)):
        yield note("unweighted_group", f"{facts}: it gives the mean of the tasks (macro).")
    else:
        yield warning("score_mismatch", f"{facts}. {advice}", voids_score=True)


def _disagrees(task: LoggedTask) -> bool:
    report, tally = task.report, task.tally
    if report.accuracy is None or task.n_missing:
        return False
    return report.n not in (None, tally.n) or not same_score(tally.value, report.accuracy)


def _both_scores(task: LoggedTask, metric: Metric) -> str:
    report, tally = task.report, task.tally
    assert report.accuracy is not None
    ours = metric.text(tally.value, 2) if tally.hits is None else str(tally.hits)
    theirs = metric.text(report.accuracy)
    if report.n:
        theirs += f" of {report.n}"
    return f"{report.task} ({ours} of {tally.n}; reported: {theirs})"


def picks_explain_scores(evidence: Evidence) -> Iterator[Finding]:
    """lm-eval does not log its pick, so ours must lead to the score that it logged."""
    samples = evidence.run.samples
    explained = samples.correct == (samples.pick == samples.key)
    rows = np.flatnonzero(samples.has("loglikelihoods") & samples.has("correct") & ~explained)
    tasks = samples.without("reply").take(rows).values("task")
    if tasks:
        message = (
            f"In {evidence.share(len(tasks))} samples the logged score does not follow from the "
            "log-likelihoods and the document's key."
        )
        confirmed = {
            task.report.task for task in evidence.tasks if task.report.accuracy is not None
        }
        if confirmed.issuperset(tasks):
            yield note("pick_mismatch", f"{message} The logged score is used; distrust the picks.")
        else:
            advice = "Check whether the files were edited."
            yield warning("score_mismatch", f"{message} {advice}", voids_score=True)


def not_test_split(evidence: Evidence) -> Iterator[Finding]:
    split = evidence.run.info.settings.split
    # Many other benchmarks publish their validation split only.
    if not is_test_split(split) and "mmlu" in evidence.run.info.benchmark.title.lower():
        yield warning(
            "not_test_split",
            f"This task runs on the {split} split, and published scores are on test. "
            "Use a task whose test_split is test.",
        )


def old_protocol(evidence: Evidence) -> Iterator[Finding]:
    if is_old_protocol(evidence.run.info.settings):
        yield warning(
            "old_protocol",
            "Version 0 of hendrycksTest scores the options' texts, not their letters, under "
            "another prompt than the paper's. Its scores are often far lower than published "
            "ones. Run the task mmlu of lm-eval 0.4.",
        )


_SCORE_MISMATCH = Code("score_mismatch", "warning")

CHECKS = (
    Check(missing_samples, [Code("missing_samples", "warning")], needs=["samples"]),
    Check(score_mismatch, [_SCORE_MISMATCH, Code("unweighted_group", "note")]),
    Check(
        picks_explain_scores,
        [_SCORE_MISMATCH, Code("pick_mismatch", "note")],
        needs=["samples"],
    ),
    Check(
        partial_run,
        [
            Code("partial_run", "warning"),
            Code("unexpected_size", "warning"),
            Code("planned_run", "note"),
            Code("size_unknown", "note"),
        ],
    ),
    Check(not_test_split, [Code("not_test_split", "warning")]),
    Check(old_protocol, [Code("old_protocol", "warning")]),
)
