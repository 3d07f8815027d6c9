"""What a report calls a training and its checkpoints."""

import re

from mmlu_post.analysis.trend.task import TaskTrend
from mmlu_post.core.steps import Stage, series_name

_BEGINS_WITH_A_LETTER = re.compile(r"\W*[^\W\d]")


def stage_name(stage: Stage) -> str:
    return f"{stage.step:,} (seed {stage.seed})" if stage.seed else f"{stage.step:,}"


def step_names(trend: TaskTrend) -> dict[str, str]:
    """By the runs' full names."""
    return {
        name: f"step {stage_name(stage)}"
        for name, stage in zip(trend.pairing.names, trend.stages, strict=True)
    }


def training_name(trend: TaskTrend) -> str:
    """Without its step, a checkpoint's name may be a mere number or a file's suffix."""
    name = series_name(trend.pairing.runs[-1].info.name)
    stem = name.rsplit(".", 1)[0]
    return name if _BEGINS_WITH_A_LETTER.match(stem) else "the model"
