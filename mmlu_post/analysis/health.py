"""Checks for runs that are broken in ways that the score hides.

Each is a small function of the evidence; `CHECKS` lists them in the order that reports show.
A sound run must raise no warning, so the thresholds lie above what real sound runs reach.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from mmlu_post.analysis.letters import LetterRow, letter_rows, unanswered_rows
from mmlu_post.analysis.scope import Scope, scope_of
from mmlu_post.analysis.scores import Tally, score, tally_by_subject, total
from mmlu_post.model.findings import Finding, note, warning
from mmlu_post.model.run import Run, TaskReport
from mmlu_post.model.samples import NO_OPTION
from mmlu_post.model.subjects import BEST_LETTER_SCORE, TEST_SIZE
from mmlu_post.model.variants import is_test_split
from mmlu_post.phrases import counted, listed, percent, points

MAX_DEAD_SCORES = 0.005
MAX_TIES = 0.10  # bfloat16 alone ties 1 to 5%.
MAX_UNANSWERED = 0.02
MAX_MISREAD = 0.01
MAX_RECALL_SPAN = 0.25  # Sound models span up to 16 points.
MIN_PER_LETTER = 200
_ROUNDING = 6e-5  # Some results files were saved with four decimals.


@dataclass(frozen=True)
class Evidence:
    """A run, and the counts that several checks and the audit all need."""

    run: Run
    confidence: float

    @cached_property
    def subjects(self) -> dict[str, Tally]:
        return tally_by_subject(self.run)

    @cached_property
    def overall(self) -> Tally:
        return total(self.subjects.values())

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.run.info, self.subjects)

    @cached_property
    def letters(self) -> list[LetterRow]:
        return letter_rows(self.run.samples) if self.run.info.picks_known else []

    @cached_property
    def tasks(self) -> list[tuple[TaskReport, Tally]]:
        """What the harness reports for each task, beside what its samples give."""
        samples = self.run.samples
        tasks = samples.values("task")
        sizes, hits = Counter(tasks), Counter(compress(tasks, samples.correct.tolist()))
        reports = self.run.info.reported if samples else ()
        return [(report, Tally(hits[report.task], sizes[report.task])) for report in reports]

    def share(self, count: int) -> str:
        return f"{count:,} of {self.overall.n:,} ({percent(count / self.overall.n)})"


def _graded(code: str, message: str, *, serious: bool) -> Finding:
    return warning(code, message) if serious else note(code, message)


def partial_run(evidence: Evidence) -> Iterator[Finding]:
    info, scope = evidence.run.info, evidence.scope
    if scope.oversized:
        advice = "Check the task's data set, and that the folder does not mix two runs."
        yield warning("unexpected_size", f"This run has {scope.phrase}. {advice}")
    elif not scope.complete:
        facts = [counted(evidence.overall.n, "question")]
        n_subjects = len(evidence.subjects)
        if n_subjects < (info.benchmark.n_subjects or 0) and evidence.run.samples:
            facts.append(f"{n_subjects} of {info.benchmark.n_subjects} subjects")
        if info.settings.limit and info.settings.limit < TEST_SIZE / 2:
            flag = "max_eval_instances" if info.settings.harness == "helm" else "--limit"
            facts.append(f"{flag} {info.settings.limit:g}")
        yield warning(
            "partial_run",
            f"Only part of {info.benchmark.title} is here: {', '.join(facts)}. "
            "Use a whole run before you set its score beside published ones.",
        )


def missing_samples(evidence: Evidence) -> Iterator[Finding]:
    short = {r.task: (r.n or 1) - got.n for r, got in evidence.tasks if got.n < (r.n or 1)}
    if short:
        scores = ""
        if (claimed := evidence.run.info.reported_overall) is not None:
            ours = percent(evidence.overall.hits / evidence.overall.n)
            scores = f" It says {percent(claimed)}; the samples that are here give {ours}."
        yield warning(
            "missing_samples",
            f"The results file counts {counted(sum(short.values()), 'sample')} that the logs lack, "
            f"in {listed(short)}.{scores} Copy those files again, or wait if lm-eval is still "
            "writing.",
        )


def score_mismatch(evidence: Evidence) -> Iterator[Finding]:
    advice = "The files were edited or are of different runs; copy them again."
    wrong = [
        f"{report.task} ({got.hits} of {got.n}; reported: {percent(report.accuracy)}"
        + (f" of {report.n})" if report.n else ")")
        for report, got in evidence.tasks
        if report.accuracy is not None
        and got.n >= (report.n or 1)
        and (report.n not in (None, got.n) or abs(got.hits / got.n - report.accuracy) > _ROUNDING)
    ]
    if wrong:
        yield warning(
            "score_mismatch",
            f"The samples do not give the reported score in {listed(wrong, 2)}. {advice}",
        )
        return
    claimed, accuracy = (
        evidence.run.info.reported_overall,
        evidence.overall.hits / evidence.overall.n,
    )
    all_here = all(got.n >= (report.n or 1) for report, got in evidence.tasks)
    if claimed is not None and all_here and abs(claimed - accuracy) > _ROUNDING:
        scores = [r.accuracy for r in evidence.run.info.reported if r.accuracy is not None]
        facts = f"The results file says {percent(claimed, 2)}, its tasks {percent(accuracy, 2)}"
        if scores and abs(claimed - math.fsum(scores) / len(scores)) <= _ROUNDING:
            yield note("unweighted_group", f"{facts}: it gives the mean of the tasks (macro).")
        else:
            yield warning("score_mismatch", f"{facts}. {advice}")


def picks_explain_scores(evidence: Evidence) -> Iterator[Finding]:
    """lm-eval does not log its pick, so ours must lead to the score that it logged."""
    samples = evidence.run.samples
    explained = samples.correct == (samples.pick == samples.key)
    rows = np.flatnonzero(samples.has("loglikelihoods") & ~explained)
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
            yield warning("score_mismatch", f"{message} Check whether the files were edited.")


def not_test_split(evidence: Evidence) -> Iterator[Finding]:
    split = evidence.run.info.settings.split
    if not is_test_split(split):
        yield warning(
            "not_test_split",
            f"This task runs on the {split} split, and published scores are on test. "
            "Use a task whose test_split is test.",
        )


def tied_scores(evidence: Evidence) -> Iterator[Finding]:
    scores = evidence.run.samples.loglikelihoods
    options = evidence.run.samples.lengths("loglikelihoods")
    at_top = np.minimum((scores == scores.max(axis=1, keepdims=True)).sum(axis=1), options)
    dead = int((((at_top == options) & (options > 0)) | np.isnan(scores).any(axis=1)).sum())
    tied = int((at_top > 1).sum())
    n = evidence.overall.n
    if dead > MAX_DEAD_SCORES * n or (dead and tied <= MAX_TIES * n):
        yield _graded(
            "tied_scores",
            f"In {evidence.share(dead)} samples the log-likelihoods are NaN or all equal, so the "
            "harness picked by position. Check that the backend returns real log-probabilities.",
            serious=dead > MAX_DEAD_SCORES * n,
        )
    elif tied > MAX_TIES * n:
        yield warning(
            "tied_scores",
            f"In {evidence.share(tied)} samples two options tie at the top, and the harness takes "
            "the first. Run with higher precision, such as dtype=float32.",
        )


def unanswered(evidence: Evidence) -> Iterator[Finding]:
    count = int(unanswered_rows(evidence.run.samples).sum())
    if count and evidence.run.info.picks_known:
        yield _graded(
            "unanswered",
            f"{evidence.share(count)} replies hold no letter to be found, and score as wrong. "
            "Read them in samples.parquet; more tokens or a chat template often help.",
            serious=count > MAX_UNANSWERED * evidence.overall.n,
        )


def extraction_loss(evidence: Evidence) -> Iterator[Finding]:
    samples = evidence.run.samples
    read, key = samples.reextracted_pick, samples.key
    lost = int((~samples.correct & (read == key) & (read != NO_OPTION)).sum())
    other = samples.without("reply").where(samples.correct & (read != key) & (read != NO_OPTION))
    # An option with the key's very text is no wrong answer.
    texts = zip(other.values("choices"), other.reextracted_pick, other.key, strict=True)
    gifted = sum(choices[picked] != choices[right] for choices, picked, right in texts)
    if lost or gifted:
        facts = (
            [f"{evidence.share(lost)} replies give the right letter but scored 0"] if lost else []
        )
        facts += (
            [f"{evidence.share(gifted)} replies give a wrong letter but scored 1"] if gifted else []
        )
        yield _graded(
            "extraction_loss",
            f"{', and '.join(facts)}. See the reextracted score, and mend the task's filter.",
            serious=lost + gifted > MAX_MISREAD * evidence.overall.n,
        )


def near_chance(evidence: Evidence) -> Iterator[Finding]:
    benchmark = evidence.run.info.benchmark
    if evidence.letters:
        best = max(evidence.letters, key=lambda row: row.n_key)
        floor, strategy = best.key_share, f"always answering {best.letter}"
    elif evidence.scope.complete and benchmark.size == TEST_SIZE:
        floor, strategy = BEST_LETTER_SCORE, "always answering D"
    else:
        floor, strategy = 1 / benchmark.options, "guessing"
    result = score(*evidence.overall, evidence.confidence)
    if result.low <= floor:
        yield warning(
            "near_chance",
            f"The interval ({points(result.low)} to {percent(result.high)}) does not clear the "
            f"{percent(floor)} of {strategy}. Check the backend and the prompt, or run more "
            "questions.",
        )


def letter_bias(evidence: Evidence) -> Iterator[Finding]:
    rows = [row for row in evidence.letters if row.n_key]
    if len(rows) > 1 and all(row.n_key >= MIN_PER_LETTER for row in rows):
        (low, worst), *_, (high, best) = sorted((row.recall or 0.0, row.letter) for row in rows)
        if round(high - low, 9) >= MAX_RECALL_SPAN:
            yield warning(
                "letter_bias",
                f"Accuracy is {percent(high)} where the key is {best} and {percent(low)} where it "
                f"is {worst}, so the score depends on the options' order. Try few-shot prompts or "
                "the continuation task.",
            )


def no_samples(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.run.samples:
        yield note(
            "no_samples",
            "There are no samples, so these are the harness's scores with our margins. "
            "The label audit, most checks and comparisons need lm_eval --log_samples.",
        )


CHECKS: tuple[Callable[[Evidence], Iterator[Finding]], ...] = (
    missing_samples,
    score_mismatch,
    picks_explain_scores,
    partial_run,
    not_test_split,
    tied_scores,
    unanswered,
    extraction_loss,
    near_chance,
    letter_bias,
    no_samples,
)


def check_health(evidence: Evidence) -> list[Finding]:
    return [*(found for check in CHECKS for found in check(evidence)), *evidence.run.info.findings]


def warnings_first(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))
