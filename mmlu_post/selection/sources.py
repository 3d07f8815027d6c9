"""What several steps ask of sources and their places."""

from collections.abc import Callable, Container, Mapping, Sequence

from mmlu_post.core.findings import Finding
from mmlu_post.core.naming import Facts, distinguishing_facts
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source

MOST_MODELS_NAMED = 20  # Of those that are left out.


def sources_in(places: Sequence[Place]) -> list[Source]:
    return [source for place in places for source in place.sources]


def findings_of(places: Sequence[Place]) -> list[Finding]:
    return [finding for place in places for finding in place.findings]


def keeping(places: Sequence[Place], kept: Container[Source]) -> list[Place]:
    """A place that keeps nothing stays, so that each is still where the user put it."""
    return [
        place._replace(sources=[source for source in place.sources if source in kept])
        for place in places
    ]


def with_replaced(places: Sequence[Place], changed: Mapping[Source, Source]) -> Sequence[Place]:
    return [
        place._replace(sources=[changed.get(source, source) for source in place.sources])
        for place in places
    ]


def facts_of(sources: Sequence[Source]) -> list[Facts]:
    return distinguishing_facts(
        [source.settings for source in sources], [source.arguments for source in sources]
    )


def model_names(places: Sequence[Place]) -> set[str | None]:
    return {source.settings.model for source in sources_in(places)}


def unlogged_in(place: Place, logged: Container[str | None]) -> Place:
    """With the audits and printed tables among its logs that are of models without logs."""
    return place._replace(
        sources=[
            source
            for source in place.passed_over()
            if source.settings.harness == "lm-eval"
            and source.settings.model
            and source.settings.model not in logged
        ]
    )


def first_that_fits(sources: Sequence[Source], *tests: Callable[[Source], bool]) -> list[Source]:
    """Those that pass the strictest test that any passes, so "gpt-4" does not also mean gpt-4o."""
    for test in tests:
        if fitting := [source for source in sources if test(source)]:
            return fitting
    return []


def was_read_before(source: Source) -> bool:
    """As an audit's run was. Logs offer several metrics, and have none until they are read."""
    return bool(source.settings.metric)
