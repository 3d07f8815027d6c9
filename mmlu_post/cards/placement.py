"""Where in a card a new section belongs."""

import re
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

_EVALUATION = re.compile(
    r"(?:[\w-]+ ){0,3}?(?:evaluations?|evals?|benchmarks?|results|performance)"
    r"(?: (?:results|scores|summary|and .*|& .*|on .*))?"
)
_CITATION = re.compile(r"(?:how to |please )?cit(?:ations?|e|ing)\b.*|bibtex.*")


class Span(NamedTuple):
    start: int
    end: int


class _Heading(NamedTuple):
    start: int
    level: int
    title: str


def insertion_point(body: str, our_sections: Collection[Span]) -> int:
    """After the card's evaluation section, else before its citation, else at its end."""
    headings = [
        heading
        for heading in _headings(body)
        if not any(span.start <= heading.start < span.end for span in our_sections)
    ]
    citations = [heading.start for heading in headings if _CITATION.fullmatch(heading.title)]
    has_title = bool(headings) and headings[0].level == 1
    below_title = headings[1:] if has_title else headings
    fitting = [heading for heading in below_title if _EVALUATION.fullmatch(heading.title)]
    if not fitting:
        return citations[0] if citations else len(body)
    # Of "Results" under "Evaluation" the outer one counts.
    best = min(fitting, key=lambda heading: (not heading.title.startswith("eval"), heading.level))
    # Ours is of level 2, and must not take the card's later subsections under it.
    ends = [heading.start for heading in headings if heading.level <= min(best.level, 2)]
    return min((end for end in ends + citations if end > best.start), default=len(body))


def _headings(body: str) -> list[_Heading]:
    line_starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n?|\n)", body)))]
    tokens = MarkdownIt("commonmark").parse(body)
    return [
        _Heading(
            start=line_starts[token.map[0]],
            level=int(token.tag.removeprefix("h")),
            title=_plain(tokens[place + 1].content),
        )
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def _plain(title: str) -> str:
    """Without numbers, emoji, emphasis, a link's address or a template's "[optional]"."""
    words = re.sub(r"\]\(.*?\)|\[optional\]|<.*?>|[^\w&\s-]|_", " ", title.lower())
    return " ".join(words.split()).lstrip("0123456789 ")
