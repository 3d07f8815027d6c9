"""Calls with the same model and settings: parts of one run, or repeats of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import default_name, without_seeds
from mmlu_post.phrases import percent, points
from mmlu_post.readers.agreement import scores_disagree
from mmlu_post.readers.source import Source


class Reruns(NamedTuple):
    """The runs of one model with the same settings, the one to prefer first."""

    runs: tuple[Source, ...]

    @property
    def preferred(self) -> Source:
        return self.runs[0]


def merged(sources: Sequence[Source]) -> list[Source]:
    """With the calls that did different questions of one run joined."""
    groups: dict[object, list[Source]] = defaultdict(list)
    for source in sources:
        groups[source.part.key if source.part else id(source)].append(source)
    runs = []
    for group in groups.values():
        parts = [s.part for s in sorted(group, key=lambda source: source.time) if s.part]
        if parts[1:] and (whole := parts[0].join([part.call for part in parts])):
            runs.append(replace(whole, calls=tuple(group), rerun_key=None))
        else:
            runs += group
    place = {id(source): index for index, source in enumerate(sources)}
    return sorted(runs, key=lambda run: place[id(run.parts[0])])


def for_pooling(source: Source) -> Source:
    """Its reruns are then all the calls on its model and setting, with any seed, in any folder."""
    settings = source.settings
    passing = dict.fromkeys(("date", "batch_size", "gpus", "libraries"))
    lasting = structs.replace(without_seeds(settings), **passing, used_cache=False)
    # A run that has left its logs has a name, but no key for its weights.
    weights = None if settings.metric else source.model_key
    key = repr((lasting, source.tasks, source.has_samples, weights)) if settings.model else None
    return replace(source, rerun_key=key or source.rerun_key, pooled=True)


def reruns_in(arm: Reruns) -> tuple[Source, ...]:
    """Those that count beside the preferred run."""
    return arm.runs[1:] if arm.preferred.pooled else ()


def arms_of(sources: Sequence[Source]) -> list[Reruns]:
    """The run to prefer is the newest, of those with samples if any has."""
    groups: dict[object, list[Source]] = defaultdict(list)
    for source in sources:
        groups[source.rerun_key or id(source)].append(source)
    return [
        Reruns(tuple(sorted(group, key=lambda run: (run.has_samples, run.time), reverse=True)))
        for group in groups.values()
    ]


def choice_among(arm: Reruns) -> list[Finding]:
    best = arm.preferred
    if best.pooled:
        has_one_seed = len({repr((s.settings.seeds, s.settings.model_args)) for s in arm.runs}) == 1
        doubt = has_one_seed and _disagreement(arm)
        said = "The runs that are pooled differ by more than rounding or sampling explains. Check "
        said += "that they are of one model; --run chooses among them."
        return [warning("reruns_disagree", said)] if doubt else []
    logged = " that has samples" * any(source.time > best.time for source in arm.runs)
    said = (
        f"{default_name(best.settings)} has {len(arm.runs)} runs with the same settings. "
        f"Using the newest{logged}, {_when(best)}; --run TIME chooses another."
    )
    if len(scores := {source.reported.accuracy for source in arm.runs if source.reported}) > 1:
        low, high = min(scores), max(scores)
        said += (
            f" They score from {percent(low)} to {percent(high)}, {points(high - low)} points "
            "apart; --pool takes their mean."
        )
    return [note("rerun_chosen", said), *filter(None, [disagreement(arm)])] if arm.runs[1:] else []


def disagreement(arm: Reruns) -> Finding | None:
    return None if arm.preferred.pooled else _disagreement(arm)


def _disagreement(arm: Reruns) -> Finding | None:
    scored = sorted((source.reported, _when(source)) for source in arm.runs if source.reported)
    if len(scored) < 2:
        return None
    scores = [(accuracy, f"at {when}") for (accuracy, _), when in scored]
    return scores_disagree(arm.preferred.settings, scores, scored[0][0].n)


def _when(source: Source) -> str:
    return source.time or source.path.name
