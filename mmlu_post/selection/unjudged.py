"""What a gate's places hold and its grid does not.

This goes by the outcome, and not by the step that passed a run over, so no step can hide one.
A run is accounted for if it is in the grid, if a later call in the grid repeats it, if it is
another task or setting of a model in the grid, or if --run or --task leaves it out.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import default_name
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.apart import why_apart
from mmlu_post.selection.attempts import calls_beside_attempts
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.filling import are_asked_alike
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.menu import to_the_second
from mmlu_post.selection.offer import under_task
from mmlu_post.selection.reruns import Reruns, disagreement, when
from mmlu_post.selection.shortlist import tidied
from mmlu_post.selection.sources import model_names, sources_in, unlogged_in
from mmlu_post.selection.texts import Matcher

_MOST_NAMED = 5


class Side(NamedTuple):
    """Where the baseline, or the candidates, were chosen from, and by what."""

    places: Sequence[Place]
    filters: Filters


class _RunKey(NamedTuple):
    """Two places that overlap each find a run anew, so a source does not identify it."""

    call: Location
    time: str
    model_key: str | None
    title: str

    @classmethod
    def of(cls, source: Source) -> "_RunKey":
        return cls(source.path, source.time, source.model_key, source.title)


class _Judged(NamedTuple):
    model: int  # Its place in the grid.
    call: Source


def with_unjudged(
    grid: Grid[Chosen], baseline: Side, candidates: Side, excused: Iterable[Source]
) -> tuple[Grid[Chosen], list[Finding]]:
    """The grid with each model's warnings, and those that are of no model in it.

    The models of the `excused` runs have a warning already.
    """
    account = _Account(grid, baseline, candidates)
    excused_models = {source.model_key for source in excused}
    left_out = [source for source in account.left_out if source.model_key not in excused_models]
    models = [
        model.with_runs(model.runs, *account.warnings[index])
        for index, model in enumerate(grid.models)
    ]
    findings = [
        *_left_out(left_out, _why_left_out(left_out, [baseline, candidates])),
        *_shared_calls(grid),
        *_not_searched(baseline, candidates),
    ]
    return grid.with_models(models), findings


class _Account:
    """Goes through each run that the user's options admit."""

    def __init__(self, grid: Grid[Chosen], baseline: Side, candidates: Side) -> None:
        self.left_out: list[Source] = []
        self.warnings: dict[int, dict[Finding, None]] = defaultdict(dict)  # By model, in order.
        self._judged: dict[str | None, list[_Judged]] = defaultdict(list)  # By model key.
        self._in_grid: dict[_RunKey, _Judged] = {}
        for index, model in enumerate(grid.models):
            for call in _calls_of(model):
                self._judged[call.model_key].append(_Judged(index, call))
                self._in_grid[_RunKey.of(call)] = _Judged(index, call)
        self._baseline_titles = {call.title for call in _calls_of(grid.models[0])}
        self._baseline_name = default_name(grid.models[0].first.source.settings)
        self._of_baseline: set[_RunKey] = set()
        for place in _admitted(baseline):
            self._check(place, baseline.filters.texts, is_baseline=True)
        for place in _admitted(candidates):
            self._check(place, candidates.filters.texts, is_baseline=False)

    def _check(self, place: Place, texts: Sequence[str], *, is_baseline: bool) -> None:
        matcher = Matcher(place.sources if texts else [], place.root)
        fitting = {_RunKey.of(source) for text in texts for source in matcher.fitting(text)}
        attempts = calls_beside_attempts(place)
        for source in place.sources:
            key = _RunKey.of(source)
            is_wanted = not texts or key in fitting
            if is_baseline and is_wanted:
                self._of_baseline.add(key)
            if source in attempts:
                beside = [self._in_grid.get(_RunKey.of(call)) for call in attempts[source]]
                judged = [run for run in beside if run]
            elif key in self._in_grid or not source.counts:
                continue
            else:
                judged = self._repeated_by(source, is_baseline=is_baseline)
            if not is_wanted:  # --run may have chosen an earlier call on purpose.
                judged = [run for run in judged if _RunKey.of(run.call) not in fitting]
            if judged:
                self._check_age(source, judged)
                if not is_baseline and all(_is_other_model(source, run.call) for run in judged):
                    self.left_out.append(source)
            elif is_wanted and self._is_left_out(source, is_baseline=is_baseline):
                self.left_out.append(source)

    def _repeated_by(self, source: Source, *, is_baseline: bool) -> list[_Judged]:
        """The baseline does not answer for a sound call that only the candidates' places hold."""
        may_be_baselines = is_baseline or _RunKey.of(source) in self._of_baseline
        return [
            run
            for run in self._judged[source.model_key]
            if run.call.title == source.title
            and not set(run.call.tasks).isdisjoint(source.tasks)
            and are_asked_alike(run.call, source)
            and (run.model > 0 or may_be_baselines or not source.has_samples)
        ]

    def _check_age(self, source: Source, judged: Sequence[_Judged]) -> None:
        newest = max(judged, key=lambda run: run.call.time)
        if source.time > newest.call.time:
            self.warnings[newest.model][_newer_call(source, newest.call)] = None

    def _is_left_out(self, source: Source, *, is_baseline: bool) -> bool:
        if _RunKey.of(source) in self._in_grid:
            return False
        judged = self._judged[source.model_key]
        if is_baseline:
            # Under other model arguments, a task of the baseline would be gated by nobody.
            is_namesake = default_name(source.settings) == self._baseline_name
            return is_namesake and not judged and source.title not in self._baseline_titles
        if any(run.model > 0 for run in judged):
            return False
        is_baselines = _RunKey.of(source) in self._of_baseline
        return not judged or (source.title in self._baseline_titles and not is_baselines)


