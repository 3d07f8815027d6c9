"""Add to a YAML text without touching a byte of the rest. No round trip through a dumper can."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events


@dataclass
class Node:
    """Where a value stands in the text. A mapping's children are its keys and values in turn."""

    start: int
    end: int
    column: int
    text: str | None = None  # Of a scalar.
    collection: bool = False
    flow: bool = False
    children: list["Node"] = field(default_factory=list)

    def pair(self, key: str) -> "Pair | None":
        pairs = map(Pair, self.children[::2], self.children[1::2])
        return next((pair for pair in pairs if pair.key.text == key), None)


class Pair(NamedTuple):
    key: Node
    value: Node


class _Dash(NamedTuple):
    """Of an item in a list."""

    line_start: int
    column: int


def load(text: str) -> Any:
    return YAML(typ="safe", pure=True).load(text)


def locate(text: str) -> Node | None:
    """The root; None if there are only comments."""
    open_nodes = [Node(0, 0, 0)]
    for event in YAML(typ="safe", pure=True).parse(text):
        node = Node(event.start_mark.index, event.end_mark.index, event.start_mark.column)
        if isinstance(event, events.CollectionEndEvent):
            closed = open_nodes.pop()
            # A block's own end mark lies beyond the comments that follow it.
            closed.end = node.end if closed.flow else closed.children[-1].end
        elif isinstance(event, events.NodeEvent):
            siblings = open_nodes[-1].children
            if isinstance(event, events.ScalarEvent):
                node.text = event.value
                if node.start == node.end and siblings:  # So may the mark of an empty value.
                    colon = re.compile(r"[ \t]*:").match(text, siblings[-1].end)
                    node.start = node.end = colon.end() if colon else node.start
            siblings.append(node)
            if isinstance(event, events.CollectionStartEvent):
                node.collection, node.flow = True, bool(event.flow_style)
                open_nodes.append(node)
    return next(iter(open_nodes[0].children), None)


@dataclass(frozen=True)
class Splicer:
    """Each method returns the whole text, which ends in a line break, with one change."""

    text: str
    newline: str

    def add_pair(self, mapping: Node | None, key: str, value: Any) -> str:
        if mapping and mapping.flow:
            return self._add_in_flow(mapping, f"{_flow(key)}: {_flow(value)}")
        at = self._next_line(mapping.end) if mapping else len(self.text)
        return self._put_lines(at, at, {key: value}, mapping.children[0].column if mapping else 0)

    def add_item(self, sequence: Node, value: Any) -> str:
        if sequence.flow:
            return self._add_in_flow(sequence, _flow(value))
        at = self._next_line(sequence.end)
        return self._put_lines(at, at, [value], self._dash(sequence.children[0]).column)

    def replace_item(self, sequence: Node, index: int, value: Any) -> str:
        old = sequence.children[index]
        if sequence.flow:
            return self.text[: old.start] + _flow(value) + self.text[old.end :]
        dash = self._dash(old)
        return self._put_lines(dash.line_start, self._next_line(old.end), [value], dash.column)

    def fill_null(self, mapping: Node, key: Node, null: Node, value: list[Any]) -> str:
        if null.start == null.end and not mapping.flow:
            at = self._next_line(null.end)
            return self._put_lines(at, at, value, key.column)
        space = " " if null.start == null.end else ""
        return self.text[: null.start] + space + _flow(value) + self.text[null.end :]

    def _add_in_flow(self, collection: Node, written: str) -> str:
        at = collection.children[-1].end if collection.children else collection.end - 1
        return self.text[:at] + (", " if collection.children else "") + written + self.text[at:]

    def _next_line(self, position: int) -> int:
        # A block scalar ends after its line break, and any other value before it.
        return self.text.index("\n", position - 1) + 1

    def _dash(self, item: Node) -> _Dash:
        *_, last = re.compile(r"^( *)-(?=\s)", re.MULTILINE).finditer(self.text, 0, item.start + 1)
        return _Dash(last.start(), len(last[1]))

    def _put_lines(self, start: int, end: int, value: Any, indent: int) -> str:
        lines = "".join(" " * indent + line + self.newline for line in _block(value))
        return self.text[:start] + lines + self.text[end:]


def _flow(value: Any) -> str:
    """JSON is YAML, and its quoting keeps "no" and "1.0" text for every YAML version."""
    return json.dumps(value, ensure_ascii=False)


def _block(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for entry in value:
            for number, line in enumerate(_block(entry)):
                yield ("  " if number else "- ") + line
        return
    for key, inner in value.items():
        if isinstance(inner, dict | list) and inner:
            yield f"{key}:"
            indent = "  " if isinstance(inner, dict) else ""
            yield from (indent + line for line in _block(inner))
        else:
            yield f"{key}: {_flow(inner)}"
