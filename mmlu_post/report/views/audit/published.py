"""What an audit says of the gap to a published score."""

from mmlu_post.analysis.audit.published import Published
from mmlu_post.phrases import percent, points, signed
from mmlu_post.report.views.blocks import Block, Table, label


def _as_given(published: Published) -> str:
    return f"{round(100 * published.value, 2):g}%"


def gap_answer(published: Published) -> str:
    theirs = f"the published {_as_given(published)}"
    if published.matches:
        return f"That matches {theirs}."
    side = "below" if published.gap > 0 else "above"
    gap = f"That is {points(abs(published.gap))} points {side} {theirs}."
    nearest = published.causes[0]
    if nearest.score is None or abs(published.value - nearest.score) > abs(published.gap) / 2:
        return f"{gap} No other way to count this run explains half of that."
    left = f"which leaves {points(abs(published.value - nearest.score))}"
    if published.is_closed_by(nearest):
        left = "which matches"
    return f"{gap} {nearest.message} it scores {percent(nearest.score)}, {left}."


def gap_blocks(published: Published) -> list[Block]:
    counts = [
        {
            label(f"Nearer to {_as_given(published)}"): cause.message,
            "Score": percent(cause.score),
            "Against theirs, points": signed(round(cause.score - published.value, 3), 1),
        }
        for cause in published.causes
        if cause.score is not None
    ]
    checks = [
        {label("To check"): cause.code.replace("_", " "), label(""): cause.message}
        for cause in published.causes
        if cause.score is None
    ]
    return [Table.of("Other ways to count", counts), Table.of("To check", checks)]
