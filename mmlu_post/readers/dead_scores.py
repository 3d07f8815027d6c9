"""Tell a dead score by its lenient twin, where no count of a filter's failures does.

That is so without samples, in the audits of old releases, and where a task reads the replies in
code of its own.
"""

from collections.abc import Mapping

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from mmlu_post.catalogue.metrics import lenient_twin
from mmlu_post.core.run import RunInfo
from mmlu_post.core.scoring import Scoring, Unread
from mmlu_post.stats.intervals import wilson
from mmlu_post.stats.outcomes import Tally, total

_CONFIDENCE = 0.99  # That most are lost. A weak model's few right answers prove nothing.


def with_dead_twins_marked(info: RunInfo) -> RunInfo:
    if not info.other_scores:
        return info
    tallies = {other.scoring: other.tally for other in info.other_scores}
    if info.reported and all(report.accuracy is not None for report in info.reported):
        tallies[info.scoring] = total(report.tally(info.metric) for report in info.reported)
    others = tuple(
        replace(other, unread=_unread(other.scoring, other.unread, tallies))
        for other in info.other_scores
    )
    return replace(info, unread=_unread(info.scoring, info.unread, tallies), other_scores=others)


def _unread(
    scoring: Scoring, counted: Unread | UnsetType, tallies: Mapping[Scoring, Tally]
) -> Unread | UnsetType:
    twin = lenient_twin(scoring, list(tallies))
    if twin is None or scoring not in tallies or (counted is not UNSET and counted.is_most):
        return counted
    strict, lenient = tallies[scoring], tallies[twin]
    n_credited = round(lenient.value * lenient.n)
    n_lost = n_credited - round(strict.value * lenient.n)
    if not (strict.scale == lenient.scale == "share" and 0 < n_lost <= n_credited):
        return counted
    if wilson(n_lost / n_credited, n_credited, _CONFIDENCE).low <= 0.5:
        return counted
    return Unread(n_lost, among=n_credited, credited_by=twin.name_beside(scoring))
