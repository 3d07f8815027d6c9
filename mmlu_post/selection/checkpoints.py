"""Find the step and the seed of each run of a training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mmlu_post.core.steps import Mention, seed_in, steps_among, steps_in
from mmlu_post.readers.source import Source
from mmlu_post.selection.columns import Column
from mmlu_post.selection.names import in_typed_order


class Checkpoint(NamedTuple):
    column: Column
    step: int | None
    seed: str | None
    mentions: Sequence[Mention]  # Of a step, in each name that has one; the most telling first.

    @property
    def source(self) -> Source:
        return self.column.source


def kept_apart(source: Source) -> Source:
    """A served model has one name at every step, so only its path tells these from reruns."""
    mark = f" {steps_in(str(source.path))} {seed_in(str(source.path))}"
    return replace(
        source,
        rerun_key=source.rerun_key and source.rerun_key + mark,
        model_key=source.model_key and source.model_key + mark,
        part=source.part and source.part._replace(key=source.part.key + mark),
    )


def checkpoints_of(columns: Sequence[Column]) -> list[Checkpoint]:
    sources = [column.source for column in columns]
    return [
        Checkpoint(column, mentions[0].step if mentions else None, seed, mentions)
        for column, mentions, seed in zip(columns, _mentions(sources), _seeds(sources), strict=True)
    ]


def with_given_steps(checkpoints: Sequence[Checkpoint], steps: Sequence[int]) -> list[Checkpoint]:
    """The values of --step are for all runs, or for those whose names tell none."""
    takers = [checkpoint.column for checkpoint in checkpoints if checkpoint.step is None]
    if not takers or len(steps) == len(checkpoints):
        takers = [checkpoint.column for checkpoint in checkpoints]
    given = dict(zip(in_typed_order(takers, len(steps), "--step"), steps, strict=True))
    return [
        checkpoint._replace(step=given.get(checkpoint.column, checkpoint.step))
        for checkpoint in checkpoints
    ]


def _names(source: Source) -> list[str]:
    """What may hold the step, the most telling first: an adapter's base has a step of its own."""
    settings = source.settings
    subfolder = settings.model_args.get("subfolder")
    names = [settings.adapter, subfolder, settings.revision, settings.model, str(source.path)]
    return [name or "" for name in names]


def _mentions(sources: Sequence[Source]) -> list[list[Mention]]:
    """For each run, from each name that has a step. Runs that are all at one step keep that."""
    names_by_run = [_names(source) for source in sources]
    by_kind_of_name = [steps_among(names) for names in zip(*names_by_run, strict=True)]
    by_run = [
        [mention for mention in mentions if mention]
        for mentions in zip(*by_kind_of_name, strict=True)
    ]
    if any(by_run):
        return by_run
    return [_last_steps(names) for names in names_by_run]


def _last_steps(names: Sequence[str]) -> list[Mention]:
    return [Mention(steps[-1], "") for steps in map(steps_in, names) if steps]


def _seeds(sources: Sequence[Source]) -> list[str | None]:
    """Those that tell the runs apart: of the training, by a name, and of the evaluation."""
    of_training = [seed_in(" ".join(reversed(_names(source)))) for source in sources]
    of_evaluation = [_evaluation_seed(source) for source in sources]
    telling = [seeds for seeds in (of_training, of_evaluation) if len(set(seeds)) > 1]
    if not telling:
        return [None for _ in sources]
    return [", ".join(filter(None, seeds)) or None for seeds in zip(*telling, strict=True)]


def _evaluation_seed(source: Source) -> str | None:
    distinct = dict.fromkeys(source.settings.seeds.values())
    return ",".join(map(str, distinct)) or None
