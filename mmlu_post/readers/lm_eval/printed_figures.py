"""A printed score and its standard error, as lm-eval gave them or as somebody retyped them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.catalogue.metrics import is_an_accuracy

_PRINTED_DECIMALS = 4
_NUMBER = re.compile(
    r"[±↑↓\s]*(?:\+/?-\s*)?(?P<whole>-?\d+)(?:(?P<mark>[.,])(?P<decimals>\d*))?"
    r"(?P<exponent>e[-+]?\d{1,2})?\s*(?P<percent>%)?"
)
_MOST_QUESTIONS = 200_000  # A standard error that implies more is not in points.
_A_HANDFUL = 10
_STDERR_OF_A_HANDFUL = 0.17


class Rounded(NamedTuple):
    value: float
    decimals: int
    marked: bool = False  # With a % sign.

    @property
    def is_short(self) -> bool:
        """With fewer digits than lm-eval gives."""
        return self.decimals < _PRINTED_DECIMALS

    @property
    def slack(self) -> float:
        """How far the true figure may lie from it. A retyped one was rounded twice."""
        twice = 5e-5 if self.is_short else 1e-6
        return 0.5 * 10.0 ** -min(self.decimals, _PRINTED_DECIMALS) + twice

    @property
    def as_fraction(self) -> "Rounded":
        return Rounded(round(self.value / 100, self.decimals + 2), self.decimals + 2)


class Figure(NamedTuple):
    metric: str
    filter: str | None
    score: Rounded
    stderr: Rounded | None
    higher_is_better: bool | None
    line: int


def rounded(text: str) -> Rounded | None:
    """None if it is no number, or one like 1,234, whose comma may part thousands."""
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    decimals = match["decimals"] or ""
    if match["mark"] == "," and len(decimals) == 3 and match["whole"] != "0":
        return None
    value = float(f"{match['whole']}.{decimals}{match['exponent'] or ''}")
    places = _PRINTED_DECIMALS if match["exponent"] else len(decimals)
    return Rounded(value, places, marked=bool(match["percent"]))


def shows_percent(figure: Figure) -> bool:
    """By itself, whatever the other rows hold."""
    is_too_large = is_an_accuracy(figure.metric) and 1 < figure.score.value <= 100
    return figure.score.marked or is_too_large


def in_fractions(figure: Figure, in_percent: Sequence[Figure]) -> Figure | None:
    """None if it may be either. `in_percent` are the figures of its table that show percent."""
    if shows_percent(figure):
        return _from_percent(figure)
    score = figure.score
    is_as_printed = not score.is_short or score.value == 0
    if is_as_printed or not is_an_accuracy(figure.metric):
        return _with_its_zeros(figure)
    if score.value > 100:
        return None
    if not in_percent:
        return None if _is_too_unsure_for_a_fraction(figure) else _with_its_zeros(figure)
    is_like_them = any(
        other.score.decimals == score.decimals and not other.score.marked for other in in_percent
    )
    return _from_percent(figure) if is_like_them else None


def _is_too_unsure_for_a_fraction(figure: Figure) -> bool:
    """As 0.76 ± 0.24 is: only a handful of questions have such an error, and none such a score."""
    if not figure.stderr or figure.stderr.value <= _STDERR_OF_A_HANDFUL:
        return False
    hits = [figure.score.value * n for n in range(2, _A_HANDFUL + 1)]
    return all(abs(count - round(count)) > 0.005 for count in hits)


def _with_its_zeros(figure: Figure) -> Figure:
    """lm-eval drops the last zeros of a column, as in 0.80 ± 0.0402, 0.8431 ± 0.01 or 0.8 ± 0.2.

    Otherwise, figures that are both short were retyped.
    """
    score, stderr = figure.score, figure.stderr
    if stderr is None:
        return figure
    if score.is_short and stderr.is_short and stderr.value < 0.1:
        return figure
    return figure._replace(
        score=Rounded(score.value, _PRINTED_DECIMALS),
        stderr=Rounded(stderr.value, _PRINTED_DECIMALS),
    )


def _from_percent(figure: Figure) -> Figure:
    score = figure.score.as_fraction
    stderr = figure.stderr
    if stderr and _is_in_points(stderr, figure.score):
        stderr = stderr.as_fraction
    return figure._replace(score=score, stderr=stderr)


def _is_in_points(stderr: Rounded, percent: Rounded) -> bool:
    """People multiply the score by 100, and leave its standard error as it was."""
    if stderr.marked or not stderr.value:
        return True
    if percent.is_short and not stderr.is_short:
        return False
    return percent.value * (100 - percent.value) / stderr.value**2 <= _MOST_QUESTIONS
