"""What one lm-eval record says that the model answered."""

import math
from typing import Any

import msgspec

from mmlu_post.core.samples import NO_OPTION
from mmlu_post.readers.lm_eval.records import Record
from mmlu_post.readers.lm_eval.requests import continuations
from mmlu_post.replies.letters import bare_letter, reextract

_REWEIGHTING = ("acc_norm", "acc_bytes", "acc_mutual_info")


# The pick, the log-likelihoods, the reply, our own reading of it, and that of each of several.
Answer = tuple[int | None, tuple[float, ...] | None, str | None, int | None, tuple[int, ...] | None]


def read_answer(
    record: Record, choices: tuple[str, ...], metric: str, asked: list[Any] | None
) -> Answer:
    """`asked` are its `continuations`, if those are at hand. Raises ValueError, with the reason,
    if the responses fit neither kind of task."""
    responses, n = record.filtered_resps, len(choices)
    if len(responses) == 1:
        return _generated(record, choices)
    if len(responses) < n:
        raise ValueError(f"it has {len(responses)} responses for {n} options")
    try:
        scores = tuple([float(r[0] if type(r[0]) is str else _innermost(r)) for r in responses])
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise ValueError("its log-likelihoods are not numbers") from error
    ranked = scores[:n] if len(scores) == 2 * n else scores  # See acc_mutual_info.
    if metric in _REWEIGHTING:
        ranked = _reweighted(scores, asked or continuations(record), choices, metric)
    best = _argmax(ranked)
    # A task may add an option of its own, such as "I don't know".
    return best if best < n else None, scores[:n], None, None, None


def _generated(record: Record, choices: tuple[str, ...]) -> Answer:
    logged, extracted = msgspec.json.decode(record.resps), _innermost(record.filtered_resps)
    repeats = logged[0] if isinstance(logged, list) and logged else logged
    replies = [_innermost(r) or "" for r in (repeats if isinstance(repeats, list) else [repeats])]
    if not all(isinstance(reply, str) for reply in replies) or isinstance(extracted, dict):
        raise ValueError("its response is neither text nor one score an option")
    if not choices:
        return None, None, next(iter(replies), ""), None, None
    pick = bare_letter(str(extracted), len(choices))
    readings = [(reply, reextract(reply, choices)) for reply in replies or [""]]
    # Where a filter voted among several replies, one on the winning side stands for them all.
    reply, reading = next((r for r in readings if pick is not None and r[1] == pick), readings[0])
    every = tuple(NO_OPTION if own is None else own for _, own in readings) if replies[1:] else None
    return pick, None, reply, reading, every


def target_differs(record: Record, key: int, n_options: int) -> bool:
    """Whether the task scored against another position than the document's key."""
    target = str(record.target)
    shown = (
        int(target) if len(target) < 3 and target.isdecimal() else bare_letter(target, n_options)
    )
    return shown not in (None, key)


def _innermost(value: Any) -> Any:
    """The first response. Versions nest them differently, and padding appends spare ones."""
    while isinstance(value, list):
        value = value[0] if value else None
    return value


def _reweighted(
    scores: tuple[float, ...], asked: list[Any], choices: tuple[str, ...], metric: str
) -> tuple[float, ...]:
    """The numbers whose largest is the pick under this metric."""
    n = len(choices)
    if metric == "acc_mutual_info":  # The second half are the scores without the question.
        return tuple(a - b for a, b in zip(scores[:n], scores[n:] + (0.0,) * n, strict=False))
    ranked = []
    for score, continuation, choice in zip(
        scores, map(str, asked or choices), choices, strict=False
    ):
        text = choice if continuation.strip() == choice.strip() else continuation.removeprefix(" ")
        length = len(text) if metric == "acc_norm" else len(text.encode())
        ranked.append(score / length if length else score * math.inf)
    return tuple(ranked)


def _argmax(scores: tuple[float, ...]) -> int:
    """As NumPy, and so lm-eval, has it: the first of equals, and a NaN beats every number."""
    if math.isnan(sum(scores)):
        for index, score in enumerate(scores):
            if math.isnan(score):
                return index
    return scores.index(max(scores))
