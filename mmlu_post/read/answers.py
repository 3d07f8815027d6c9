"""What one lm-eval record says that the model answered."""

import hashlib
import math
from functools import cache
from typing import Annotated, Any

import msgspec

from mmlu_post.read.replies import bare_letter, reextract

_NULL = msgspec.Raw(b"null")
_REWEIGHTING = ("acc_norm", "acc_bytes", "acc_mutual_info")


class Record(msgspec.Struct, kw_only=True, gc=False):
    """The fields that we use. Prompts are most of a file's bytes, and stay undecoded."""

    doc: dict[str, Any]
    filtered_resps: list[Any]
    doc_id: Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)] | None = None
    filter: str | None = None
    prompt_hash: str | None = None
    arguments: msgspec.Raw = _NULL
    resps: msgspec.Raw = _NULL


_N_FIELDS = len(Record.__struct_fields__)


@cache
def record_decoder(metrics: tuple[str, ...]) -> "msgspec.json.Decoder[Record]":
    """A decoder whose records also hold these metrics' scores, for `scores_of`."""
    names = {f"score_{index}": metric for index, metric in enumerate(metrics)}
    fields: list[Any] = [(name, Any, None) for name in names]
    scored = msgspec.defstruct("Record", fields, bases=(Record,), rename=names, kw_only=True)
    return msgspec.json.Decoder(scored)


def scores_of(record: Record) -> tuple[object, ...]:
    return msgspec.structs.astuple(record)[_N_FIELDS:]


# The pick, the log-likelihoods, the reply, and our own reading of the reply.
Answer = tuple[int | None, tuple[float, ...] | None, str | None, int | None]


def read_answer(record: Record, choices: tuple[str, ...], metric: str) -> Answer:
    """Raises ValueError, with the reason, if the responses fit neither kind of task."""
    responses, n = record.filtered_resps, len(choices)
    if len(responses) == 1:
        reply = _innermost(msgspec.json.decode(record.resps))
        extracted = _innermost(responses)
        if not isinstance(reply, str | None) or not isinstance(extracted, str | int | None):
            raise ValueError("its response is neither text nor one score an option")
        reply = reply or ""
        return bare_letter(str(extracted), n), None, reply, reextract(reply, choices)
    if len(responses) not in (n, 2 * n):
        raise ValueError(f"it has {len(responses)} responses for {n} options")
    try:
        scores = tuple([float(r[0] if type(r[0]) is str else _innermost(r)) for r in responses])
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise ValueError("its log-likelihoods are not numbers") from error
    ranked = _reweighted(scores, record, choices, metric) if metric in _REWEIGHTING else scores[:n]
    return _argmax(ranked), scores[:n], None, None


def _innermost(value: Any) -> Any:
    """The first response. Versions nest them differently, and padding appends spare ones."""
    while isinstance(value, list):
        value = value[0] if value else None
    return value


def _reweighted(
    scores: tuple[float, ...], record: Record, choices: tuple[str, ...], metric: str
) -> tuple[float, ...]:
    """The numbers whose largest is the pick under this metric."""
    n = len(choices)
    if metric == "acc_mutual_info":  # The second half are the scores without the question.
        return tuple(a - b for a, b in zip(scores[:n], scores[n:] or (0.0,) * n, strict=True))
    continuations = [str(continuation) for _, continuation in _requests(record)] or list(choices)
    ranked = []
    for score, continuation, choice in zip(scores, continuations, choices, strict=False):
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


def _requests(record: Record) -> list[list[Any]]:
    """Each request's [context, continuation or settings], from either way of logging them."""
    arguments = msgspec.json.decode(record.arguments)
    if isinstance(arguments, dict):
        arguments = [list(r.values()) for r in arguments.values() if isinstance(r, dict)]
    if not isinstance(arguments, list):
        return []
    return [request[:2] for request in arguments if isinstance(request, list) and len(request) > 1]


def hash_prompt(record: Record) -> str | None:
    """The `prompt_hash` that lm-eval logs from 0.4.3 on, for the versions before."""
    context = next((context for context, _ in _requests(record)), None)
    return hashlib.sha256(context.encode()).hexdigest() if isinstance(context, str) else None
