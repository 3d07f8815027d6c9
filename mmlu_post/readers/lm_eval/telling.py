"""The model arguments that tell calls apart, in one form however lm-eval logged them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from mmlu_post.core.arguments import (
    MODEL_KEYS,
    is_incidental,
    is_set,
    tells_models_apart,
    usual_dtype,
)
from mmlu_post.core.ids import digest
from mmlu_post.privacy import holds_secret, names_secret, path_parts, without_owners

SERVER = "base_url"

_URL = re.compile(r"\w+://(?:[^/@]*@)?(?P<host>\[.*?]|[^/:?]*)(?::(?P<port>\d+))?(?P<path>[^?]*).*")
_PUBLIC_HOST = re.compile(r".+\.(?!(?:local|localdomain|internal|lan|cluster)$)[a-z]+")
_ENDPOINT = re.compile(r"(?:/v\d)?(?:/chat)?(?:/completions)?/?$")
_NUMBER_OR_SWITCH = re.compile(r"(?i)true|false|-?\d{1,7}(?:\.\d+)?(?:e-?\d+)?")
_MAY_BE_PRIVATE = re.compile(
    r"(?i)key|token|secret|pass|pwd?\b|auth|cred|sig|cookie|header|user|mail|account|org|host|url"
)
_PLAIN_NAME = re.compile(r"[A-Za-z][\w.]{0,79}")
_PLAIN_VALUE = re.compile(r"[\w.+=,\[\] -]{1,80}")
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}")


def telling_arguments(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Equal for calls on one model. They may be private."""
    given = {name: value for name, value in arguments.items() if tells_models_apart(name, value)}
    telling = _in_one_form(given)
    if provider := _provider(telling.pop(SERVER, "")):
        telling[SERVER] = provider
    return telling


def lasting_arguments(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Equal for a call and its rerun."""
    given = {name: value for name, value in arguments.items() if not is_incidental(name)}
    return _in_one_form(given)


def shown_values(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Of the telling arguments, those that can stand in a name. Also the server's port."""
    shown = {}
    for name, value in telling_arguments(arguments).items():
        if _PLAIN_NAME.fullmatch(name) and (text := _shown(name, value)):
            shown[name] = text
    url = _URL.fullmatch(str(arguments.get(SERVER)))
    # Where a password holds a slash, its start would pass for a port.
    if url and url["port"] and "@" not in url["path"]:
        shown["port"] = url["port"]
    return shown


def digests_by_name(telling: Mapping[str, str]) -> dict[str, str]:
    """They show which arguments differ between two calls, and nothing private."""
    return {
        name if _PLAIN_NAME.fullmatch(name) else "an argument": digest(value)
        for name, value in telling.items()
    }


def _in_one_form(arguments: Mapping[str, Any]) -> dict[str, str]:
    flat = {name: _usual_spelling(name, value) for name, value in _flattened(arguments)}
    if "tokenizer" in flat and any(flat.get(key) == flat["tokenizer"] for key in MODEL_KEYS):
        del flat["tokenizer"]
    return flat


def _usual_spelling(name: str, value: str) -> str:
    if name.endswith("dtype"):
        return usual_dtype(value)
    return value.rstrip("/") or value


def _flattened(arguments: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        if isinstance(value, str) and value.startswith("{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif is_set(name, value) and not _is_credential(name, value):
            is_switch = str(value).lower() in ("true", "false")
            yield prefix + name, str(value).capitalize() if is_switch else str(value)


def _is_credential(name: str, value: object) -> bool:
    """Also one that we only know by its looks. A path or an address holds more than that."""
    is_bare = isinstance(value, str) and "/" not in value
    return names_secret(name) or (is_bare and holds_secret(value))


def _provider(address: str) -> str:
    """Without the port, and without a machine of one's own: each job may get another."""
    url = _URL.fullmatch(address)
    if url is None:
        return address
    host = url["host"].lower()
    return (host if _PUBLIC_HOST.fullmatch(host) else "") + _ENDPOINT.sub("", url["path"], count=1)


def _shown(name: str, value: str) -> str | None:
    if _NUMBER_OR_SWITCH.fullmatch(value):
        return value
    if _MAY_BE_PRIVATE.search(name) or holds_secret(value):
        return None
    folders = without_owners((path_parts(value) or value.split("/"))[::-1])
    kept: list[str] = []
    for folder in folders:
        if not _PLAIN_VALUE.fullmatch(folder) or _RANDOM.search(folder):
            break
        kept.insert(0, folder)
    return "/".join(kept)
