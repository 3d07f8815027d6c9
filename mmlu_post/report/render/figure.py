"""A table's intervals, or a curve, as a picture for a card or a paper."""

import io
import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from mmlu_post.report.escape import printable
from mmlu_post.report.views.blocks import Chart, Mark, Picture, Table


class _Style(NamedTuple):
    colour: str
    shape: str


_INK = "#1f2328"
_RULE = "#d8dee4"
_STYLES = {
    "main": _Style("#0b5cad", "o"),
    "second": _Style("#b35900", "D"),
    "weak": _Style("#6e7781", "o"),
    "best": _Style("#17692f", "*"),
}
_INCHES_A_ROW = 0.17
_MOST_IN_A_PANEL = 20
_SETTINGS = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.color": _INK,
    "pdf.fonttype": 42,  # Many venues refuse the default, Type 3.
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
}
# So that the same result gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}


def drawn(picture: Picture, form: str) -> bytes:
    """As "png" or "pdf". An opaque white panel reads the same on light and dark pages."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A name may have glyphs that the font lacks.
        shown = picture.shown
        figure = _curve(shown) if isinstance(shown, Chart) else _intervals(shown, picture.line)
        figure.supxlabel(printable(picture.axis), fontsize=8.5)
        figure.suptitle(printable(picture.title), fontweight="bold", fontsize=10, wrap=True)
        file = io.BytesIO()
        figure.savefig(file, format=form, dpi=150, facecolor="white", metadata=_METADATA[form])
    return file.getvalue()


def _intervals(table: Table, line: float | None) -> Figure:
    n_rows = len(table.rows)
    n_panels = 1 if n_rows <= _MOST_IN_A_PANEL else 2
    height = math.ceil(n_rows / n_panels)
    is_roomy = len(table.legend) > 1 or n_rows < 12
    inches_a_row = _INCHES_A_ROW * 1.5 if is_roomy else _INCHES_A_ROW
    figure = Figure((2.5 + 3.5 * n_panels, 1.4 + inches_a_row * height), layout="constrained")
    names = [printable(row[0])[:44] for row in table.rows]
    handles = {}
    for panel, axes in enumerate(figure.subplots(1, n_panels, squeeze=False).flat):
        rows = slice(panel * height, (panel + 1) * height)
        handles.update(_draw_marks(axes, table.marks[rows]))
        if line is not None:
            axes.axvline(line, color=_INK, linewidth=0.8, linestyle="--", zorder=1)
        axes.set_yticks(range(len(names[rows])), names[rows])
        axes.set(ylim=(height - 0.3, -0.7))
        _rule(axes, table.axis.ticks)
    if styles := [style for style in table.legend if style in handles]:
        figure.axes[0].legend(
            [handles[style] for style in styles],
            [printable(table.legend[style]) for style in styles],
            loc="lower left",
            bbox_to_anchor=(0, 1),
            frameon=False,
            borderaxespad=0,
        )
    return figure


def _draw_marks(axes: Any, rows: Sequence[Sequence[Mark]]) -> dict[str, Any]:
    """Returns a dot of each style that it drew, for the legend."""
    handles = {}
    for place, marks in enumerate(rows):
        for turn, mark in enumerate(marks):
            style = _STYLES[mark.style]
            y = place + 0.34 * (turn - (len(marks) - 1) / 2)
            axes.hlines(y, mark.low, mark.high, color=style.colour, linewidth=1.4)
            dots = axes.plot(mark.value, y, style.shape, color=style.colour, markersize=3.5)
            handles[mark.style] = dots[0]
    return handles


def _curve(chart: Chart) -> Figure:
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    steps = [step for step, _ in chart.line]
    marks = [mark for _, mark in chart.line]
    lows = [mark.low for mark in marks]
    highs = [mark.high for mark in marks]
    blue = _STYLES["main"].colour
    axes.fill_between(steps, lows, highs, color=blue, alpha=0.15, lw=0)
    axes.plot(steps, [mark.value for mark in marks], color=blue, linewidth=1.2)
    axes.plot(*zip(*chart.dashed, strict=True), color=_INK, linewidth=0.8, linestyle="--")
    for point in chart.points:
        style = _STYLES[point.mark.style]
        size = 9 if point.mark.style == "best" else 3.5
        axes.plot(point.x, point.mark.value, style.shape, color=style.colour, markersize=size)
    for point in chart.named:
        name = printable(point.name)
        at = (point.x, point.mark.value)
        axes.annotate(name, at, (0, 6), textcoords="offset points", ha="center", fontsize=7.5)
    axes.set_yticks(*zip(*chart.y_axis.ticks, strict=True))
    axes.set_ylabel(printable(chart.title))
    _rule(axes, chart.x_axis.ticks)
    return figure


def _rule(axes: Any, ticks: Sequence[tuple[float, str]]) -> None:
    values = [value for value, _ in ticks]
    margin = (values[-1] - values[0]) / 100
    axes.set_xticks(values, [text for _, text in ticks])
    axes.set(xlim=(values[0] - margin, values[-1] + margin), axisbelow=True)
    axes.tick_params(length=0)
    axes.grid(color=_RULE, linewidth=0.5)
    axes.spines[:].set_visible(False)
