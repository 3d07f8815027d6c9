"""Models of a grid that only repeat another's calls."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.core.findings import Finding, note
from mmlu_post.core.grid import Model
from mmlu_post.phrases import counted


class Originals(NamedTuple):
    places: list[int]  # Among the models, in their order.
    findings: list[Finding]  # On the copies.


def originals(models: Sequence[Model[CheckedRun]], *, keep_first: bool = False) -> Originals:
    """A copy has no call that its original lacks. Of two that are alike, the first counts."""
    calls = [{checked.info.run_id for checked in model.counted.values()} for model in models]
    holders: dict[str, list[int]] = defaultdict(list)
    kept = []
    for place in sorted(range(len(models)), key=lambda place: -len(calls[place])):
        rivals = holders[min(calls[place], default="")]
        is_copy = any(calls[place] <= calls[rival] for rival in rivals)
        if not is_copy or (keep_first and place == 0):
            kept.append(place)
            for run_id in calls[place]:
                holders[run_id].append(place)
    if len(kept) == len(models):
        return Originals(sorted(kept), [])
    copies = counted(len(models) - len(kept), "copy", "copies")
    message = f"Left out {copies} of runs that are already counted."
    return Originals(sorted(kept), [note("duplicate_runs", message)])
