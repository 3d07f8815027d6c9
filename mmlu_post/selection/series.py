"""Choose the checkpoints of one training, and find the step of each."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, combinations, groupby, takewhile

from mmlu_post.core.findings import warning
from mmlu_post.core.naming import distinguishing_facts
from mmlu_post.core.steps import Mention, Stage, seed_in, series_name, steps_among, steps_in
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.choose import Pick, Selection, every_run, in_typed_order
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.menu import matching

_OF_A_SERIES = ("model", "quantization", "variant", "shots", "chat_template")


def choose_series(
    places: Sequence[Place], filters: Filters, steps: Sequence[int]
) -> tuple[list[Stage], Selection]:
    """The runs in their order. `steps` are for the runs whose names tell none, or for all."""
    picks, findings = every_run(places, filters, unpaired=True, marked=_kept_apart)
    sources = [pick.chosen.source for pick in picks]
    mentions, seeds = _mentions(sources), _seeds(sources)
    found = [said[0].step if said else None for said in mentions]
    if steps:
        lacking = [pick for pick, step in zip(picks, found, strict=True) if step is None]
        takers = lacking if lacking and len(steps) != len(picks) else picks
        given = dict(zip(map(id, in_typed_order(takers, len(steps), "--step")), steps, strict=True))
        found = [given.get(id(pick), step) for pick, step in zip(picks, found, strict=True)]
    by_hand = len(steps) == len(picks)
    stems = _one_series(picks, list(zip(found, seeds, strict=True)), by_hand=by_hand)
    if unknown := [str(s.path) for s, step in zip(sources, found, strict=True) if step is None]:
        raise InputError(
            f"No step was found in the revision, model or path of {listed(unknown)}.\n"
            "Names such as step3000, checkpoint-500 or iter_0001000 tell it. Otherwise give "
            "--step N for each of these runs, in their order."
        )
    order = sorted(range(len(picks)), key=lambda i: (found[i] or 0, seeds[i] or ""))
    strands = stems if len(stems) > 1 else _alternating([mentions[i] for i in order])
    doubt = (
        f"These runs are taken as one training, but may be several: {listed(strands)}. "
        "Choose one with --run, or give every run's step with --step."
    )
    findings += [warning("mixed_series", doubt)] * bool(strands and not by_hand)
    stages = [Stage(found[i] or 0, seeds[i]) for i in order]
    return stages, Selection([picks[i] for i in order], findings)


def _names(source: Source) -> list[str]:
    """What may hold the step, the most telling first: an adapter's base has a step of its own."""
    s = source.settings
    names = (s.adapter, s.model_args.get("subfolder"), s.revision, s.model, source.path)
    return [str(name or "") for name in names]


def _kept_apart(source: Source) -> Source:
    """A served model has one name at every step, so only its path tells these from reruns."""
    mark = f" {steps_in(str(source.path))} {seed_in(str(source.path))}"
    return replace(
        source,
        rerun_key=source.rerun_key and source.rerun_key + mark,
        model_key=source.model_key and source.model_key + mark,
        part=source.part and source.part._replace(key=source.part.key + mark),
    )


def _mentions(sources: Sequence[Source]) -> list[list[Mention]]:
    """For each run, from each name that has a step. Runs that are all at one step keep that."""
    names = list(map(_names, sources))
    columns = [steps_among(column) for column in zip(*names, strict=True)]
    if not any(map(any, columns)):
        return [
            [Mention(step, "") for name in run for step in steps_in(name)[-1:]] for run in names
        ]
    return [list(filter(None, run)) for run in zip(*columns, strict=True)]


def _alternating(mentions: Sequence[Sequence[Mention]]) -> list[str]:
    """Folders whose steps interleave: two trainings, or epochs that each count from nought."""
    folders = [said[-1].before for said in mentions if said]
    repeated = [folder for folder in folders if folders.count(folder) > 1]
    turns, distinct = [folder for folder, _ in groupby(repeated)], sorted(set(repeated))
    if len(turns) == len(distinct):
        return []
    # Only what differs, since the rest of a path is private.
    parts = [re.split(r"[/\\]|__", folder) for folder in distinct]
    return ["/".join(_own_parts(path, parts)) or "the rest" for path in parts]


