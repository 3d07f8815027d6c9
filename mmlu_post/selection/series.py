"""Choose the checkpoints of one training, and put them in order."""

import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.naming import distinguishing_facts
from mmlu_post.core.steps import Stage, series_name
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.checkpoints import Checkpoint, checkpoints_of, kept_apart, with_given_steps
from mmlu_post.selection.columns import Column
from mmlu_post.selection.drift import changed_arguments
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.shortlist import every_column
from mmlu_post.selection.texts import Matcher

_OF_A_SERIES = ("model", "quantization", "variant", "shots", "chat_template")
_MOST_LISTED = 40
_MOST_WORDS = 3  # In a --run that chooses a series.

Strand = Sequence[Checkpoint]  # Those whose names say that they are of one training.


class Series(NamedTuple):
    columns: list[Column]  # By step, then by seed.
    stages: list[Stage]  # Of each column.
    findings: list[Finding]


def series_in(places: Sequence[Place], filters: Filters, steps: Sequence[int]) -> Series:
    places = [place._replace(sources=list(map(kept_apart, place.sources))) for place in places]
    shortlist = every_column(places, filters, unpaired=True)
    checkpoints = checkpoints_of(shortlist.columns)
    if steps:
        checkpoints = with_given_steps(checkpoints, steps)
    by_hand = len(steps) == len(checkpoints)

    strands = _strands(checkpoints)
    if not _may_be_joined(strands, checkpoints, by_hand=by_hand):
        raise _several_series(strands, checkpoints)
    _refuse_unknown_steps(checkpoints)

    ordered = sorted(checkpoints, key=lambda run: (run.step or 0, run.seed or ""))
    doubts = [] if by_hand else _doubts(strands, ordered)
    return Series(
        columns=[checkpoint.column for checkpoint in ordered],
        stages=[Stage(checkpoint.step or 0, checkpoint.seed) for checkpoint in ordered],
        findings=shortlist.findings + doubts + changed_arguments(ordered),
    )


def _strands(checkpoints: Sequence[Checkpoint]) -> list[Strand]:
    """Where two runs are at one stage, any difference between them will do to tell them apart."""
    strands = _grouped(checkpoints, _series_facts)
    step = _step_of_clash(checkpoints)
    if len(strands) > 1 or step is None:
        return strands
    strands = _grouped(checkpoints, _all_facts)
    if len(strands) > 1:
        return strands
    twins = [str(checkpoint.source.path) for checkpoint in checkpoints if checkpoint.step == step]
    raise InputError(
        f"Several runs are at step {step:,}, with the same seed: {listed(twins)}.\n"
        "Name one run for each step, or give their steps with --step."
    )


def _step_of_clash(checkpoints: Sequence[Checkpoint]) -> int | None:
    """The first at which several runs have the same seed."""
    stages = Counter(Stage(run.step, run.seed) for run in checkpoints if run.step is not None)
    return next((stage.step for stage, n_runs in stages.items() if n_runs > 1), None)


def _grouped(
    checkpoints: Sequence[Checkpoint], facts_of: Callable[[Source], list[str]]
) -> list[Strand]:
    groups = defaultdict(list)
    for checkpoint in checkpoints:
        groups[tuple(facts_of(checkpoint.source))].append(checkpoint)
    return list(groups.values())


def _series_facts(source: Source) -> list[str]:
    settings = source.settings
    (facts,) = distinguishing_facts([settings])
    names = [facts[key] for key in _OF_A_SERIES]
    names += [settings.model_args.get("subfolder"), settings.revision]
    stems = [series_name(name) for name in names if name]
    return [stem for stem in stems if stem]


def _all_facts(source: Source) -> list[str]:
    (facts,) = distinguishing_facts([source.settings], [source.arguments])
    names = [fact for key, fact in facts.items() if key not in ("commit", "seeds", "port")]
    return [series_name(name) for name in (*names, str(source.path.parent)) if name]


