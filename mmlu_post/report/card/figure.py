"""The card's picture of the subjects' intervals."""

import io
import warnings

import matplotlib.style
from matplotlib.figure import Figure

from mmlu_post.phrases import level, percent
from mmlu_post.report.escape import printable
from mmlu_post.report.views.audit import AuditView

_INK, _BLUE, _RULE = "#1f2328", "#0b5cad", "#d8dee4"
_INCHES_A_ROW = 0.19


def subjects_png(view: AuditView) -> bytes:
    """On an opaque white panel, which reads the same on light and dark pages."""
    rows, overall = view.subjects_best_first, view.result.scores["all"]
    style = {"font.size": 8.5, "text.parse_math": False, "text.color": _INK}
    style |= {f"figure.constrained_layout.{side}_pad": 0.15 for side in "hw"}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A subject's name may have glyphs that the font lacks.
        figure = Figure(figsize=(7, 1.4 + _INCHES_A_ROW * len(rows)), layout="constrained")
        axes = figure.subplots()
        places = range(len(rows))
        lows, highs = [100 * r.score.low for r in rows], [100 * r.score.high for r in rows]
        axes.hlines(places, lows, highs, color=_BLUE, linewidth=1.6)
        axes.plot([100 * r.score.accuracy for r in rows], places, "o", color=_BLUE, markersize=4)
        axes.axvline(100 * overall.accuracy, color=_INK, linewidth=0.8, linestyle="--", zorder=1)
        axes.set_yticks(places, [printable(row.subject).replace("_", " ")[:40] for row in rows])
        axes.set(xlim=(0, 101), ylim=(len(rows) - 0.3, -0.7), axisbelow=True)
        axes.set_xlabel(
            f"Accuracy, %. Dashed: all {overall.n:,} questions, {percent(overall.accuracy)}"
        )
        axes.tick_params(length=0, labeltop=len(rows) > 20)
        axes.grid(color=_RULE, linewidth=0.5)
        axes.spines[:].set_visible(False)
        title = f"Accuracy by subject, with {level(view.result.confidence)} intervals"
        axes.set_title(title, loc="left", fontweight="bold", fontsize=10)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=150, facecolor="white", metadata={"Software": None})
    return png.getvalue()
