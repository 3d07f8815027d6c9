"""The mean of a model's reruns under the scores that were not chosen."""

import dataclasses
from collections.abc import Iterable, Sequence
from statistics import fmean, variance

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from mmlu_post.core.run import OtherScore, Run, other_score
from mmlu_post.core.scoring import OtherAnswers, Scoring, Unread
from mmlu_post.stats.outcomes import Integers, Outcomes, Tally
from mmlu_post.stats.reruns import run_variance
from mmlu_post.stats.spread import Spread


def with_other_scores(mean: Run, runs: Sequence[Run], rows: Sequence[Integers]) -> Run:
    """Those that every run has. `rows` tell where each has the questions of `mean`, if any."""
    by_run = [{other.scoring: other for other in run.info.other_scores} for run in runs]
    scores, answers = [], {}
    for scoring in by_run[0]:
        if not all(scoring in others for others in by_run):
            continue
        parts = [others[scoring] for others in by_run]
        if by_question := _mean_answers(scoring, runs, rows):
            answers[scoring] = by_question
            tally = _weighted_like(mean, by_question).tally()
        else:
            tally = _mean_total(parts)
        unread = _worst(part.unread for part in parts)
        scores.append(other_score(scoring, tally, parts[0].about, unread))
    unread = _worst(run.info.unread for run in runs)
    info = replace(mean.info, other_scores=tuple(scores), unread=unread)
    return dataclasses.replace(mean, info=info, other_answers=answers)


def _worst(counts: Iterable[Unread | UnsetType]) -> Unread | UnsetType:
    """A score that is dead in one run is dead in their mean."""
    known = [count for count in counts if count is not UNSET]
    return max(known, key=lambda count: count.share) if known else UNSET


def _mean_answers(
    scoring: Scoring, runs: Sequence[Run], rows: Sequence[Integers]
) -> OtherAnswers | None:
    """None unless every run has this score for the same questions."""
    if not rows or not all(scoring in run.other_answers for run in runs):
        return None
    questions = runs[0].other_answers[scoring].questions
    outcomes = []
    for run, run_rows in zip(runs, rows, strict=True):
        answers = run.other_answers[scoring]
        if not np.array_equal(np.asarray(answers.questions), np.asarray(questions)):
            return None
        outcomes.append(answers.outcomes.take(run_rows) if questions is None else answers.outcomes)
    values = np.array([run.values for run in outcomes], float)
    spread = Spread.of([run.tally().mean for run in outcomes], run_variance(outcomes))
    mean = replace(outcomes[0], spreads=(spread,))
    if (values != values[0]).any():
        mean = replace(mean, values=values.mean(axis=0))
    return OtherAnswers(mean, questions)


def _weighted_like(run: Run, answers: OtherAnswers) -> Outcomes:
    if answers.questions is not None:
        return answers.outcomes
    return answers.outcomes.weighted_like(run.outcomes)


def _mean_total(parts: Sequence[OtherScore]) -> Tally:
    """The runs share their questions, so their mean is no surer than one of them."""
    tallies = [part.tally for part in parts]
    means = [tally.mean for tally in tallies]
    variances = [tally.variance for tally in tallies if tally.variance is not None]
    of_questions = fmean(variances) if variances else None
    mean = replace(tallies[0], mean=fmean(means), variance=of_questions, hits=None)
    return mean.over_runs((Spread.of(means, variance(means) / len(means)),))