def _may_be_joined(
    strands: Sequence[Strand], checkpoints: Sequence[Checkpoint], *, by_hand: bool
) -> bool:
    if len(strands) == 1:
        return True
    if _step_of_clash(checkpoints) is not None:
        return False
    n_longer = sum(len(strand) > 1 for strand in strands)
    if n_longer == 0:
        return True  # A menu of single runs would offer no trend at all.
    named_one_by_one = len({run.column.place_index for run in checkpoints}) == len(checkpoints)
    return named_one_by_one and (n_longer == 1 or by_hand)


def _refuse_unknown_steps(checkpoints: Sequence[Checkpoint]) -> None:
    if unknown := [str(run.source.path) for run in checkpoints if run.step is None]:
        raise InputError(
            f"No step was found in the revision, model or path of {listed(unknown)}.\n"
            "Names such as step3000, checkpoint-500 or iter_0001000 tell it. Otherwise give "
            "--step N for each of these runs, in their order."
        )


def _doubts(strands: Sequence[Strand], ordered: Sequence[Checkpoint]) -> list[Finding]:
    if len(strands) > 1:
        trainings = _what_differs([_series_facts(strand[0].source) for strand in strands], " ")
    elif folders := _alternating_folders(ordered):
        # Only what differs, since the rest of a path is private.
        trainings = _what_differs([re.split(r"[/\\]|__", folder) for folder in folders], "/")
    else:
        return []
    message = (
        f"These runs are taken as one training, but may be several: {listed(trainings)}. "
        "Choose one with --run, or give every run's step with --step."
    )
    return [warning("mixed_series", message)]


def _alternating_folders(ordered: Sequence[Checkpoint]) -> list[str]:
    """Those whose steps interleave: two trainings, or epochs that each count from nought."""
    folders = [checkpoint.mentions[-1].before for checkpoint in ordered if checkpoint.mentions]
    n_runs = Counter(folders)
    repeated = [folder for folder in folders if n_runs[folder] > 1]
    n_turns = len(list(groupby(repeated)))
    distinct = sorted(set(repeated))
    return distinct if n_turns > len(distinct) else []


def _what_differs(names: Sequence[Sequence[str]], separator: str) -> list[str]:
    """Each name without the parts that all have."""
    shared = set(names[0]).intersection(*names)
    return [
        separator.join(part for part in parts if part not in shared) or "the rest"
        for parts in names
    ]


def _several_series(strands: Sequence[Strand], checkpoints: Sequence[Checkpoint]) -> InputError:
    lines = [
        f"These runs are of {len(strands)} series. Name the runs one by one with a --step for each "
        "to join them, or choose one:"
    ]
    for strand in strands[:_MOST_LISTED]:
        facts = ", ".join(_series_facts(strand[0].source))
        lines.append(
            f"  {_how_to_choose(strand, checkpoints)}  ({facts}: {counted(len(strand), 'run')})"
        )
    return InputError("\n".join(lines))


def _how_to_choose(strand: Strand, checkpoints: Sequence[Checkpoint]) -> str:
    matcher = Matcher([checkpoint.source for checkpoint in checkpoints], strand[0].column.root)
    wanted = {checkpoint.source for checkpoint in strand}
    words = _shared_words(strand)
    for n_words in range(1, _MOST_WORDS + 1):
        for text in map(" ".join, combinations(words, n_words)):
            if set(matcher.fitting(text)) == wanted:
                return f"--run {shlex.quote(text)}"
    return f"name its runs one by one, such as {strand[0].source.path}"


def _shared_words(strand: Strand) -> list[str]:
    """For each fact, and for the path, what it begins with in all the runs."""
    facts_by_run = distinguishing_facts(
        [run.source.settings for run in strand], [run.source.arguments for run in strand]
    )
    words = [_shared_start([facts[key] or "" for facts in facts_by_run]) for key in facts_by_run[0]]
    words.append(_shared_start([run.source.path.under(run.column.root) for run in strand]))
    return [word for word in words if word]


def _shared_start(texts: list[str]) -> str:
    """Short of the digits of a step."""
    if len(set(texts)) == 1:
        return texts[0]
    return os.path.commonprefix(texts).rstrip("0123456789")  # noqa: RUF071 (by letters, as meant)
