"""A candidate and the baseline, under the names that they have when they are the only two."""

from collections.abc import Iterable
from urllib.parse import quote

from mmlu_post.analysis.compare.candidate import Candidate, Side
from mmlu_post.report.views.blocks import Text
from mmlu_post.report.views.compare.cells import gate_word
from mmlu_post.report.views.compare.task import TaskOfOne
from mmlu_post.report.views.names import ShortNames, full_names, short_names, shortened
from mmlu_post.report.views.view import GateText


class Pair:
    def __init__(
        self, baseline: Side, result: Candidate, folder: str = "", *, in_full: bool = False
    ) -> None:
        """`folder` holds its own report, if it is one of several. `in_full` is about the names."""
        self.result, self.address = result, f"{quote(folder)}/report.html"
        self.runs = {side.name: side.model.first.info for side in (baseline, result)}
        self.short = full_names(self.runs) if in_full else short_names(self.runs)
        focus = result.focus
        has_detail = focus and focus.pairing.is_of_accuracies
        self.detail = TaskOfOne(result, focus, self.short) if focus and has_detail else None

    @property
    def gate(self) -> GateText | None:
        if (gate := self.result.gate) is None:
            return None
        return GateText(gate.passed, f"Gate {gate_word(gate)}", shortened(gate.reason, self.short))


def failures(pairs: Iterable[Pair], short: ShortNames) -> list[Text]:
    """Why each candidate did not pass its gate."""
    return [
        Text(f"{short[pair.result.name]} {gate_word(gate)}: {shortened(gate.reason, short)}")
        for pair in pairs
        if (gate := pair.result.gate) is not None and not gate.passed
    ]