def _is_other_model(earlier: Source, judged: Source) -> bool:
    """By its folder and its score. A server may answer for several models under one name."""
    if earlier.time > judged.time or earlier.path.parent == judged.path.parent:
        return False
    is_sound = earlier.has_samples and not earlier.lacks_results
    return is_sound and disagreement(Reruns((judged, earlier))) is not None


def _calls_of(model: Model[Chosen]) -> list[Source]:
    return [call for chosen in model.runs.values() for call in _calls_in(chosen)]


def _calls_in(chosen: Chosen) -> list[Source]:
    return [call for run in (chosen.source, *chosen.reruns) for call in run.parts]


def _admitted(side: Side) -> list[Place]:
    """Without what --task leaves out."""
    places = [tidied(place, side.filters.texts) for place in side.places]
    return list(under_task(places, side.filters))


def _newer_call(newer: Source, judged: Source) -> Finding:
    fault = "was passed over"
    if newer.lacks_results:
        fault = "has no results file"
    elif not newer.has_samples:
        fault = "has no samples"
    return warning(
        "newer_call_unjudged",
        f"{judged.title} of {default_name(judged.settings)} is judged by the call of "
        f"{to_the_second(judged.time)}, but a newer one, of {to_the_second(newer.time)}, {fault}. "
        "Run it again with --log_samples, or choose one with --run TIME.",
    )


def _why_left_out(left_out: Sequence[Source], sides: Sequence[Side]) -> list[str]:
    """Side by side, since a candidate is meant to differ from its baseline."""
    reasons = []
    for side in sides:
        sources = sources_in(side.places)
        calls = {source.path for source in sources}
        reasons += why_apart([source for source in left_out if source.path in calls], sources)
    return list(dict.fromkeys(reasons))


def _left_out(sources: Sequence[Source], reasons: Sequence[str] = ()) -> list[Finding]:
    if not sources:
        return []
    runs = dict.fromkeys(
        f"{source.title or 'a run'} of {default_name(source.settings)} ({when(source)})"
        for source in sources
    )
    message = (
        f"Not compared: {listed(runs, _MOST_NAMED)}. Name each such run by itself, or choose the "
        "others with --run."
    )
    return [warning("candidates_left_out", " ".join([message, *reasons]))]


def _shared_calls(grid: Grid[Chosen]) -> list[Finding]:
    """Where each side is just that call, pairing the tasks tells of it."""
    baseline, *candidates = grid.models
    findings = []
    for candidate in candidates:
        for task, chosen in candidate.counted.items():
            its_calls = set(map(_RunKey.of, _calls_in(chosen)))
            baseline_calls = set(map(_RunKey.of, _calls_in(baseline.runs[task])))
            if its_calls != baseline_calls and not its_calls.isdisjoint(baseline_calls):
                message = (
                    f"On {task}, {default_name(chosen.source.settings)} shares a call with the "
                    "baseline, which hides a drop. Give each side a folder of its own."
                )
                findings.append(warning("same_call", message))
    return findings


def _not_searched(baseline: Side, candidates: Side) -> list[Finding]:
    """Files that may hold a call, and other formats' runs of models that have no logs."""
    places = [*baseline.places, *candidates.places]
    findings = [finding for place in places for finding in place.doubts]
    logged = model_names(places)
    unlogged = [
        source
        for place in candidates.places
        for source in _wanted_of(unlogged_in(place, logged), candidates.filters)
    ]
    return [*dict.fromkeys(findings), *_left_out(unlogged)]


def _wanted_of(place: Place, filters: Filters) -> list[Source]:
    if not filters.texts:
        return place.sources
    matcher = Matcher(place.sources, place.root)
    return [source for text in filters.texts for source in matcher.fitting(text)]
