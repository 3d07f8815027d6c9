"""Choose among the runs in a folder, or list the choices and the flag that makes them."""

import logging
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from mmlu_post.errors import InputError, bad_file
from mmlu_post.formats.find import find_sources
from mmlu_post.formats.reruns import disagreement, preferred, rerun_groups
from mmlu_post.formats.source import Source, Wanted, loaded_source
from mmlu_post.io.location import Location
from mmlu_post.model.findings import Finding
from mmlu_post.model.naming import distinguishing_facts
from mmlu_post.model.run import Run, default_name
from mmlu_post.phrases import NOT_RECORDED, mended

_log = logging.getLogger(__name__)
_MOST_LISTED = 40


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
    sources = _with_task(sources, wanted.task, path)
    if run:
        if not (fitting := _matching(sources, run, path)):
            raise InputError(f"No run in {path} fits '{run}'. It holds:\n{_menu(sources, path)}")
        sources = fitting
    groups = rerun_groups(sources)
    sources = [preferred(group) for group in groups]
    if len(sources) > 1:
        raise InputError(f"{path} holds {len(sources)} runs. Choose one:\n{_menu(sources, path)}")
    return _chosen(sources[0], wanted, disagreement(groups[0]))


class _Pick(NamedTuple):
    """A run, and where the user's words put it."""

    chosen: Chosen
    place: int  # Which RUN holds it.
    texts: list[int]  # Which --run texts fit it.


def choose_all(
    places: Sequence[Location | Run], runs: Sequence[str], names: Sequence[str], wanted: Wanted
) -> list[Chosen]:
    """Every run with samples in these places that fits any of the `runs` texts."""
    picks: list[_Pick] = []
    menus, used = [], set()
    for place, given in enumerate(places):
        found, path = _sources(given, mention_audits=True)
        sources = _with_task(found, wanted.task, path)
        menus.append(partial(_menu, sources, path))
        fits = [{id(source) for source in _matching(sources, text, path)} for text in runs]
        used |= {text for text, fitting in zip(runs, fits, strict=True) if fitting}
        sources = [s for s in sources if not runs or any(id(s) in fitting for fitting in fits)]
        for chosen in _with_samples(sources, path, wanted):
            texts = [index for index, fitting in enumerate(fits) if id(chosen.source) in fitting]
            picks.append(_Pick(chosen, place, texts))

    def choices() -> str:
        return "\n".join(menu() for menu in menus)

    if unused := [text for text in runs if text not in used]:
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


def _with_samples(sources: Sequence[Source], path: Location, wanted: Wanted) -> Iterator[Chosen]:
    if not sources:
        _log.warning("Left out %s: no run in it fits --run.", path)
    elif not any(source.has_samples for source in sources):
        fix = "Rank without it, or give the bare scores to `mmlu-post margin`."
        raise bad_file(path, "without --log_samples there are no answers to pair", fix)
    for group in rerun_groups(sources):
        doubt = disagreement(group)
        for source in group if doubt else [preferred(group)]:
            if source.has_samples:
                yield _chosen(source, wanted, doubt)
            else:
                _log.warning("Left out %s: it has no samples to pair.", source.path)


def _chosen(source: Source, wanted: Wanted, doubt: Finding | None) -> Chosen:
    """A --task that named the variant has done its job; one that names a task narrows the run."""
    narrows = wanted.task in source.tasks
    return Chosen(source, wanted if narrows else wanted._replace(task=None), doubt)


def _first_that_fits(sources: Sequence[Source], *tests: Callable[[Source], bool]) -> list[Source]:
    """Those that pass the strictest test that any passes, so "gpt-4" does not also mean gpt-4o."""
    return next((fit for test in tests if (fit := [s for s in sources if test(s)])), [])


def _with_task(sources: list[Source], task: str | None, root: Location) -> list[Source]:
    if task is None:
        return sources
    fitting = _first_that_fits(
        sources,
        lambda source: task == source.settings.task,
        lambda source: task in source.tasks,
        lambda source: f"_{task}_" in f"_{source.settings.task}_".replace("/", "_"),
    )
    if not fitting:
        variants = sorted({source.settings.task or NOT_RECORDED for source in sources})
        example = "".join(f", or one task, such as {name}" for name in sources[0].tasks[:1])
        raise InputError(f"{root} has no task '{task}'.\nChoose {', '.join(variants)}{example}.")
    return fitting


def _terms(source: Source, root: Location) -> list[str]:
    """All that --run may name a run by."""
    settings = source.settings
    facts = [fact for fact in distinguishing_facts([settings])[0].values() if fact]
    terms = [
        *facts,
        *(fact.partition("=")[2] for fact in facts),
        *(default_name(settings), default_name(settings).rpartition("/")[2]),
        *(f"shots={settings.num_fewshot}", f"num_fewshot={settings.num_fewshot}"),
        *(f"{settings.num_fewshot}shot", source.time, source.path.under(root)),
        *(f"{name}={value}" for name, value in settings.model_args.items()),
        *str(settings.task).split("_")[1:],
    ]
    return [mended(term).lower() for term in (*terms, *source.tasks) if term]


def _matching(sources: Sequence[Source], text: str, root: Location) -> list[Source]:
    text = re.sub(
        r"(?<=\d\d):(?=\d\d)", "-", mended(text).lower().strip()
    )  # Times, as files spell them.
    terms = {id(source): _terms(source, root) for source in sources}

    def narrowed(candidates: Sequence[Source], word: str) -> list[Source]:
        # Part of a name will do, but not part of a number: step1000 is not step10000.
        part = re.compile(rf"(?!(?<=\d)\d){re.escape(word)}(?!(?<=\d)\d)")
        return _first_that_fits(
            candidates,
            lambda source: word in terms[id(source)],
            lambda source: any(map(part.search, terms[id(source)])),
        )

    if whole := narrowed(sources, text):
        return whole
    for word in text.split():
        sources = narrowed(sources, word)
    return list(sources)


def _menu(sources: Sequence[Source], root: Location) -> str:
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
            flags.append(f"--run {shlex.quote(next(unique, source.path.under(root)))}")
        shown = [own[key] for key in ("model", *differing) if key != "variant" and own[key]]
        about = [*list(dict.fromkeys(shown))[:4], source.time[:19]]
        about += [] if source.has_samples else ["no samples"]
        rows.append((" ".join(flags), ", ".join(filter(None, about))))
    width = max(len(flags) for flags, _ in rows)
    lines = [f"  {flags:<{width}}  ({about})" for flags, about in rows]
    if len(sources) > _MOST_LISTED:
        lines.append(f"  ... and {len(sources) - _MOST_LISTED} more")
    return "\n".join(lines)
