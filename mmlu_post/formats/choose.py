"""Choose among the runs at the places that a user names."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from mmlu_post.errors import InputError
from mmlu_post.formats.find import find_sources
from mmlu_post.formats.menu import first_that_fits, matching, menu
from mmlu_post.formats.reruns import disagreement, merged, preferred, rerun_groups
from mmlu_post.formats.source import KNOWN, ON_REQUEST, Source, Wanted, loaded_source
from mmlu_post.io.location import Location
from mmlu_post.model.findings import Finding
from mmlu_post.model.run import Run
from mmlu_post.phrases import NOT_RECORDED, listed, mended

_log = logging.getLogger(__name__)


class Chosen(NamedTuple):
    source: Source
    wanted: Wanted
    doubt: Finding | None = None  # About the choice.
    name: str | None = None  # What the user calls it.

    def read(self) -> Run:
        run = self.source.read(self.wanted).renamed(self.name and mended(self.name))
        return run.with_finding(self.doubt) if self.doubt else run


def _sources(
    given: Location | Run, *, mention_audits: bool = False
) -> tuple[list[Source], Location]:
    if isinstance(given, Run):
        source = loaded_source(given)
        return [source], source.path
    return find_sources(given, mention_audits=mention_audits), given


def choose_one(given: Location | Run, run: str | None, wanted: Wanted) -> Chosen:
    sources, path = _sources(given)
    calls = _with_task(sources, wanted.task, path)
    if run:
        if not (fitting := matching(calls, run, path)):
            raise InputError(f"No run in {path} fits '{run}'. It holds:\n{menu(calls, path)}")
        calls = fitting
    groups = rerun_groups(merged(calls))
    sources = [preferred(group) for group in groups]
    if len(sources) > 1:
        calls = [call for source in sources for call in source.calls or [source]]
        raise InputError(f"{path} holds {len(sources)} runs. Choose one:\n{menu(calls, path)}")
    return _chosen(sources[0], wanted, disagreement(groups[0]))


class _Pick(NamedTuple):
    """A run, and where the user's words put it."""

    chosen: Chosen
    place: int  # Which RUN holds it.
    texts: list[int]  # Which --run texts fit it.


def choose_all(
    places: Sequence[Location | Run],
    runs: Sequence[str],
    names: Sequence[str],
    wanted: Wanted,
    *,
    unpaired: bool,
) -> list[Chosen]:
    """Every run in these places that fits any of the `runs` texts.

    Runs without samples are left out of a folder that has others, unless the ranking is unpaired.
    """
    fits: list[list[set[int]]] = []
    menus, found = [], []
    for given in places:
        sources, path = _sources(given, mention_audits=True)
        calls = _with_task(sources, wanted.task, path)
        menus.append(partial(menu, calls, path))
        fits.append([{id(call) for call in matching(calls, text, path)} for text in runs])
        found.append(merged([c for c in calls if not runs or any(id(c) in f for f in fits[-1])]))
        if not found[-1]:
            _log.warning("Left out %s: no run in it fits --run.", path)
    with_samples = [sum(source.has_samples for source in own) for own in found if own]
    unpaired = unpaired or not all(with_samples) or sum(with_samples) < 2
    picks = [
        _Pick(chosen, place, [i for i, fit in enumerate(fits[place]) if _is_in(chosen.source, fit)])
        for place, sources in enumerate(found)
        for chosen in _rankable(sources, wanted, unpaired=unpaired)
    ]

    def choices() -> str:
        return "\n".join(listing() for listing in menus)

    if unused := [text for i, text in enumerate(runs) if not any(own[i] for own in fits)]:
        raise InputError(f"No run fits --run '{unused[0]}'. These are there:\n{choices()}")
    if not picks:
        raise InputError("No run is left to rank.\nName two or more.")
    if not names:
        return [pick.chosen for pick in picks]
    if len(names) != len(picks):
        raise InputError(
            f"There are {len(picks)} runs to name.\nGive --name once for each, or not at all."
        )
    if (ordered := _as_typed(picks)) is None:
        raise InputError(
            "It is not clear which --name goes with which run.\nName each run's own folder, or "
            f"give a --run for each, in the order of the names:\n{choices()}"
        )
    return [run._replace(name=name) for run, name in zip(ordered, names, strict=True)]


def _as_typed(picks: Sequence[_Pick]) -> list[Chosen] | None:
    """In the order of their RUNs or of their --run texts if that is one and the same."""
    by_place = sorted(picks, key=lambda pick: (pick.place, pick.texts))
    by_text = sorted(picks, key=lambda pick: (pick.texts, pick.place))
    unambiguous = len({(pick.place, *pick.texts) for pick in picks}) == len(picks)
    if unambiguous and by_place == by_text and all(len(pick.texts) < 2 for pick in picks):
        return [pick.chosen for pick in by_place]
    return None


def _is_in(source: Source, ids: set[int]) -> bool:
    return any(id(call) in ids for call in source.calls or [source])


def _rankable(sources: Sequence[Source], wanted: Wanted, *, unpaired: bool) -> Iterator[Chosen]:
    for group in rerun_groups(sources):
        doubt = disagreement(group)
        for source in group if doubt else [preferred(group)]:
            if source.has_samples or unpaired:
                yield _chosen(source, wanted, doubt)
            else:
                _log.warning("Left out %s: it has no samples; --unpaired takes it.", source.path)


def _chosen(source: Source, wanted: Wanted, doubt: Finding | None) -> Chosen:
    """A --task that named the variant has done its job; one that names a task narrows the run."""
    narrows = wanted.task in source.tasks
    return Chosen(source, wanted if narrows else wanted._replace(task=None), doubt)


def _without_request(sources: list[Source], root: Location) -> list[Source]:
    """MMLU and the variants that we know; failing those, its relatives."""
    best = min(source.standing for source in sources)
    others = {str(s.settings.task) for s in sources if s.standing > best or best == ON_REQUEST}
    if best == ON_REQUEST:
        flags = "".join(f"\n  --task {shlex.quote(task)}" for task in sorted(others))
        raise InputError(f"{root} holds no MMLU run. Other tasks are read on request:{flags}")
    if others:
        _log.warning("Passed over %s; --task reads such a task.", listed(sorted(others), 5))
    return [source for source in sources if source.standing == best]


def _with_task(sources: list[Source], task: str | None, root: Location) -> list[Source]:
    if task is None:
        return _without_request(sources, root)
    fitting = first_that_fits(
        sources,
        lambda source: task == source.settings.task,
        lambda source: task in source.tasks,
        lambda source: (
            source.standing == KNOWN
            and f"_{task}_" in f"_{source.settings.task}_".replace("/", "_")
        ),
        lambda source: f"_{task}_" in f"_{source.settings.task}_".replace("/", "_"),
    )
    if not fitting:
        variants = sorted({source.settings.task or NOT_RECORDED for source in sources})
        example = "".join(f", or one task, such as {name}" for name in sources[0].tasks[:1])
        raise InputError(f"{root} has no task '{task}'.\nChoose {', '.join(variants)}{example}.")
    return fitting
