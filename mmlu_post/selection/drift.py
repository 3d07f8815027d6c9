"""Find the model arguments that change along a series, and do not just follow its checkpoints."""

import re
from collections import defaultdict
from collections.abc import Sequence

from mmlu_post.core.argument_names import phrases_for
from mmlu_post.core.arguments import MODEL_KEYS, can_tell_models_apart, tells_models_apart
from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.run import ADAPTER_KEYS
from mmlu_post.core.steps import series_name
from mmlu_post.phrases import listed
from mmlu_post.readers.source import Source
from mmlu_post.selection.checkpoints import Checkpoint
from mmlu_post.selection.sources import was_read_before

_OF_THE_CHECKPOINT = (*MODEL_KEYS, *ADAPTER_KEYS, "revision", "subfolder")


def changed_arguments(ordered: Sequence[Checkpoint]) -> list[Finding]:
    recorded = [run for run in ordered if run.source.settings.model_args]
    names = sorted({name for run in recorded for name in _arguments(run.source)})
    changes = [_change_in(name, recorded) for name in names] + [_hidden_change(recorded)]
    return [
        warning(
            "mixed_series",
            f"{change}. The scores may move for that, and not for the training. Run the "
            "checkpoints alike, or choose some with --run.",
        )
        for change in changes
        if change
    ]


def _arguments(source: Source) -> dict[str, str]:
    """Those that tell models apart and can be shown."""
    settings = source.settings
    given = {**settings.model_args, **settings.further_model_args, **source.arguments}
    return {
        name: value
        for name, value in given.items()
        if value and name not in _OF_THE_CHECKPOINT and tells_models_apart(name, value)
    }


def _hidden_names(source: Source) -> set[str]:
    """Of the arguments that were given, but whose values we lack or may not show."""
    settings = source.settings
    shown = {name.partition(".")[0] for name in source.arguments}
    given = settings.args_outside_ids
    return {name for name, value in given.items() if value is None and name not in shown}


def _change_in(name: str, ordered: Sequence[Checkpoint]) -> str | None:
    outer_name, _, _ = name.partition(".")
    value_of = [
        (run, _arguments(run.source).get(name))
        for run in ordered
        if outer_name not in _hidden_names(run.source)
    ]
    alike: dict[str, list[Checkpoint]] = defaultdict(list)
    for run, value in value_of:
        alike[_apart_from_checkpoint(value, run)].append(run)
    if len(alike) < 2 or len({value for _, value in value_of}) < 2:
        return None
    values = [_arguments(runs[0].source).get(name) for runs in alike.values()]
    stretches = [
        f"{phrase or 'none'} at {_steps(runs)}"
        for phrase, runs in zip(phrases_for(name, values), alike.values(), strict=True)
    ]
    return f"The argument {name} changes along the series: {'; '.join(stretches)}"


def _apart_from_checkpoint(value: str | None, run: Checkpoint) -> str:
    """A number alone is a setting, even where it happens to be the step."""
    arguments = run.source.settings.model_args
    if value is None or value in map(arguments.get, _OF_THE_CHECKPOINT):
        return ""
    if value.isdecimal():
        return value
    return re.sub(rf"(?<![\d.])0*{run.step}(?!\d)", "", series_name(value)).lower()


def _hidden_change(ordered: Sequence[Checkpoint]) -> str | None:
    """Only a digest shows it, so nothing else that is in the digest may differ."""
    logged = [run for run in ordered if not was_read_before(run.source)]
    visible = {(run.source.server, *sorted(run.source.arguments.items())) for run in logged}
    alike: dict[str | None, list[Checkpoint]] = defaultdict(list)
    for run in logged:
        alike[run.source.settings.further_digest].append(run)
    may_follow_the_steps = len(alike) >= len({run.step for run in logged})
    if len(visible) > 1 or len(alike) < 2 or may_follow_the_steps:
        return None
    hidden = {name for run in logged for name in _hidden_names(run.source)}
    names = listed(sorted(filter(can_tell_models_apart, hidden)), conjunction="or")
    stretches = "; ".join(f"one setting at {_steps(runs)}" for runs in alike.values())
    return (
        f"The argument {names or 'whose name is not shown'} changes along the series: {stretches}"
    )


def _steps(runs: Sequence[Checkpoint]) -> str:
    steps = dict.fromkeys(f"{run.step:,}" for run in runs)
    return f"{'step' if len(steps) == 1 else 'steps'} {listed(steps)}"
