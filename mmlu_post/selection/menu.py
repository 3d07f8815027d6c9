"""The list of runs that a user may choose from, with the flags that choose each."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from mmlu_post.core.naming import Facts
from mmlu_post.io.location import Location
from mmlu_post.readers.source import Source
from mmlu_post.selection.columns import Column
from mmlu_post.selection.offer import Offer
from mmlu_post.selection.parts import joined
from mmlu_post.selection.sources import facts_of
from mmlu_post.selection.texts import Matcher, mark_of

_MOST_LISTED = 20
_MOST_FACTS = 4


def menu_of_columns(columns: Sequence[Column]) -> str:
    calls_under: dict[Location, list[Source]] = defaultdict(list)
    for column in columns:
        calls_under[column.root] += column.source.parts
    by_task = columns[0].is_focus
    return "\n".join(menu(calls, root, by_task=by_task) for root, calls in calls_under.items())


def unseen_difference(columns: Sequence[Column]) -> str | None:
    """Why runs are apart whose lines in a menu show no difference."""
    sources = [column.source for column in columns]
    alike: dict[tuple[str | None, ...], list[Source]] = defaultdict(list)
    for source, facts in zip(sources, facts_of(sources), strict=True):
        alike[tuple(facts.values())].append(source)
    for runs in alike.values():
        if len({run.server for run in runs} - {None}) > 1:
            reason = "They differ in base_url, which is not shown since it may be private."
            if len({run.model_key for run in runs}) > 1:
                reason += "\nThat makes them different models, which --pool does not join."
            return reason
    return None


def menu_of_offer(offer: Offer) -> str:
    return "\n".join(
        menu(place.sources, place.root, by_task=place.sources[0] in offer.focuses)
        for place in offer.places
        if place.sources
    )


def menu(calls: Sequence[Source], root: Location, *, by_task: bool) -> str:
    """A line for each run: the flags that choose it, then how it differs from the others.

    A stand-in is not chosen `by_task`, since --task would leave out the rest of its model.
    """
    runs = joined(calls)
    all_facts = facts_of(runs)
    differing = [key for key in all_facts[0] if len({facts[key] for facts in all_facts}) > 1]
    tasks_differ = len({run.settings.task for run in runs}) > 1
    sizes_differ = not tasks_differ and len({run.reported.n for run in runs if run.reported}) > 1

    rows = []
    for run, facts in zip(runs[:_MOST_LISTED], all_facts, strict=False):
        telling = {key: facts[key] for key in ("model", *differing)}
        flags = _flags(run, telling, calls, root, with_task=by_task and tasks_differ)
        rows.append((flags, _about(run, telling, with_size=sizes_differ)))
    width = max(len(flags) for flags, _ in rows)
    lines = [f"  {flags:<{width}}  ({about})" for flags, about in rows]
    if len(runs) > _MOST_LISTED:
        lines.append(f"  ... and {len(runs) - _MOST_LISTED} more")
    return "\n".join(lines)


def _flags(
    run: Source, facts: Facts, calls: Sequence[Source], root: Location, *, with_task: bool
) -> str:
    task = run.settings.task
    if not (with_task and task):
        return _run_flag(run, facts, calls, root)
    task_flag = f"--task {shlex.quote(task)}"
    of_task = [call for call in calls if call.settings.task == task]
    if len(of_task) <= len(set(run.parts)):
        return task_flag
    return f"{task_flag} {_run_flag(run, facts, of_task, root)}"


def _run_flag(run: Source, facts: Facts, calls: Sequence[Source], root: Location) -> str:
    """With the most telling text that fits this run's calls and no others."""
    path = run.path.under(root)
    stated = [fact for fact in facts.values() if fact]
    pairs = map(" ".join, combinations(stated, 2))
    # One with "__" is named after the model, or spells out its path.
    folders = [f"{folder}/" for folder in path.split("/")[:-1] if "__" not in folder]
    texts: list[str | None] = [*stated, *pairs, " ".join(stated), *folders, run.time, path]
    if run.calls:
        texts.append(mark_of(run))
    matcher = Matcher(calls, root)
    for text in texts:
        if text and set(matcher.fitting(text)) == set(run.parts):
            return f"--run {shlex.quote(text)}"
    return f"--run {shlex.quote(path)}"


def _about(run: Source, facts: Facts, *, with_size: bool) -> str:
    distinct = dict.fromkeys(fact for key, fact in facts.items() if fact and key != "variant")
    about = list(distinct)[:_MOST_FACTS]
    if run.time:
        about.append(to_the_second(run.time))
    if with_size and run.reported:
        about.append(f"{run.reported.n:,} questions")
    if run.calls:
        about.append(f"{len(run.calls)} calls")
    if not run.has_samples:
        about.append("no samples")
    return ", ".join(about)


def to_the_second(time: str) -> str:
    return time[: len("2024-01-31T23-59-59")]
