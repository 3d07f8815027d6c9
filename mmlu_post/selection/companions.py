"""Which of a model's other tasks go with the run that stands for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import PurePath
from typing import NamedTuple

from mmlu_post.io.location import Location
from mmlu_post.readers.source import Source


class _Traits(NamedTuple):
    """What may differ between the calls of one model."""

    server: str | None
    backend: str | None
    arguments: frozenset[tuple[str, str]]
    chat_template: bool | None

    @classmethod
    def of(cls, source: Source) -> "_Traits":
        settings = source.settings
        arguments = frozenset(settings.model_args.items())
        return cls(source.server, settings.backend, arguments, settings.chat_template)


class _Likeness(NamedTuple):
    """Of two calls. The greater is the more alike, and an earlier field outweighs later ones."""

    same_server: bool
    same_backend: bool
    of_arguments: int  # 0 if they are the same, and less for each that is not.
    same_chat_template: bool


class _Area(NamedTuple):
    """A model's calls in a folder, and below it."""

    model_key: str | None
    folder: PurePath | None  # None for everywhere.


class _Circle(NamedTuple):
    """Representatives that every call is equally near to. They share their list of companions."""

    area: _Area
    traits: _Traits
    is_guarded: bool = False  # For the calls that some of them may not take.


class _OwnCall(NamedTuple):
    model_key: str | None
    path: Location


_Group = _Circle | _OwnCall


class Companions(Mapping[Source, list[Source]]):
    """By representative. A thousand reruns have the same companions, which are kept only once."""

    def __init__(
        self,
        groups_of: Mapping[Source, Sequence[_Group]],
        tasks_in: Mapping[_Group, Sequence[Source]],
        sources: Sequence[Source],
    ) -> None:
        self._groups_of = groups_of
        self._tasks_in = tasks_in
        self._position = {source: position for position, source in enumerate(sources)}
        self._known: dict[frozenset[_Group], list[Source]] = {}

    def of(self, representatives: Iterable[Source]) -> list[Source]:
        """Those of any of them, each once."""
        groups = frozenset(group for run in representatives for group in self._groups_of[run])
        if groups not in self._known:
            tasks = {task for group in groups for task in self._tasks_in[group]}
            self._known[groups] = sorted(tasks, key=self._position.__getitem__)
        return self._known[groups]

    def __getitem__(self, representative: Source) -> list[Source]:
        return self.of([representative])

    def __iter__(self) -> Iterator[Source]:
        return iter(self._groups_of)

    def __len__(self) -> int:
        return len(self._groups_of)


def no_companions(representatives: Sequence[Source]) -> Companions:
    return Companions(dict.fromkeys(representatives, ()), {}, ())


def companions_of(
    representatives: Sequence[Source],
    sources: Sequence[Source],
    *,
    guarded: Set[Location] = frozenset(),
    guarded_from: Set[Source] = frozenset(),
) -> Companions:
    """A task goes with the representative in its own call, and with those that are nearest.

    The model's name is not enough, since a server may answer for several models under one name.
    The `guarded` calls give no task to the representatives that they are `guarded_from`.
    """
    neighbours = _Neighbours(representatives)
    tasks_in: dict[_Group, list[Source]] = defaultdict(list)
    for own_call, tasks in _calls(sources, set(representatives)).items():
        tasks_in[own_call] += tasks
        for circle in neighbours.nearest(tasks[0]):
            tasks_in[circle._replace(is_guarded=own_call.path in guarded)] += tasks

    groups_of: dict[Source, list[_Group]] = {}
    for run in representatives:
        circles = [_Circle(area, _Traits.of(run)) for area in _areas(run)]
        if run not in guarded_from:
            circles += [circle._replace(is_guarded=True) for circle in circles]
        groups: list[_Group] = [*circles, _OwnCall(run.model_key, run.path)]
        groups_of[run] = [group for group in groups if group in tasks_in]
    return Companions(groups_of, tasks_in, sources)


def _calls(sources: Sequence[Source], without: Set[Source]) -> dict[_OwnCall, list[Source]]:
    calls = defaultdict(list)
    for source in sources:
        if source.model_key and source.title and source not in without:
            calls[_OwnCall(source.model_key, source.path)].append(source)
    return calls


def _areas(source: Source) -> list[_Area]:
    """Those that hold it, the narrowest first."""
    folders = [folder for folder in source.path.path.parents if folder.parts]
    return [_Area(source.model_key, folder) for folder in (*folders, None)]


class _Neighbours:
    """The representatives, by where they lie."""

    def __init__(self, representatives: Sequence[Source]) -> None:
        self._traits_in: dict[_Area, set[_Traits]] = defaultdict(set)
        for run in representatives:
            for area in _areas(run):
                self._traits_in[area].add(_Traits.of(run))

    def nearest(self, call: Source) -> list[_Circle]:
        """In the narrowest area that has any, those that are most like the call."""
        area = next((area for area in _areas(call) if area in self._traits_in), None)
        if area is None:
            return []
        wanted = _Traits.of(call)
        if wanted in self._traits_in[area]:
            return [_Circle(area, wanted)]
        likeness = {traits: _likeness(traits, wanted) for traits in self._traits_in[area]}
        best = max(likeness.values())
        return [_Circle(area, traits) for traits in likeness if likeness[traits] == best]


def _likeness(a: _Traits, b: _Traits) -> _Likeness:
    return _Likeness(
        same_server=a.server == b.server,
        same_backend=a.backend == b.backend,
        of_arguments=-len(a.arguments ^ b.arguments),
        same_chat_template=a.chat_template == b.chat_template,
    )
