"""How many questions a printed score is of, which the table does not say.

An accuracy p on n questions is a count over n, and has the standard error √(p(1 − p)/(n − 1)).
That gives a small n away. Rounding leaves a larger one a range, so we hold the figures against the
sizes that the tasks are known to have, and against one --limit for the whole table.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mmlu_post.catalogue.metrics import is_an_accuracy
from mmlu_post.catalogue.sizes import whole_size
from mmlu_post.readers.lm_eval.printed_figures import Figure

_MOST_TRIED = 20_000
_FRACTIONS = [percent / 100 for percent in range(1, 100)]
_ROUND_NUMBERS = (1000, 512, 500, 256, 100, 64, 50, 32, 10, 5)
_LEAST_EVIDENCE = 3  # Without standard errors, the scores of so many tasks must be counts.


class Sizes(NamedTuple):
    asked: dict[str, int]  # By task, where that is known.
    whole: dict[str, int]  # Likewise, before any limit.
    limit: float | None  # As the figures show it, if the table does not say.
    other_limits: Sequence[float]  # Those that fit as well.
    uncut: set[str]  # The tasks that are shown to be whole.


class _Task(NamedTuple):
    name: str
    figures: list[Figure]  # Its accuracies.
    size: int | None

    def fits(self, n: int) -> bool:
        return all(_fits(figure, n) for figure in self.figures)

    def fits_limit(self, limit: float | None) -> bool:
        return self.size is not None and self.fits(under_limit(self.size, limit))

    @property
    def possible(self) -> range:
        """The sizes that its standard error allows; empty if it has none."""
        return next(filter(None, map(_possible, self.figures)), range(0))

    @property
    def fitting(self) -> list[int]:
        if len(self.possible) > _MOST_TRIED:
            return []
        return [n for n in self.possible if n <= (self.size or n) and self.fits(n)]


def under_limit(size: int, limit: float | None) -> int:
    if not limit:
        return size
    return min(size, int(limit)) if limit >= 1 else math.ceil(size * limit)


def is_a_count(figure: Figure, n: int) -> bool:
    share = figure.score.value
    return abs(round(share * n) / n - share) <= figure.score.slack


def _fits(figure: Figure, n: int) -> bool:
    if not is_a_count(figure, n):
        return False
    if not (figure.stderr and figure.stderr.value):
        return True
    share = round(figure.score.value * n) / n
    # The score's own rounding counts only where it hides the number of right answers.
    hidden = figure.score.slack if 2 * figure.score.slack * n > 1 else 0
    shares = [min(max(share + shift, 0), 1) for shift in (-hidden, 0, hidden)]
    errors = [math.sqrt(p * (1 - p) / max(n - 1, 1)) for p in shares]
    slack = figure.stderr.slack
    return min(errors) - slack <= figure.stderr.value <= max(errors) + slack


def _possible(figure: Figure) -> range:
    share, stderr = figure.score.value, figure.stderr
    if not (stderr and stderr.value > stderr.slack and 0 < share < 1):
        return range(0)
    spread = share * (1 - share)
    fewest = (spread - figure.score.slack) / (stderr.value + stderr.slack) ** 2
    most = (spread + figure.score.slack) / (stderr.value - stderr.slack) ** 2
    return range(max(int(fewest), 2), int(most) + 3)


def sizes_of(figures: Mapping[str, Sequence[Figure]], settings: Mapping[str, object]) -> Sizes:
    """`figures` are those of each task, and `settings` those of the line above, if any."""
    tasks = [_Task(name, _accuracies(its), whole_size(name)) for name, its in figures.items()]
    sized = [task for task in tasks if task.size and task.figures]
    stated = settings.get("limit")
    limit = stated if isinstance(stated, int | float) else None
    limits = [limit] if settings else _limits_that_fit(sized)
    asked = {}
    for task in tasks:
        if n := _asked(task, limits[:1]):
            asked[task.name] = n
    whole = {task.name: task.size for task in sized if task.size and task.name in asked}
    uncut = {name for name in whole if asked[name] == whole[name]}
    if not settings and limits == [None]:
        largest = max(whole.values(), default=0)  # No limit cut that one, nor any smaller task.
        uncut |= {task.name for task in tasks if task.possible and task.possible.stop <= largest}
    inferred = [] if settings else list(filter(None, limits))
    return Sizes(asked, whole, next(iter(inferred), None), inferred[1:], uncut)


def _accuracies(figures: Sequence[Figure]) -> list[Figure]:
    """IFEval's by instruction are no counts of questions."""
    return [
        figure
        for figure in figures
        if is_an_accuracy(figure.metric) and not figure.metric.startswith("inst_level")
    ]


def _limits_that_fit(tasks: Sequence[_Task]) -> list[float | None]:
    """For tasks whose sizes we know. The likeliest comes first, and None stands for no limit."""
    # One that fits no size was mistyped, or is not the task that we take it for.
    telling = [task for task in tasks if not task.possible or task.fits_limit(None) or task.fitting]
    if not any(task.possible for task in telling):
        n_counts = sum(0 < task.figures[0].score.value < 1 for task in telling)
        is_shown = n_counts >= _LEAST_EVIDENCE and all(task.fits_limit(None) for task in telling)
        return [None] if is_shown else []
    cut = [task for task in telling if task.possible and not task.fits_limit(None)]
    if not cut:
        return [None]
    counts = sorted(cut[0].fitting, key=_roundness)
    for tried in (counts, _FRACTIONS):
        limits: list[float | None] = [
            limit for limit in tried if all(task.fits_limit(limit) for task in telling)
        ]
        if limits:
            return limits
    return []


def _roundness(n: int) -> int:
    """The rounder, the lower."""
    places = [place for place, unit in enumerate(_ROUND_NUMBERS) if n % unit == 0]
    return min(places, default=len(_ROUND_NUMBERS))


def _asked(task: _Task, limits: Sequence[float | None]) -> int | None:
    """`limits` has the table's limit, or nothing if that is unknown."""
    if not task.figures:
        return None
    for limit in limits:
        if task.size and task.fits_limit(limit):
            return under_limit(task.size, limit)
        if limit and limit >= 1 and task.possible and task.fits(int(limit)):
            return int(limit)
    if task.size and task.possible and task.fits(task.size):
        return task.size
    fitting = task.fitting
    return fitting[0] if len(fitting) == 1 else None


def most_questions(figure: Figure) -> int | None:
    """Of a group. Its standard error is pooled, and so a little below that of one task."""
    possible = _possible(figure)
    return possible.stop if possible else None
