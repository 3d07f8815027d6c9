"""What one lm-eval record says that the model answered."""

import hashlib
import json
import math
from contextlib import suppress
from functools import cache
from typing import Annotated, Any

import msgspec

from mmlu_post.core.samples import NO_OPTION
from mmlu_post.io.opening import decode_text
from mmlu_post.replies.letters import bare_letter, reextract

_NULL = msgspec.Raw(b"null")
_REWEIGHTING = ("acc_norm", "acc_bytes", "acc_mutual_info")


class Record(msgspec.Struct, kw_only=True, gc=False):
    """The fields that we use. Prompts are most of a file's bytes, and stay undecoded."""

    doc: dict[str, Any]
    filtered_resps: list[Any]
    doc_id: Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)] | None = None
    target: Any = None
    filter: str | None = None
    prompt_hash: str | None = None
    arguments: msgspec.Raw = _NULL
    resps: msgspec.Raw = _NULL


class _Request(msgspec.Struct, gc=False):
    arg_1: Any = msgspec.UNSET


_N_FIELDS = len(Record.__struct_fields__)
_REQUESTS = msgspec.json.Decoder(dict[str, _Request])


@cache
def record_decoder(metrics: tuple[str, ...]) -> "msgspec.json.Decoder[Record]":
    """A decoder whose records also hold these metrics' scores, for `scores_of`."""
    names = {f"score_{index}": metric for index, metric in enumerate(metrics)}
    fields: list[Any] = [(name, Any, None) for name in names]
    scored = msgspec.defstruct("Record", fields, bases=(Record,), rename=names, kw_only=True)
    return msgspec.json.Decoder(scored, strict=False)  # pandas may write doc_id 3 as 3.0.


def scores_of(record: Record) -> tuple[object, ...]:
    return msgspec.structs.astuple(record)[_N_FIELDS:]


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


def continuations(record: Record) -> list[Any]:
    """The second half of each of its `requests`, without decoding the prompts where that works."""
    try:
        found = [request.arg_1 for request in _REQUESTS.decode(record.arguments).values()]
    except (UnicodeError, msgspec.DecodeError):
        found = [msgspec.UNSET]
    return [text for _, text in requests(record)] if msgspec.UNSET in found else found


def requests(record: Record) -> list[list[Any]]:
    """Each request's [context, continuation or settings], from either way of logging them."""
    try:
        arguments = msgspec.json.decode(record.arguments)
    except (UnicodeError, msgspec.DecodeError):  # Skipping a prompt checks less than reading it.
        arguments = json.loads(decode_text(bytes(record.arguments))[0])
    if isinstance(arguments, dict):
        arguments = [list(r.values()) for r in arguments.values() if isinstance(r, dict)]
    if not isinstance(arguments, list):
        return []
    return [request[:2] for request in arguments if isinstance(request, list) and len(request) > 1]


def prompt_of(record: Record) -> str | None:
    """The first request's context. For a chat API, the texts of its messages."""
    context = next((context for context, _ in requests(record)), None)
    if isinstance(context, list):
        with suppress(ValueError, LookupError, TypeError):
            return "\n".join(message["content"] for message in json.loads(context[0]))
    return context if isinstance(context, str) else None


def hash_prompt(record: Record) -> str | None:
    """The `prompt_hash` that lm-eval logs from 0.4.3 on, for the versions before."""
    context = next((context for context, _ in requests(record)), None)
    return hashlib.sha256(context.encode()).hexdigest() if isinstance(context, str) else None
