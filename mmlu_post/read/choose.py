"""Choose among the runs in a folder, or list the choices and the flag that makes them."""

import logging
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mmlu_post.errors import InputError
from mmlu_post.naming import distinguishing_facts
from mmlu_post.read.find import find_sources
from mmlu_post.read.source import Source, Wanted
from mmlu_post.run import Run, default_name

_log = logging.getLogger(__name__)
_MOST_LISTED = 40


class Chosen(NamedTuple):
    source: Source
    wanted: Wanted

    def read(self) -> Run:
        return self.source.read(self.wanted)


def choose_one(path: Path, run: str | None, wanted: Wanted) -> Chosen:
    chosen = _narrow(path, find_sources(path), [run] if run else [], wanted)
    if len(chosen) > 1:
        sources = [choice.source for choice in chosen]
        raise InputError(f"{path} holds {len(chosen)} runs. Choose one:\n{_menu(sources, path)}")
    return chosen[0]


def choose_all(paths: Sequence[Path], runs: Sequence[str], wanted: Wanted) -> list[Chosen]:
    """Every run with samples under these paths that fits any of the `runs` texts."""
    chosen = []
    for path in paths:
        sources = find_sources(path, mention_audits=True)
        # A path with a single run was named on purpose, and --run is for the others.
        found = _narrow(path, sources, runs if len(sources) > 1 else [], wanted)
        if any(choice.source.has_samples for choice in found):
            for choice in found:
                if not choice.source.has_samples:
                    _log.warning("Left out %s: it has no samples to pair.", choice.source.path)
            found = [choice for choice in found if choice.source.has_samples]
        chosen += found
    return chosen


def _narrow(
    path: Path, sources: Sequence[Source], runs: Sequence[str], wanted: Wanted
) -> list[Chosen]:
    fitting = list(sources)
    if wanted.task:
        fitting = _of_task(fitting, wanted.task)
        if not fitting:
            raise InputError(
                f"{path} has no task '{wanted.task}'. It holds:\n{_menu(sources, path)}"
            )
    if runs:
        matches = {id(source) for text in runs for source in _matching(fitting, text, path)}
        if not matches:
            asked = "' or '".join(runs)
            raise InputError(f"No run in {path} fits '{asked}'. It holds:\n{_menu(fitting, path)}")
        fitting = [source for source in fitting if id(source) in matches]
    return [
        Chosen(source, wanted if wanted.task in source.tasks else wanted._replace(task=None))
        for source in _latest_of_reruns(fitting)
    ]


def _first_that_fits(sources: Sequence[Source], *tests: Callable[[Source], bool]) -> list[Source]:
    """Those that pass the strictest test that any passes, so "gpt-4" does not also mean gpt-4o."""
    return next((fit for test in tests if (fit := [s for s in sources if test(s)])), [])


def _of_task(sources: Sequence[Source], task: str) -> list[Source]:
    return _first_that_fits(
        sources,
        lambda source: task == source.settings.task,
        lambda source: task in source.tasks,
        lambda source: f"_{task}_" in f"_{source.settings.task}_".replace("/", "_"),
    )


def _terms(source: Source, root: Path) -> list[str]:
    """All that --run may name a run by."""
    settings = source.settings
    facts = [fact for fact in distinguishing_facts([settings])[0].values() if fact]
    terms = [
        *facts,
        *(fact.partition("=")[2] for fact in facts),
        *(default_name(settings), default_name(settings).rpartition("/")[2]),
        *(f"shots={settings.num_fewshot}", f"num_fewshot={settings.num_fewshot}"),
        *(f"{settings.num_fewshot}shot", source.time, _place(source, root)),
        *(f"{name}={value}" for name, value in settings.model_args.items()),
        *str(settings.task).split("_")[1:],
    ]
    return [term.lower() for term in (*terms, *source.tasks) if term]


def _place(source: Source, root: Path) -> str:
    return source.path.relative_to(root).as_posix() if source.path.is_relative_to(root) else ""


def _matching(sources: Sequence[Source], text: str, root: Path) -> list[Source]:
    text = re.sub(r"(?<=\d\d):(?=\d\d)", "-", text.lower().strip())  # Times, as files spell them.
    terms = {id(source): _terms(source, root) for source in sources}

    def narrowed(candidates: Sequence[Source], word: str) -> list[Source]:
        return _first_that_fits(
            candidates,
            lambda source: word in terms[id(source)],
            lambda source: any(word in term for term in terms[id(source)]),
        )

    if whole := narrowed(sources, text):
        return whole
    for word in text.split():
        sources = narrowed(sources, word)
    return list(sources)


def _latest_of_reruns(sources: Sequence[Source]) -> list[Source]:
    reruns: dict[object, list[Source]] = defaultdict(list)
    for source in sources:
        reruns[source.rerun_key or id(source)].append(source)
    latest = []
    for group in reruns.values():
        best = max(group, key=lambda source: (source.has_samples, source.time))
        if len(group) > 1:
            newer = any(source.time > best.time for source in group)
            _log.warning(
                "%s has %d runs with the same settings. Using the newest%s, %s; "
                "--run TIME chooses another.",
                default_name(best.settings),
                len(group),
                " that has samples" if newer else "",
                best.time or best.path.name,
            )
        latest.append(best)
    return latest


def _menu(sources: Sequence[Source], root: Path) -> str:
    """A line for each run: the flags that choose it, then how it differs from the others."""
    facts = distinguishing_facts([source.settings for source in sources])
    differing = [key for key in facts[0] if len({f[key] for f in facts}) > 1]
    tasks = Counter(source.settings.task for source in sources)
    rows = []
    for source, own in zip(sources[:_MOST_LISTED], facts, strict=False):
        task = source.settings.task
        flags = [f"--task {shlex.quote(task)}"] if task and len(tasks) > 1 else []
        rivals = [s for s in sources if s.settings.task == task] if flags else sources
        if len(rivals) > 1 or not flags:
            texts = [own["model"], *(own[key] for key in differing), source.time]
            unique = (t for t in texts if t and _matching(rivals, t, root) == [source])
            flags.append(f"--run {shlex.quote(next(unique, _place(source, root)))}")
        shown = [own[key] for key in ("model", *differing) if key != "variant" and own[key]]
        about = [*list(dict.fromkeys(shown))[:4], source.time[:19]]
        about += [] if source.has_samples else ["no samples"]
        rows.append((" ".join(flags), ", ".join(filter(None, about))))
    width = max(len(flags) for flags, _ in rows)
    lines = [f"  {flags:<{width}}  ({about})" for flags, about in rows]
    if len(sources) > _MOST_LISTED:
        lines.append(f"  ... and {len(sources) - _MOST_LISTED} more")
    return "\n".join(lines)
