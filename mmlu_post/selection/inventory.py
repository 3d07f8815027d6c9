"""Every call in a place, with the --run text that chooses it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.grid import Model
from mmlu_post.core.naming import distinguishing_facts
from mmlu_post.io.location import Location
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import OTHER, Source, Wanted
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.menu import mark_of, matcher
from mmlu_post.selection.reruns import merged


class Listed(NamedTuple):
    root: Location
    text: str
    model: Model[Chosen]


def calls_in(place: Place) -> list[Listed]:
    """Calls that did different subjects of one run count as one."""
    calls: dict[object, list[Source]] = defaultdict(list)
    for source in merged(place.sources):
        if source.counts:
            owner = source.model_key or id(source)
            calls[owner, source.time if source.settings.metric else source.path].append(source)
    # The tasks of a call differ in little that --run can name.
    few = {
        (id(own), part.path, part.standing, part.settings.num_fewshot): (id(own), part)
        for own in calls.values()
        for source in own
        for part in source.parts
    }
    call_of = {id(part): call for call, part in few.values()}
    parts = [part for _, part in few.values()]
    fit, fit_leads = (
        matcher(pool, place.root) for pool in (parts, [p for p in parts if p.standing < OTHER])
    )
    ordered = sorted(calls.values(), key=lambda own: (str(own[0].settings.model), own[0].time))
    heads = [min(own, key=lambda source: source.standing) for own in ordered]
    facts = distinguishing_facts([head.settings for head in heads])
    found = []
    for own, head, fact in zip(ordered, heads, facts, strict=True):
        path = head.path.under(place.root)
        texts = [fact["model"], fact["revision"], fact["quantization"], head.time[:19], head.time]
        texts += [mark_of(head) if head.calls else None, path]
        unique = (
            text
            for text in filter(None, texts)
            if {call_of[id(part)] for part in (*fit(text), *fit_leads(text))} == {id(own)}
        )
        found.append(Listed(place.root, next(unique, path), _model(own)))
    return found


def _model(sources: Sequence[Source]) -> Model[Chosen]:
    ordered = sorted(sources, key=lambda source: (source.standing >= OTHER, source.title))
    wanted = (Wanted(published=s.standing >= OTHER, scores_only=True) for s in ordered)
    runs = map(Chosen, ordered, wanted)
    return Model({run.source.title or run.source.settings.task or "the run": run for run in runs})


def date_of(source: Source) -> str | None:
    """The time in its files' names, which --run takes; or else the one that it records."""
    stamp = re.match(r"(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)", source.time)
    return ":".join(stamp.groups()) if stamp else source.settings.date
