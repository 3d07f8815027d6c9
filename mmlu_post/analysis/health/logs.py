"""Checks that the logs are whole, agree with each other and follow the usual protocol."""

import math
from collections.abc import Iterator

import numpy as np

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.whole import NO_RANDOM_DRAW
from mmlu_post.catalogue.subjects import TEST_SIZE
from mmlu_post.catalogue.variants import is_old_protocol, is_test_split
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.metric import same_score
from mmlu_post.phrases import counted, listed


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
    elif not scope.complete:
        facts = [counted(evidence.overall.n, "question")] * bool(evidence.overall.n)
        n_subjects = len(evidence.subjects)
        if n_subjects < (info.benchmark.n_subjects or 0) and evidence.run.samples:
            facts.append(f"{n_subjects} of {info.benchmark.n_subjects} subjects")
        if info.settings.limit and info.settings.limit < TEST_SIZE / 2:
            flag = "max_eval_instances" if info.settings.harness == "helm" else "--limit"
            facts.append(f"{flag} {info.settings.limit:g}")
        caveat = f"{NO_RANDOM_DRAW} " * bool(info.settings.limit and evidence.real_sizes)
        if not info.settings.limit and any(
            (r.n or 0) < (r.size or 0) for r in info.reported if r.n
        ):
            facts.append("chosen with --samples (if by a plan, their score is biased by design)")
        yield warning(
            "partial_run",
            f"Only part of {info.benchmark.title} is here: {', '.join(facts)}. {caveat}"
            "Use a whole run before you set its score beside published ones.",
        )


def missing_samples(evidence: Evidence) -> Iterator[Finding]:
    short = {r.task: (r.n or 1) - got.n for r, got in evidence.tasks if got.n < (r.n or 1)}
    if short:
        scores = ""
        if (claimed := evidence.run.info.reported_overall) is not None:
            theirs, ours = map(evidence.run.info.metric.text, (claimed, evidence.overall.value))
            scores = f" It says {theirs}; the samples that are here give {ours}."
        yield warning(
            "missing_samples",
            f"The results file counts {counted(sum(short.values()), 'sample')} that the logs lack, "
            f"in {listed(short)}.{scores} Copy those files again, or wait if lm-eval is still "
            "writing.",
        )


def score_mismatch(evidence: Evidence) -> Iterator[Finding]:
    advice = "The files were edited or are of different runs; copy them again."
    text = evidence.run.info.metric.text
    wrong = [
        f"{report.task} ({text(got.value, 2) if got.hits is None else got.hits} of {got.n}; "
        f"reported: {text(report.accuracy)}" + (f" of {report.n})" if report.n else ")")
        for report, got in evidence.tasks
        if report.accuracy is not None
        and got.n >= (report.n or 1)
        and (report.n not in (None, got.n) or not same_score(got.value, report.accuracy))
    ]
    if wrong:
        yield warning(
            "score_mismatch",
            f"The samples do not give the reported score in {listed(wrong, 2)}. {advice}",
            voids_score=True,
        )
        return
    claimed, accuracy = evidence.run.info.reported_overall, evidence.overall.value
    all_here = all(got.n >= (report.n or 1) for report, got in evidence.tasks)
    if claimed is not None and all_here and not same_score(claimed, accuracy):
        scores = [r.accuracy for r in evidence.run.info.reported if r.accuracy is not None]
        facts = f"The results file says {text(claimed, 2)}, its tasks {text(accuracy, 2)}"
        if scores and same_score(claimed, math.fsum(scores) / len(scores)):
            yield note("unweighted_group", f"{facts}: it gives the mean of the tasks (macro).")
        else:
            yield warning("score_mismatch", f"{facts}. {advice}", voids_score=True)


def picks_explain_scores(evidence: Evidence) -> Iterator[Finding]:
    """lm-eval does not log its pick, so ours must lead to the score that it logged."""
    samples = evidence.run.samples
    explained = samples.correct == (samples.pick == samples.key)
    rows = np.flatnonzero(samples.has("loglikelihoods") & samples.has("correct") & ~explained)
    odd = samples.without("reply").take(rows).values("task")
    if odd:
        message = (
            f"In {evidence.share(len(odd))} samples the logged score does not follow from the "
            "log-likelihoods and the document's key."
        )
        confirmed = {report.task for report, _ in evidence.tasks if report.accuracy is not None}
        if confirmed.issuperset(odd):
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


_SCORE_MISMATCH = Code("score_mismatch", "warning", place=2)

CHECKS = (
    Check(missing_samples, [Code("missing_samples", "warning", place=1)], needs=["samples"]),
    Check(score_mismatch, [_SCORE_MISMATCH, Code("unweighted_group", "note", place=52)]),
    Check(
        picks_explain_scores,
        [_SCORE_MISMATCH, Code("pick_mismatch", "note", place=54)],
        needs=["samples"],
    ),
    Check(
        partial_run,
        [
            Code("partial_run", "warning", place=0),
            Code("unexpected_size", "warning", place=10),
            Code("planned_run", "note", place=71),
        ],
    ),
    Check(not_test_split, [Code("not_test_split", "warning", place=3)]),
    Check(old_protocol, [Code("old_protocol", "warning", place=20)]),
)
