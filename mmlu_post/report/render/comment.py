"""A comparison, or the reason that there is none, as a short comment on a pull request."""

from mmlu_post.errors import MmluPostError
from mmlu_post.privacy import redact
from mmlu_post.report.escape import code_block, markdown
from mmlu_post.report.render.markdown import joined, paragraphs
from mmlu_post.report.views.distrust import facts_in
from mmlu_post.report.views.view import View

# With these, a comment has at most 25 lines.
_MOST_ROWS, _MOST_POINTS, _MOST_OF_AN_ERROR = 8, 6, 18


def comment(view: View) -> str:
    outcome, reason = (view.gate.outcome, view.gate.reason) if view.gate else ("Compared", "")
    points = [markdown(text.text) for text in view.failures]
    points += [
        f"Warning: {markdown(facts_in(remark.text))}"
        for remark in view.remarks
        if remark.severity == "warning" and remark.code != "other_task_worse"
    ]
    if points[_MOST_POINTS:]:
        points[_MOST_POINTS - 1 :] = [f"{len(points) - _MOST_POINTS + 1} more are in the report."]
    worst = view.worst
    shown = worst and worst.head(_MOST_ROWS).without_minor_columns().without_blank_columns()
    rest = len(worst.rows) - _MOST_ROWS if worst else 0
    return joined(
        [
            f"### {markdown(outcome)}: {markdown(view.title)}",
            f"**{markdown(reason)}**" * bool(reason),
            markdown(view.headline),
            *paragraphs([shown]),
            "\n".join(f"- {point}" for point in points),
            f"These are the worst; the report has {rest:,} more." * (rest > 0),
        ]
    )


def error_comment(error: MmluPostError) -> str:
    cause, *lines = redact(str(error)).splitlines()
    if len(lines) > _MOST_OF_AN_ERROR:
        # Of a table of settings, those that differ are marked.
        lines = [
            line for line in lines[:-1] if line.startswith(("!", "  run ", "    run "))
        ] or lines
        lines = [*lines[: _MOST_OF_AN_ERROR - 1], str(error).splitlines()[-1]]
    detail = redact("\n".join(lines)).strip("\n")
    return joined(["### Not compared", f"**{markdown(cause)}**", detail and code_block(detail)])
