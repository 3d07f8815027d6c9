"""Runs that repeat each other: which one is used, and whether they can be of one model."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import default_name
from mmlu_post.phrases import listed, percent, points
from mmlu_post.readers.agreement import scores_disagree
from mmlu_post.readers.source import Source
from mmlu_post.selection.apart import differing_names


class Reruns(NamedTuple):
    """The runs of one model with the same settings, the one to prefer first."""

    runs: tuple[Source, ...]

    @property
    def preferred(self) -> Source:
        return self.runs[0]

    @property
    def calls(self) -> list[Source]:
        return [call for run in self.runs for call in run.parts]

    def pooled_with(self, used: Source) -> tuple[Source, ...]:
        """Those that count beside the run that is used."""
        return tuple(run for run in self.runs if run is not used) if used.pooled else ()


def rerun_group(source: Source) -> str | Source:
    """Equal for runs that repeat each other. One without a key repeats none."""
    return source.rerun_key or source


def grouped_reruns(runs: Sequence[Source]) -> list[Reruns]:
    """The run to prefer is the newest, of those with samples if any has."""
    groups = defaultdict(list)
    for run in runs:
        groups[rerun_group(run)].append(run)
    return [
        Reruns(tuple(sorted(group, key=lambda run: (run.has_samples, run.time), reverse=True)))
        for group in groups.values()
    ]


def findings_of_choice(reruns: Reruns) -> list[Finding]:
    if len(reruns.runs) == 1:
        return []
    if reruns.preferred.pooled:
        return _doubts_of_pool(reruns)
    findings = [_which_is_used(reruns)]
    if doubt := disagreement(reruns):
        findings.append(doubt)
    return findings


def disagreement(reruns: Reruns) -> Finding | None:
    """Of runs that are not pooled. With --pool, the user says that they are of one model."""
    return None if reruns.preferred.pooled else _scores_disagree(reruns)


def when(source: Source) -> str:
    return source.time or source.path.name


def _which_is_used(reruns: Reruns) -> Finding:
    used = reruns.preferred
    is_newest = all(run.time <= used.time for run in reruns.runs)
    which = "the newest" if is_newest else "the newest that has samples"
    settings = "the same settings"
    if names := differing_names([run.kinship.execution for run in reruns.runs if run.kinship]):
        settings += f" but for {listed(names)}"
    message = (
        f"{default_name(used.settings)} has {len(reruns.runs)} runs with {settings}. "
        f"Using {which}, {when(used)}; --run TIME chooses another."
    )
    scores = {run.reported.accuracy for run in reruns.runs if run.reported}
    if len(scores) > 1:
        low, high = min(scores), max(scores)
        message += (
            f" They score from {percent(low)} to {percent(high)}, {points(high - low)} points "
            "apart; --pool takes their mean."
        )
    return note("rerun_chosen", message)


def _doubts_of_pool(reruns: Reruns) -> list[Finding]:
    seedings = {repr((run.settings.seeds, run.settings.model_args)) for run in reruns.runs}
    if len(seedings) > 1 or not _scores_disagree(reruns):
        return []
    message = (
        "The runs that are pooled differ by more than rounding or sampling explains. Check that "
        "they are of one model; --run chooses among them."
    )
    return [warning("reruns_disagree", message)]


def _scores_disagree(reruns: Reruns) -> Finding | None:
    scored = sorted((run.reported, when(run)) for run in reruns.runs if run.reported)
    if len(scored) < 2:
        return None
    lowest = min(reported for reported, _ in scored)
    scores = [(reported.accuracy, f"at {time}") for reported, time in scored]
    return scores_disagree(reruns.preferred.settings, scores, lowest.n)
