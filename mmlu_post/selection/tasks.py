"""What --task fits: one task, or lm-eval's list of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.phrases import NOT_RECORDED, listed
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import IN_SUITE, KNOWN, OTHER, Source
from mmlu_post.selection.sources import first_that_fits, keeping, sources_in

ALL = "all"
_MOST_LISTED = 30


def as_logged(places: Sequence[Place], tasks: Sequence[str]) -> list[str]:
    """People type MMLU and HellaSwag, where the logs have lower case."""
    known = {
        name for source in sources_in(places) for name in (*_whole_names(source), *source.tasks)
    }
    spellings = {name.lower(): name for name in sorted(known)}

    def respelt(match: re.Match[str]) -> str:
        typed = match.group()
        return typed if typed in known else spellings.get(typed.lower(), typed)

    return [re.sub(r"[^,\s]+", respelt, text) for text in tasks]


def asked_list(places: Sequence[Place], tasks: Sequence[str]) -> list[str]:
    """The names, if --task asks for several tasks of each model; else none."""
    sources = sources_in(places)
    if not any(_means_several(text, sources) for text in tasks):
        return []
    names = [name.strip() for text in tasks for name in text.split(",")]
    return [name for name in names if name]


def _means_several(text: str, sources: Sequence[Source]) -> bool:
    if text == ALL:
        return True
    is_list = text.lower() == ALL or "," in text or "*" in text
    is_group = any(text in source.groups or text == source.title for source in sources)
    fitting = _of_task(sources, text)
    if not fitting:
        return is_list or is_group
    return _are_kin_without_a_total(text, fitting)


def _are_kin_without_a_total(text: str, fitting: Sequence[Source]) -> bool:
    """As "ethics" fits ethics_justice and ethics_virtue, which are each a task by itself."""
    names = {str(source.settings.task) for source in fitting}
    are_lone = all(
        source.standing == OTHER and source.tasks == (source.settings.task,) for source in fitting
    )
    return are_lone and len(names) > 1 and all(name.startswith(f"{text}_") for name in names)


def with_tasks(places: Sequence[Place], tasks: Sequence[str]) -> list[Place]:
    """A single task must be in every place; of several, each in some."""
    kept: set[Source] = set()
    if len(tasks) == 1:
        for place in places:
            kept.update(_of_task_or_stop(place.sources, tasks[0], place.root))
    else:
        for task in tasks:
            kept.update(_of_task_or_stop(sources_in(places), task, places[0].root))
    return keeping(places, kept)


def with_list(places: Sequence[Place], names: Sequence[str], *, may_lack: bool) -> list[Place]:
    """Each name must be in some of the places, unless they `may_lack` it."""
    sources = sources_in(places)
    kept: dict[Source, Source] = {}  # Each as it was found, and as it is kept.
    for name in names:
        fitting = _of_name_in_list(sources, name)
        if not fitting and not may_lack:
            raise _no_task(sources, name, places[0].root)
        # A part that is asked for by itself, such as one language of a group, counts as a task.
        is_part = not any(source.counts for source in fitting)
        for source in fitting:
            if source.title:
                kept[source] = replace(source, counts=True) if is_part else source
    return [
        place._replace(sources=[kept[source] for source in place.sources])
        for place in keeping(places, kept)
    ]


def narrowed(source: Source, names: Sequence[str]) -> tuple[str, ...]:
    """The tasks of a run that a list names; none if it takes the run whole."""
    if any(_is_all_of(name, source) for name in names):
        return ()
    return tuple(task for task in source.tasks if any(fnmatchcase(task, name) for name in names))


def _whole_names(source: Source) -> tuple[str, ...]:
    """Those that mean all of the run."""
    return source.title, str(source.settings.task), *source.groups


def _is_all_of(name: str, source: Source) -> bool:
    return name.lower() == ALL or any(fnmatchcase(word, name) for word in _whole_names(source))


def _of_name_in_list(sources: Sequence[Source], name: str) -> list[Source]:
    fitting = first_that_fits(
        sources,
        lambda source: _is_all_of(name, source),
        lambda source: bool(narrowed(source, [name])),
    )
    return fitting or _of_task(sources, name)


def _of_task(sources: Sequence[Source], task: str) -> list[Source]:
    def has_word(source: Source) -> bool:
        return f"_{task}_" in f"_{source.settings.task}_".replace("/", "_")

    return first_that_fits(
        [source for source in sources if source.standing < IN_SUITE],
        lambda source: task == source.settings.task,
        lambda source: task in source.tasks,
        lambda source: source.standing == KNOWN and has_word(source),
        has_word,
    )


def _of_task_or_stop(sources: Sequence[Source], task: str, root: Location) -> list[Source]:
    if fitting := _of_task(sources, task):
        return fitting
    raise _no_task(sources, task, root)


def _no_task(sources: Sequence[Source], task: str, root: Location) -> InputError:
    names = sorted({source.settings.task or NOT_RECORDED for source in sources})
    choices = ", ".join(names) if len(names) <= _MOST_LISTED else listed(names, _MOST_LISTED)
    if examples := sources[0].tasks:
        choices += f", or one task, such as {examples[0]}"
    return InputError(f"{root} has no task '{task}'.\nChoose {choices}.")
