"""What goes on a model card. It holds no question text, since cards get crawled for training."""

import re
from dataclasses import dataclass
from typing import Any

from mmlu_post.model.ids import digest
from mmlu_post.phrases import NOT_RECORDED
from mmlu_post.report.card.command import repeat_command
from mmlu_post.report.escape import printable
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.compare import CompareView
from mmlu_post.report.views.pages import render_markdown
from mmlu_post.report.views.parts import Table


@dataclass(frozen=True)
class Card:
    view: AuditView
    comparison: CompareView | None

    @property
    def key(self) -> str:
        """Names the setting. Cards hold it in their markers, so it must never change."""
        result = self.view.result
        s = result.run.info.settings
        parts = [
            s.task or "unknown-task",
            None if s.num_fewshot is None else f"{s.num_fewshot}shot",
            "chat" if s.chat_template else None,
            "singleturn"
            if s.chat_template and s.num_fewshot and not s.fewshot_as_multiturn
            else None,
            s.split if s.split != "test" else None,
            s.metric if s.metric not in ("acc", "exact_match") else None,
            s.filter if self.view.has_other_filters else None,
            s.quantization,
            s.system_instruction_sha and f"system-{s.system_instruction_sha[:6]}",
            f"gen-{digest(s.generation_overrides)[:6]}"
            if s.generation and s.generation_overrides
            else None,
            None if result.scope.complete else f"partial-{digest(list(s.task_versions))[:6]}",
        ]
        return re.sub(r"[^A-Za-z0-9_]+", "-", "-".join(filter(None, parts))).strip("-")[:160]

    @property
    def figure_name(self) -> str:
        return f"mmlu-post-{self.key}.png"

    def section(self, *, with_figure: bool) -> str:
        result, subjects = self.view.result, self.view.subjects
        title = result.run.info.benchmark.title
        heading = title[0].upper() + title[1:] if result.scope.complete else f"Part of {title}"
        kept = 4 if self.view.has_labels else 3
        return render_markdown(
            "card.md",
            view=self.view,
            heading=f"{heading} ({self.view.protocol})",
            comparison=self.comparison,
            figure=self.figure_name if with_figure else None,
            subjects=Table(
                subjects.columns[:kept], sorted(list(row[:kept]) for row in subjects.rows)
            ),
            command=repeat_command(result.run.info, complete=result.scope.complete),
        )

    @property
    def why_not_indexed(self) -> str | None:
        """`model-index` feeds leaderboards, which show the number without any caveat."""
        result = self.view.result
        if result.scope.complete and result.run.info.benchmark.dataset:
            return None
        return f"a score on {result.scope.phrase} is not a benchmark result"

    @property
    def model_name(self) -> str:
        return printable(self.view.result.run.name)

    def index_entry(self) -> dict[str, Any] | None:
        """The Hub merges results that differ only in `args`, so the setting is in `config` too."""
        if self.why_not_indexed:
            return None
        result = self.view.result
        info, score = result.run.info, result.scores["all"]
        s = info.settings
        settings = {
            "num_few_shot": s.num_fewshot,
            "task": s.task,
            "metric": s.metric,
            "filter": s.filter,
            "chat_template": s.chat_template,
            "harness": s.harness,
            "harness_version": s.harness_version or NOT_RECORDED,
        }
        warnings = [finding.code for finding in result.findings if finding.severity == "warning"]
        metric = {
            "type": "accuracy",
            "name": printable(f"Accuracy ({self.view.protocol})"),
            "value": round(score.accuracy, 4),
            "args": {
                "low": round(score.low, 4),
                "high": round(score.high, 4),
                "confidence": result.confidence,
                "interval": "Wilson",
                "n": score.n,
                **({"warnings": ", ".join(warnings)} if warnings else {}),
                "signature": printable(result.signature),
            },
        }
        dataset = {
            "type": info.benchmark.dataset,
            "name": info.benchmark.title,
            "config": self.key,
            "split": "test",
            "args": {
                name: printable(value) if isinstance(value, str) else value
                for name, value in settings.items()
                if value is not None
            },
        }
        return {"task": {"type": "text-generation"}, "dataset": dataset, "metrics": [metric]}
