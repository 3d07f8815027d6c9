"""Every call in a place, with the --run text that chooses it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.grid import Model
from mmlu_post.core.naming import Facts, telling_facts
from mmlu_post.io.location import Location
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import OTHER, Source, Wanted
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.menu import to_the_second
from mmlu_post.selection.models import model_of
from mmlu_post.selection.names import model_marks
from mmlu_post.selection.parts import joined
from mmlu_post.selection.sources import facts_of, was_read_before
from mmlu_post.selection.texts import Matcher, mark_of

_Call = tuple[Source, ...]  # A run for each of its tasks.


class Listed(NamedTuple):
    root: Location
    text: str
    model: Model[Chosen]
    mark: str = ""  # What tells its model from others of the same name.


def calls_in(place: Place) -> list[Listed]:
    """By model, the oldest first. Calls that did different subjects of one run count as one."""
    calls = sorted(_calls(place), key=lambda call: (str(call[0].settings.model), call[0].time))
    finder = _CallFinder(calls, place.root)
    representatives = [min(call, key=lambda run: run.standing) for call in calls]
    all_facts = facts_of(representatives)
    marks = model_marks(representatives)
    listing = []
    for index, call in enumerate(calls):
        run = representatives[index]
        path = run.path.under(place.root)
        texts = _texts_for(run, all_facts[index])
        text = next((text for text in texts if finder.calls_fitting(text) == {index}), path)
        listing.append(Listed(place.root, text, _as_model(call), marks.get(run.model_key, "")))
    return listing


def _calls(place: Place) -> list[_Call]:
    calls = defaultdict(list)
    for run in joined(place.sources):
        if run.counts:
            # An audit keeps one call's tasks in several files.
            origin = run.time if was_read_before(run) else run.path
            calls[model_of(run), origin].append(run)
    return [tuple(runs) for runs in calls.values()]


def _texts_for(run: Source, facts: Facts) -> list[str]:
    """Those to try before its path, the most telling first."""
    texts = [facts["model"], facts["revision"], facts["quantization"]]
    texts += telling_facts(facts).values()
    texts += [to_the_second(run.time), run.time]
    if run.calls:
        texts.append(mark_of(run))
    return [text for text in texts if text]


class _CallFinder:
    """Tells which calls a text would choose."""

    def __init__(self, calls: Sequence[_Call], root: Location) -> None:
        self._index_of = {
            source: index for index, call in enumerate(calls) for source in _few_of(call)
        }
        sources = list(self._index_of)
        # --run is tried on the focuses first, and may fit other calls there than among all.
        self._matchers = [
            Matcher(sources, root),
            Matcher([source for source in sources if source.standing < OTHER], root),
        ]
        self._known: dict[str, set[int]] = {}  # Many calls try the same text, such as their model.

    def calls_fitting(self, text: str) -> set[int]:
        if text not in self._known:
            fitting = [source for matcher in self._matchers for source in matcher.fitting(text)]
            self._known[text] = {self._index_of[source] for source in fitting}
        return self._known[text]


def _few_of(call: _Call) -> list[Source]:
    """The tasks of a call differ in little that --run can name, so one of each kind will do."""
    kinds = {
        (part.path, part.standing, part.settings.num_fewshot): part
        for run in call
        for part in run.parts
    }
    return list(kinds.values())


def _as_model(call: _Call) -> Model[Chosen]:
    runs = {}
    for source in sorted(call, key=lambda source: (source.standing >= OTHER, source.title)):
        chosen = Chosen(source, Wanted(scores_only=True))
        runs[chosen.title] = chosen
    return Model(runs)


def date_of(source: Source) -> str | None:
    """The time in its files' names, which --run takes; or else the one that it records."""
    stamp = re.match(r"(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)", source.time)
    return ":".join(stamp.groups()) if stamp else source.settings.date
