"""How lm-eval adds a metric's samples up, as a numerator and a denominator a sample."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.catalogue.metrics import is_better_when_higher, may_be_a_share
from mmlu_post.core.metric import Metric
from mmlu_post.stats.outcomes import Outcomes, Tally

_NUMBERS = (int, float, bool)
_TOO_LARGE = 1e150  # To be squared.


class ScoreParts(Struct, gc=False):
    """What one sample adds to its task's score."""

    numerator: float
    denominator: float | None = None  # None in a plain mean.


class Rule(NamedTuple):
    metric: Metric
    factor: float = 1.0  # Of the numerator.
    is_guess: bool = False  # The task adds up by code of its own, which may just take the mean.

    def parts(self, score: Any) -> ScoreParts | None:
        """None if the score is not of the shape that the rule takes."""
        kind = self.metric.kind
        if kind == "mean" and _is_number(score):
            return ScoreParts(self.factor * score)
        if kind == "reported" or type(score) is not list or not all(map(_is_number, score)):
            return None
        if kind == "ratio":
            if len(score) != 2:
                return None
            numerator, denominator = score
            return ScoreParts(self.factor * numerator, denominator)
        return ScoreParts(sum(score), len(score)) if self.is_guess else None

    def tally(self, scores: Sequence[Any]) -> Tally | None:
        outcomes = self.outcomes(scores)
        return None if outcomes is None else outcomes.tally()

    def outcomes(self, scores: Sequence[Any]) -> Outcomes | None:
        """None if the samples' scores do not add up by this rule."""
        if self.metric.scale == "share" and all(score in (0, 1) for score in scores):
            return Outcomes(np.array(scores, dtype=bool))
        rows = []
        for score in scores:
            parts = self.parts(score)
            if parts is None:
                return None
            rows.append((parts.numerator, parts.denominator))
        numerators, denominators = np.array(rows, dtype=float).T
        is_plain_mean = np.isnan(denominators).all()
        denominators = np.nan_to_num(denominators, nan=1)
        if denominators.sum() <= 0:
            return None
        are_shares = (numerators >= 0) & (numerators <= denominators + 1e-9)
        scale = self.within(bool(are_shares.all())).scale
        return Outcomes(numerators, None if is_plain_mean else denominators, scale=scale)

    def within(self, is_between_0_and_1: bool) -> Metric:
        """Its metric, which is no share if a score lies outside that range."""
        if self.metric.unit == "share" and not is_between_0_and_1:
            return replace(self.metric, unit="plain")
        return self.metric


def _is_number(value: Any) -> bool:
    return type(value) in _NUMBERS and abs(value) < _TOO_LARGE


_STOCK = {
    "mean": Rule(Metric()),
    "perplexity": Rule(Metric("mean", "perplexity"), -1),
    "weighted_perplexity": Rule(Metric("ratio", "perplexity"), -1),
    "bits_per_byte": Rule(Metric("ratio", "plain"), -1 / math.log(2)),
}
_NOT_BY_SAMPLE = ("f1", "mcc", "matthews_corrcoef", "bleu", "chrf", "ter", "median")
# What lm-eval takes for its own metrics, where a task names no aggregation.
_DEFAULTS = {
    **dict.fromkeys(("acc", "acc_norm", "acc_bytes", "acc_mutual_info", "exact_match"), "mean"),
    **dict.fromkeys(("word_perplexity", "byte_perplexity"), "weighted_perplexity"),
    "ppl": "perplexity",
}


def rule_for(name: str, entry: dict[str, Any] | None = None, higher: object = None) -> Rule:
    """`entry` is the metric's in the task's `metric_list`, and `higher` the results file's
    `higher_is_better` for it, if those are known."""
    aggregation = _aggregation(name, entry)
    if aggregation in _STOCK:
        rule = _STOCK[aggregation]
    elif aggregation in _NOT_BY_SAMPLE:
        rule = Rule(Metric("reported"))
    else:
        rule = Rule(Metric(), is_guess=True)
    if higher is None and entry:
        higher = entry.get("higher_is_better")
    if higher is None:
        higher = is_better_when_higher(name)
    metric = replace(rule.within(may_be_a_share(name)), higher_is_better=bool(higher))
    return rule._replace(metric=metric)


def _aggregation(metric: str, entry: dict[str, Any] | None) -> str:
    if entry and entry.get("aggregation"):
        return str(entry["aggregation"])
    if entry is None and metric == "f1":
        return "unlisted"  # A mean of each answer's, or as in squadv2 the task's own formula.
    return _DEFAULTS.get(metric, metric)
