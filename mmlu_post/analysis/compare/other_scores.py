"""A task's scores beside its main one, held against the baseline's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.catalogue.metrics import is_a_length
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import OtherScore, other_score
from mmlu_post.core.scoring import OtherAnswers, Scoring
from mmlu_post.stats.contrast import Contrast, paired_contrast, unpaired_contrast
from mmlu_post.stats.outcomes import Outcomes, Scale, Tally
from mmlu_post.stats.planning import planned_contrast

# Two like models whose filter fails on about half their replies fall on either side by chance.
_LEAST_MORE_UNREAD = 0.1


class OtherComparison(NamedTuple):
    name: str  # What sets it apart from the main score, such as "strict-match".
    metric: Metric
    contrast: Contrast  # It has no interval if the two are not known on the same questions.
    is_lost: bool = False  # The score is void in the candidate.


class _Score(NamedTuple):
    """Of one run."""

    total: OtherScore
    answers: OtherAnswers | None


def other_comparisons(pairing: Pairing) -> list[OtherComparison]:
    """Those that both runs have, and that are sound in the baseline."""
    return [
        OtherComparison(
            name=name,
            metric=_metric(baseline.total, candidate.total),
            contrast=_contrast(pairing, baseline, candidate),
            is_lost=_is_lost(baseline.total, candidate.total),
        )
        for name, baseline, candidate in _side_by_side(pairing)
        if candidate
    ]


def unseen_scores(pairing: Pairing) -> list[str]:
    """The baseline's sound scores that the candidate lacks, wholly or on questions of their own."""
    if "variant" in pairing.allowed or "filter" in pairing.allowed:
        return []  # Another form of the task has other scores.
    return [
        name
        for name, baseline, candidate in _side_by_side(pairing)
        if candidate is None or _is_cut_short(baseline.total, candidate.total)
    ]


def _is_cut_short(baseline: OtherScore, candidate: OtherScore) -> bool:
    return is_a_length(baseline.metric) and 0 < candidate.n < baseline.n


def _side_by_side(pairing: Pairing) -> Iterator[tuple[str, _Score, _Score | None]]:
    """By name, each further score that is sound in the baseline, and the candidate's."""
    baseline, candidate = pairing.runs
    # What other harnesses list beside a score is the same score, on other trials or questions.
    if any(checked.info.settings.harness != "lm-eval" for checked in pairing.runs):
        return
    mains = [_plain(checked.info.scoring) for checked in pairing.runs]
    of_candidate = _scores(candidate)
    for scoring, score in _scores(baseline).items():
        main = next((main for main in mains if main != scoring), None)
        if main and not score.total.is_dead:
            yield scoring.name_beside(main), score, of_candidate.get(scoring)


def _scores(checked: CheckedRun) -> dict[Scoring, _Score]:
    """With its main one, which is not the other run's where a mismatch was allowed."""
    info, answers = checked.info, checked.run.other_answers
    main = other_score(info.scoring, checked.overall, info.metric, info.unread)
    return {
        _plain(score.scoring): _Score(score, answers.get(score.scoring))
        for score in (main, *info.other_scores)
    }


def _plain(scoring: Scoring) -> Scoring:
    """Old versions name no filter."""
    return scoring._replace(filter=scoring.filter or "none")


def _metric(baseline: OtherScore, candidate: OtherScore) -> Metric:
    """A score between 0 and 1 is no share if the other run's lies outside."""
    return candidate.about if candidate.about.unit == "plain" else baseline.about


def _is_lost(baseline: OtherScore, candidate: OtherScore) -> bool:
    before, after = baseline.unread, candidate.unread
    if not (after and after.is_most):
        return False
    if before and before.credited_by == after.credited_by:
        return after.share - before.share >= _LEAST_MORE_UNREAD
    return True


def _contrast(pairing: Pairing, baseline: _Score, candidate: _Score) -> Contrast:
    """Question by question if both runs allow it, and else by their totals."""
    scale = _metric(baseline.total, candidate.total).scale
    shared = _on_own_questions(baseline, candidate) if pairing.paired else None
    first, second = shared or (_on_shared(pairing, 0, baseline), _on_shared(pairing, 1, candidate))
    if first is None or second is None:
        tallies = _total(pairing, 0, baseline, first), _total(pairing, 1, candidate, second)
        return unpaired_contrast(*(_on_scale(tally, scale) for tally in tallies))
    first, second = replace(first, scale=scale), replace(second, scale=scale)
    if pairing.planned and not shared:
        return planned_contrast(_on_scale(baseline.total.tally, scale), first, second)
    return paired_contrast(first, second)


def _on_scale(tally: Tally, scale: Scale) -> Tally:
    return tally if tally.scale == scale else replace(tally, scale=scale, hits=None)


def _on_shared(pairing: Pairing, run: int, score: _Score) -> Outcomes | None:
    """On the questions of the main score, with the weights that those have."""
    if not pairing.paired or score.answers is None or score.answers.questions is not None:
        return None
    return score.answers.outcomes.take(pairing.rows[run]).weighted_like(pairing.outcomes[run])


def _on_own_questions(baseline: _Score, candidate: _Score) -> tuple[Outcomes, Outcomes] | None:
    """Of a score that has other questions than the main one, as each of RULER's lengths has."""
    first, second = baseline.answers, candidate.answers
    if not (first and second) or first.questions is None or second.questions is None:
        return None
    shared, first_rows, second_rows = np.intersect1d(
        first.questions, second.questions, return_indices=True
    )
    if not len(shared):
        return None
    return first.outcomes.take(first_rows), second.outcomes.take(second_rows)


def _total(pairing: Pairing, run: int, score: _Score, on_shared: Outcomes | None) -> Tally:
    """Without a variance if it is of other questions, or another mix, than the main score."""
    if on_shared is not None:
        return on_shared.tally()
    is_of_a_plan = pairing.runs[run].scope.planned and pairing.planned
    if is_of_a_plan or pairing.is_weighted_up or pairing.left_out[run]:
        return replace(score.total.tally, variance=None, hits=None)
    return score.total.tally
