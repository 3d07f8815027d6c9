"""Edit a model card's text: our section between its markers, and our `model-index` entry."""

import copy
import re
import warnings
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeGuard

from mmlu_post.cards.entry import Entry, all_keys, updated
from mmlu_post.cards.placement import Span, insertion_point
from mmlu_post.cards.yaml_splice import Node, Splicer, load, locate

_MARKER = re.compile(
    r"^[ \t]*<!-- mmlu-post:(?P<side>start|end) (?P<key>[\w-]+) -->(?=[ \t]*\r?$)", re.MULTILINE
)
_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?$", re.MULTILINE)
_INDEX = "model-index"


class CardError(ValueError):
    """The card cannot be edited safely. The text says why, and `line` where."""

    def __init__(self, problem: str, fix: str, line: int = 0) -> None:
        super().__init__(problem)
        self.fix, self.line = fix, line


class Filing(NamedTuple):
    """Where in `model-index` an entry belongs."""

    names: Sequence[str]  # What its model may be called there. A new model gets the first.
    own_keys: Collection[str] = ()  # Of the card's sections on the same model.


def read_card(text: str) -> tuple[dict[str, str], list[Any]]:
    """Our sections by key, and the models in `model-index`."""
    if "\r" in text and "\n" not in text:
        raise CardError("its lines end in bare carriage returns", "Save it with LF or CRLF.")
    opening, matter, rest = _split(text)
    models = _read_matter(matter).get(_INDEX)
    spans = _spans(rest, (opening + matter).count("\n"))
    sections = {key: rest[span.start : span.end] for key, span in spans.items()}
    return sections, models if _is_index(models) else []


def edit_card(text: str, key: str, section: str, filing: Filing, entries: Sequence[Entry]) -> str:
    first_break = re.search(r"\r?\n", text)
    newline = first_break[0] if first_break else "\n"
    opening, matter, rest = _split(text)
    rest = _with_section(rest, key, section, newline, (opening + matter).count("\n"))
    if not entries:
        return opening + matter + rest
    if not opening:
        opening, rest = f"---{newline}", f"---{newline}{rest}"
    for entry in entries:
        matter = _with_entry(matter, _read_matter(matter), filing, entry, newline)
    return opening + matter + rest


def place_of(models: Sequence[Any], filing: Filing) -> int | None:
    """Which of the listed models is this one, by its name or by our earlier entries."""
    names = [_plain(str(listed.get("name"))) for listed in models]
    keys = [all_keys(listed.get("results")) for listed in models]
    whole = {_plain(name) for name in filing.names}
    tails = {name.rpartition("/")[2] for name in whole}
    fits = (
        [name in whole for name in names],
        [bool(filed & {*filing.own_keys}) for filed in keys],
        # Many models end alike, so this only holds where we have filed no other one.
        [name in tails and not filed for name, filed in zip(names, keys, strict=True)],
    )
    for fitting in fits:
        if any(fitting):
            return fitting.index(True)
    return None


def is_named(listed: Any, filing: Filing) -> bool:
    endings = [end for name in filing.names for end in (name, name.rpartition("/")[2])]
    return _plain(str(listed.get("name"))) in map(_plain, endings)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).lower()


def _is_index(models: object) -> TypeGuard[list[Any]]:
    return isinstance(models, list) and all(
        isinstance(m, dict) and isinstance(m.get("results"), list | None) for m in models
    )


def _split(text: str) -> tuple[str, str, str]:
    """The opening dashes, the front matter, and all from the closing dashes on."""
    opening = _OPENING.match(text)
    if not opening:
        return "", "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise CardError(
            "the front matter is never closed", "End it with a line of three dashes.", 1
        )
    return opening[0], text[opening.end() : closing.start()], text[closing.start() :]


