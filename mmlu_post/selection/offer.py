"""What the places offer under --task: the runs that stand for models, and what goes with each."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.companions import Companions, companions_of, no_companions
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.models import focuses_among, stand_ins_among
from mmlu_post.selection.sources import keeping, sources_in
from mmlu_post.selection.tasks import as_logged, asked_list, with_list, with_tasks
from mmlu_post.selection.texts import Matcher


class Offer(NamedTuple):
    """A representative is a run that stands for its model: a focus or a stand-in."""

    places: Sequence[Place]  # Each with its representatives only.
    focuses: Set[Source]
    companions: Companions
    asked: Sequence[str] = ()  # The names in --task, if that asks for several tasks.
    unclaimed: Sequence[Source] = ()  # Tasks that go with no representative.


def offer_of(places: Sequence[Place], filters: Filters) -> Offer:
    asked = asked_list(places, filters.tasks)
    places = under_task(places, filters)
    if filters.tasks and not asked:
        return _each_alone(places)

    focuses = {
        focus for place in places for focus in focuses_among(place.sources, one_a_model=bool(asked))
    }
    if filters.texts:
        unfocused = _fitting_no_focus(places, focuses, filters.texts)
    else:
        unfocused = _without_focus(places, focuses, every_model=bool(asked) or filters.every_model)
    stand_ins = set(stand_ins_among(unfocused))

    sources = sources_in(places)
    # The call of a focus is not torn apart for a stand-in that --run chose in its place.
    companions = companions_of(
        _claimants(sources, focuses, stand_ins),
        sources,
        guarded={focus.path for focus in focuses},
        guarded_from=stand_ins if filters.texts else frozenset(),
    )
    offered = keeping(places, focuses | stand_ins)
    return Offer(offered, focuses, companions, asked, _unclaimed(sources, companions))


def under_task(places: Sequence[Place], filters: Filters) -> Sequence[Place]:
    """Each with the sources that --task admits."""
    if not filters.tasks:
        return places
    tasks = as_logged(places, filters.tasks)
    if asked := asked_list(places, tasks):
        return with_list(places, asked, may_lack=filters.may_lack)
    return with_tasks(places, tasks)


def _each_alone(places: Sequence[Place]) -> Offer:
    """The task that --task names is the focus, whatever it is, and nothing goes with it."""
    sources = sources_in(places)
    return Offer(places, set(sources), no_companions(sources))


def _fitting_no_focus(
    places: Sequence[Place], focuses: Set[Source], texts: Sequence[str]
) -> list[Source]:
    """A --run that fits no focus may be meant for a call that has none."""
    of_focuses = [Matcher(place.sources, place.root) for place in keeping(places, focuses)]
    strays = [text for text in texts if not any(matcher.fitting(text) for matcher in of_focuses)]
    if not strays:
        return []
    fitting: list[Source] = []
    for place in places:
        matcher = Matcher([source for source in place.sources if source not in focuses], place.root)
        fitting += dict.fromkeys(source for text in strays for source in matcher.fitting(text))
    return fitting


def _without_focus(
    places: Sequence[Place], focuses: Set[Source], *, every_model: bool
) -> list[Source]:
    """The runs of models that have no focus: in places that have none, or of `every_model`."""
    with_focus = {focus.model_key for focus in focuses if focus.model_key}
    return [
        source
        for place in places
        if every_model or focuses.isdisjoint(place.sources)
        for source in place.sources
        if source not in focuses and source.model_key not in with_focus
    ]


def _claimants(
    sources: Sequence[Source], focuses: Set[Source], stand_ins: Set[Source]
) -> list[Source]:
    """Also the runs of a stand-in's task that --run left out, since they keep their own calls."""
    standing_in = {(source.model_key, source.title) for source in stand_ins}
    return [
        source
        for source in sources
        if source in focuses or (source.model_key, source.title) in standing_in
    ]


def _unclaimed(sources: Sequence[Source], companions: Companions) -> list[Source]:
    claimed = {*companions, *companions.of(companions)}
    return [source for source in sources if source.counts and source not in claimed]
