"""How a model's score moves over its checkpoints."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.health import warnings_first
from mmlu_post.analysis.labelled.adjusted import adjusted_score
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Pairing, Terms, short_runs
from mmlu_post.analysis.scores import Score, score
from mmlu_post.core.findings import Finding, note, voiding
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import RunInfo
from mmlu_post.core.steps import Stage
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.stats.calibration import softmax
from mmlu_post.stats.intervals import Estimate
from mmlu_post.stats.outcomes import Outcomes
from mmlu_post.stats.paired import holm

MIN_STEPS = 3  # Two points always lie on a line, and so show no scatter.
Verdict = Literal["rising", "falling", "flat", "inconclusive"]


class Checkpoint(Struct, frozen=True):
    info: RunInfo
    name: str
    stage: Stage
    score: Score
    adjusted: Score | None
    categories: Mapping[str, Score]
    key_probability: Estimate | None
    void: bool
    p_holm: float | None  # Against the best; None for the best itself.
    as_good_as_best: bool


class Step(Struct, frozen=True):
    """The runs at one step, which are replicates."""

    step: int
    n_runs: int
    accuracy: float
    spread: float | None  # Their standard deviation.


class TrendResult(Struct, frozen=True):
    pairing: Pairing
    confidence: float
    tie: float
    checkpoints: Sequence[Checkpoint]  # In order.
    steps: Sequence[Step]
    window: Sequence[Step]  # The last ones, which the verdict is on.
    change: Estimate | None  # Along the fitted line, from the first of those to the last.
    verdict: Verdict
    void_in_window: Sequence[Finding]  # These leave the verdict open.
    best: Checkpoint
    findings: Sequence[Finding]


def series_terms(runs: Sequence[CheckedRun], stages: Sequence[Stage], terms: Terms) -> Terms:
    if len({stage.step for stage in stages}) < 2:
        raise InputError(
            f"A trend needs runs at two or more steps, and there is only step {stages[0].step:,}.\n"
            "Name more, or give each run's step with --step."
        )
    # Another seed draws other examples.
    has_seeds = len({tuple(checked.info.settings.seeds.values()) for checked in runs}) > 1
    return terms._replace(expected={"prompts"}) if has_seeds else terms


def trend_of(
    pairing: Pairing, stages: Sequence[Stage], terms: Terms, *, last: int, tie: float
) -> TrendResult:
    """The runs are in the order of their steps."""
    runs = pairing.runs
    voids = [voiding(checked.findings, terms.ignore) for checked in runs]
    checkpoints, best = _checkpoints(pairing, stages, list(map(bool, voids)), terms.confidence)
    steps = _steps(checkpoints, range(len(runs)))
    comparable = _comparable(stages, last)
    kept = list(_steps(checkpoints, comparable).items())[-last:]
    window, places = [step for step, _ in kept], [at for _, at in kept]
    arms = {step.step: replicates for step, replicates in kept}
    change = pairing.change(arms, terms.confidence) if len(window) >= MIN_STEPS else None
    # Twins are found between runs, and may be anywhere.
    void = [replace(f, run=pairing.names[i]) for at in places for i in at for f in voids[i]]
    void += [f for f in voiding(pairing.findings, terms.ignore) if not f.run]
    return TrendResult(
        pairing=pairing,
        confidence=terms.confidence,
        tie=tie,
        checkpoints=checkpoints,
        steps=list(steps),
        window=window,
        change=change,
        verdict="inconclusive"
        if void or change is None
        else _verdict(change, pairing.metric, tie, window[0].accuracy),
        void_in_window=void,
        best=checkpoints[best],
        findings=warnings_first(
            [*short_runs(pairing), *pairing.findings, *_uneven(stages, places)]
        ),
    )


def _steps(checkpoints: Sequence[Checkpoint], places: Iterable[int]) -> dict[Step, list[int]]:
    """With the places of the runs at each."""
    at_step: dict[int, list[int]] = defaultdict(list)
    for place in places:
        at_step[checkpoints[place].stage.step].append(place)
    steps = {}
    for step, replicates in at_step.items():
        scores = [checkpoints[place].score.accuracy for place in replicates]
        steps[
            Step(step, len(replicates), fmean(scores), stdev(scores) if replicates[1:] else None)
        ] = replicates
    return steps


def _comparable(stages: Sequence[Stage], last: int) -> list[int]:
    """The runs of seeds that span the last steps. One that joins would pass for a change."""
    steps = sorted({stage.step for stage in stages})[-last:]
    counts = Counter(stage.seed for stage in reversed(stages) if stage.step >= steps[0])
    longest, most = counts.most_common(1)[0]
    # Where no seed recurs, their differences are part of the scatter.
    seeds = {seed for seed, n in counts.items() if most == 1 or n == len(steps)} or {longest}
    return [place for place, stage in enumerate(stages) if stage.seed in seeds]


def _uneven(stages: Sequence[Stage], places: Sequence[list[int]]) -> Iterator[Finding]:
    used = [place for at in places for place in at]
    if sum(stage.step >= stages[used[0]].step for stage in stages) > len(used):
        seeds = listed(dict.fromkeys(stages[place].seed or "unnamed" for place in used))
        yield note(
            "uneven_seeds",
            f"Not every seed has all of the last steps, so the verdict is on seed {seeds} alone.",
        )


def _verdict(change: Estimate, metric: Metric, tie: float, start: float) -> Verdict:
    if change.sign:
        return "rising" if change.sign > 0 else "falling"
    margin = tie if metric.unit == "share" else tie * abs(start)
    return "flat" if change.is_within(margin) else "inconclusive"


def _checkpoints(
    pairing: Pairing, stages: Sequence[Stage], void: Sequence[bool], confidence: float
) -> tuple[list[Checkpoint], int]:
    """With the place of the best. Of equals that is the latest, and a void one only if all are."""
    scores = [score(tally, confidence) for tally in pairing.totals]
    sign = 1 if pairing.metric.higher_is_better else -1
    best = max(range(len(scores)), key=lambda i: (not void[i], sign * scores[i].value, i))
    others = [i for i in range(len(scores)) if i != best]
    exact = [pairing.contrast(i, best).p_exact for i in others]
    p_holm = dict(zip(others, holm(exact), strict=True))
    categories = pairing.scores_by("category", confidence)
    checkpoints = []
    for i, checked in enumerate(pairing.runs):
        adjusted = adjusted_score(pairing.review, pairing.outcomes[i], confidence)
        checkpoints.append(
            Checkpoint(
                info=checked.info,
                name=pairing.names[i],
                stage=stages[i],
                score=scores[i],
                adjusted=adjusted if isinstance(adjusted, Score) else None,
                categories=categories[i],
                key_probability=_key_probability(pairing, i, confidence),
                void=void[i],
                p_holm=p_holm.get(i),
                as_good_as_best=i == best or not (p_holm[i] < 1 - confidence or void[i]),
            )
        )
    return checkpoints, best


def _key_probability(pairing: Pairing, run: int, confidence: float) -> Estimate | None:
    """The key's mean share of the probability on the options."""
    samples = pairing.runs[run].run.samples
    rows = pairing.rows[run]
    if not pairing.paired and len(samples) == pairing.totals[run].n:
        rows = np.arange(len(samples))
    rows = rows[samples.has("loglikelihoods")[rows] & samples.has("key")[rows]]
    if not len(rows) or not pairing.runs[run].info.picks_known:
        return None
    shares = softmax(samples.loglikelihoods)[rows, samples.key[rows]]
    known = shares[~np.isnan(shares)]
    return Outcomes(known).estimate(confidence) if len(known) else None