def _with_section(body: str, key: str, section: str, newline: str, lines_above: int) -> str:
    block = f"<!-- mmlu-post:start {key} -->\n{section}<!-- mmlu-post:end {key} -->"
    block = block.replace("\n", newline)
    spans = _spans(body, lines_above)
    if key in spans:
        return body[: spans[key].start] + block + body[spans[key].end :]
    at = insertion_point(body, spans.values())
    if at < len(body):
        above = "" if not at or body[:at].endswith(2 * newline) else newline
        return body[:at] + above + block + 2 * newline + body[at:]
    if not body:
        return block + newline
    gap = newline if body.endswith("\n") else 2 * newline
    return body + gap + block + newline


def _spans(body: str, lines_above: int) -> dict[str, Span]:
    spans: dict[str, Span] = {}
    markers = iter(_MARKER.finditer(body))
    for start in markers:
        key, end = start["key"], next(markers, None)
        is_closed = end is not None and end["side"] == "end" and end["key"] == key
        paired = start["side"] == "start" and is_closed
        if end is None or not paired or key in spans:
            raise CardError(
                f"the mmlu-post marker here {'is repeated' if paired else 'has no partner'}",
                "Restore the pair, or delete the marker and its section.",
                lines_above + body.count("\n", 0, start.start()) + 1,
            )
        spans[key] = Span(body.index("<", start.start()), end.end())
    return spans


def _read_matter(matter: str) -> dict[Any, Any]:
    fix = "Correct the YAML between the dashes at the top."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = load(matter)
    # The parser lets Python's own errors through for bad dates and tags.
    except Exception as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or type(error).__name__
        line = mark.line + 2 if mark else 0
        raise CardError(f"the front matter is not valid YAML ({problem})", fix, line) from error
    if not isinstance(data, dict | None):
        raise CardError("the front matter is not a mapping of keys to values", fix)
    return data or {}


def _with_entry(
    matter: str, data: dict[Any, Any], filing: Filing, entry: Entry, newline: str
) -> str:
    models = [] if data.get(_INDEX) is None else data[_INDEX]
    if not _is_index(models):
        raise CardError("model-index is not a list of {name, results}", "Correct it, or remove it.")
    expected = copy.deepcopy(data)
    splicer = Splicer(matter, newline)
    try:
        edited = _splice(splicer, expected, filing, entry)
        # Anchors, merges and odd layouts can defeat a splice, so the result is read back.
        if _same(_read_matter(edited), expected):
            return edited
    except (ValueError, LookupError, RecursionError):
        pass
    raise CardError(
        "model-index is written in a way that cannot be edited in place",
        "Write it without anchors, aliases or merge keys.",
    )


def _same(a: object, b: object) -> bool:
    return a == b or repr(a) == repr(b)  # .nan differs from itself.


def _splice(splicer: Splicer, data: dict[Any, Any], filing: Filing, entry: Entry) -> str:
    """The edited text. `data` is changed to what that text should read as."""
    root = locate(splicer.text)
    models = data.get(_INDEX) or []
    home = place_of(models, filing)
    has_section = bool(all_keys([entry]) & {*filing.own_keys})
    for place, listed in enumerate(models):
        for index, result in enumerate(listed.get("results") or []):
            if (new := updated(result, entry)) and (place == home or has_section):
                if result == new:
                    return splicer.text
                listed["results"][index] = new
                results = _value(_value(root, _INDEX).children[place], "results")
                return splicer.replace_item(results, index, new)
    if home is None:
        return _append(splicer, root, data, _INDEX, {"name": filing.names[0], "results": [entry]})
    return _append(splicer, _value(root, _INDEX).children[home], models[home], "results", entry)


def _value(mapping: Node | None, key: str) -> Node:
    pair = mapping and mapping.pair(key)
    if not pair:
        raise LookupError(key)
    return pair.value


def _append(
    splicer: Splicer, mapping: Node | None, data: dict[Any, Any], key: str, item: Any
) -> str:
    """Add an item to the list under a key, which may be absent or null."""
    data[key] = [*(data.get(key) or []), item]
    pair = mapping and mapping.pair(key)
    if not mapping or not pair:
        return splicer.add_pair(mapping, key, [item])
    if pair.value.collection:
        return splicer.add_item(pair.value, item)
    return splicer.fill_null(mapping, pair.key, pair.value, [item])
