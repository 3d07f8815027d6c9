"""What one lm-eval record says that the model was asked."""

import hashlib
import json
from contextlib import suppress
from typing import Any

import msgspec

from mmlu_post.io.opening import decode_text
from mmlu_post.readers.lm_eval.records import Record


class _Request(msgspec.Struct, gc=False):
    arg_1: Any = msgspec.UNSET


_REQUESTS = msgspec.json.Decoder(dict[str, _Request])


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
