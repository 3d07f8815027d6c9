"""What a plan says to people, and to programs."""

import math
from collections.abc import Sequence
from functools import cached_property

from mmlu_post.analysis.planning.plan import Plan
from mmlu_post.analysis.planning.sizing import POWER, USUAL_FLIP_RATE
from mmlu_post.phrases import percent
from mmlu_post.report.data.documents import Document, document
from mmlu_post.report.views.blocks import NONE, Block, Section, Table, Text, label
from mmlu_post.report.views.methods import Basis
from mmlu_post.report.views.tasks import screenful, task_label
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import sentences, with_revision


def plan_document(plan: Plan, commands: Sequence[str]) -> Document:
    tasks = [
        {
            "task": task.name,
            "run_id": task.info.run_id,
            "metric": task.info.settings.metric,
            "filter": task.info.settings.filter,
            "n": task.n or None,
            "size": task.size or None,
            "planned": task.n < task.size,
            "max_drop": task.max_drop,
        }
        for task in plan.tasks
    ]
    return document(
        baseline={"name": plan.tasks[0].info.name, "run_id": plan.run_id},
        n=plan.n,
        size=plan.size,
        confidence=plan.confidence,
        tasks=tasks,
        commands=commands,
        findings=plan.findings,
    )


class PlanView(View):
    kind = "plan"

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.findings, plan.confidence, None, has_table=True, asked=True)
        self.plan, info = plan, plan.tasks[0].info
        self.name = with_revision(info.name, info)

    @property
    def title(self) -> str:
        return f"Plan for candidates against {self.name}"

    @property
    def basis(self) -> Basis:
        return Basis([task.info for task in self.plan.tasks])

    @property
    def headline(self) -> str:
        n, size = self.plan.n, self.plan.size
        if n == size:
            return f"Run all {size:,} questions of {self.name} on each candidate: no fewer will do."
        return (
            f"Run {n:,} of the {size:,} questions of {self.name} ({percent(n / size, 0)}) on each "
            "candidate. Then compare will estimate the difference on all of them."
        )

    @property
    def screen(self) -> Sequence[Block | None]:
        rows = [
            {
                label("Task"): task_label(task.name, task.info),
                "To run": f"{task.n:,}" if task.n < task.size else "all",
                "Of": f"{task.size:,}" if task.size else NONE,
                "Can pass --max-drop": _rounded_up(task.max_drop),
            }
            for task in self.plan.tasks
        ]
        which = "that limit" if len(rows) == 1 else "all those limits"
        sizing = (
            f"An equally good candidate passes {which} {percent(POWER, 0)} of the time, if "
            f"{percent(USUAL_FLIP_RATE, 0)} of its answers flip. One that flips more needs more."
        )
        limits = (
            "The questions lean to the baseline's close calls. So the score that lm-eval prints "
            "for them is not the model's. They tell no subject's score, and allow no label audit."
        )
        remarks = sentences(
            sizing if any(task.max_drop for task in self.plan.tasks) else None,
            limits if self.plan.n < self.plan.size else None,
        )
        return [*screenful(Table.of("Tasks", rows).without_blank_columns()), Text(remarks)]

    @cached_property
    def sections(self) -> Sequence[Section]:
        return []


def _rounded_up(max_drop: float | None) -> str:
    """In points, so that the limit shown can be passed too."""
    return f"{math.ceil(1000 * max_drop) / 10:.1f}" if max_drop else NONE
