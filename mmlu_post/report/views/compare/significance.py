"""The tests behind one task's verdict."""

from mmlu_post.analysis.compare.figures import Figures
from mmlu_post.analysis.compare.task import TaskComparison
from mmlu_post.analysis.planning.sizing import POWER
from mmlu_post.analysis.verdict import Test
from mmlu_post.phrases import p_value, percent, points
from mmlu_post.report.views.blocks import Block, Column, Table, Text, label


def significance_blocks(task: TaskComparison) -> list[Block]:
    figures, test = task.figures, task.verdict.test
    blocks: list[Block] = [_agreement(figures)] if test == "mcnemar" else []
    rows = (
        {label("Test of no difference"): name, "p-value": p_value(p)}
        for name, p in _p_values(figures, test).items()
    )
    blocks.append(Table.of("Tests", rows))
    if smallest := figures.detectable_difference:
        power = (
            f"Runs like these show a true difference of {points(smallest, 2)} points "
            f"{percent(POWER, 0)} of the time, and a smaller one less often."
        )
        blocks.append(Text(power))
    return blocks


def _p_values(figures: Figures, test: Test) -> dict[str, float]:
    if test == "mcnemar" and figures.p_mid is not None:
        return {
            "McNemar's test": figures.p_score,
            "McNemar's exact test": figures.p_exact,
            "McNemar's mid-p test": figures.p_mid,
        }
    if test == "fisher":
        return {"Two-proportion z-test": figures.p_score, "Fisher's exact test": figures.p_exact}
    return {"Student's t-test": figures.p_score}


def _agreement(figures: Figures) -> Table:
    rows = [
        ["Baseline right", f"{figures.both:,}", f"{figures.only_baseline:,}"],
        ["Baseline wrong", f"{figures.only_candidate:,}", f"{figures.neither:,}"],
    ]
    columns = [label(""), Column("Candidate right"), Column("Candidate wrong")]
    return Table("Agreement", columns, rows)