def _own_parts(parts: Sequence[str], everyones: Sequence[Sequence[str]]) -> list[str]:
    return [part for part in parts if not all(part in other for other in everyones)]


def _seeds(sources: Sequence[Source]) -> list[str | None]:
    """Of the training, by a name; or else of the evaluation."""
    named_seeds = [seed_in(" ".join(reversed(_names(source)))) for source in sources]
    own_seeds = [
        ",".join(map(str, dict.fromkeys(s.settings.seeds.values()))) or None for s in sources
    ]
    columns = [seeds for seeds in (named_seeds, own_seeds) if len(set(seeds)) > 1]
    if not columns:
        return [None] * len(sources)
    return [", ".join(filter(None, seeds)) or None for seeds in zip(*columns, strict=True)]


def _series_facts(source: Source) -> list[str]:
    facts = distinguishing_facts([source.settings])[0]
    names = (*(facts[key] for key in _OF_A_SERIES), *_names(source)[1:3])
    return [stem for name in names if name and (stem := series_name(name))]


def _all_facts(source: Source) -> list[str]:
    facts = distinguishing_facts([source.settings])[0] | {"commit": None, "seeds": None}
    return [series_name(name) for name in (*facts.values(), str(source.path.parent)) if name]


def _one_series(
    picks: Sequence[Pick], stages: Sequence[tuple[int | None, str | None]], *, by_hand: bool
) -> list[str]:
    """Stops unless the runs can be one series. Gives what their names keep without the steps."""
    known = [stage for stage in stages if stage[0] is not None]
    clash = len(set(known)) < len(known)
    series = _grouped(picks, _series_facts)
    if len(series) == 1 and clash:
        series = _grouped(picks, _all_facts)
    if len(series) == 1 and clash:
        step = next(stage[0] for stage in known if known.count(stage) > 1)
        staged = zip(picks, stages, strict=True)
        twins = (str(pick.chosen.source.path) for pick, stage in staged if stage[0] == step)
        raise InputError(
            f"Several runs are at step {step:,}, with the same seed: {listed(twins)}.\n"
            "Name one run for each step, or give their steps with --step."
        )
    longer = [runs for runs in series if len(runs) > 1]
    one_by_one = len({pick.place for pick in picks}) == len(picks)
    # A menu of single runs would offer no trend at all.
    if len(series) == 1 or not (
        clash or (longer and not one_by_one) or (longer[1:] and not by_hand)
    ):
        facts = [_series_facts(runs[0].chosen.source) for runs in series]
        return [" ".join(_own_parts(fact, facts)) or "the rest" for fact in facts]
    lines = "".join(f"\n  {_menu_line(runs, picks)}" for runs in series[:40])
    join = "Name the runs one by one with a --step for each to join them, or choose one"
    raise InputError(f"These runs are of {len(series)} series. {join}:{lines}")


def _grouped(picks: Sequence[Pick], facts: Callable[[Source], list[str]]) -> list[list[Pick]]:
    groups: dict[tuple[str, ...], list[Pick]] = defaultdict(list)
    for pick in picks:
        groups[tuple(facts(pick.chosen.source))].append(pick)
    return list(groups.values())


def _shared_start(names: Sequence[str | None]) -> str:
    letters = zip(*map(str, names), strict=False)
    return "".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, letters))


def _menu_line(series: Sequence[Pick], picks: Sequence[Pick]) -> str:
    sources = [pick.chosen.source for pick in series]
    about = f"({', '.join(_series_facts(sources[0]))}: {counted(len(series), 'run')})"
    facts = [run.values() for run in distinguishing_facts([s.settings for s in sources])]
    paths = [pick.chosen.source.path.under(pick.root) for pick in series]
    columns = [*zip(*facts, strict=True), paths]
    # What their names begin with, short of the digits of a step.
    words = [
        column[0] if len(set(column)) == 1 else _shared_start(column).rstrip("0123456789")
        for column in columns
        if all(column)
    ]
    everything = [pick.chosen.source for pick in picks]
    for text in map(" ".join, chain(*(combinations(filter(None, words), n) for n in (1, 2, 3)))):
        if set(map(id, matching(everything, text, series[0].root))) == set(map(id, sources)):
            return f"--run {shlex.quote(text)}  {about}"
    return f"name its runs one by one, such as {sources[0].path}  {about}"
