"""The main scores that one of our sections shows, whichever release wrote it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

_HEADLINE = re.compile(r"^\*\*.*? scores (?P<score>-?[\d,.]*\d%?)", re.MULTILINE)
_TABLE_OF_TASKS = re.compile(r"^\| Task \|", re.MULTILINE)


def shows_scores(section: str, scores: Sequence[str]) -> bool:
    """Either may have more tasks than the other."""
    theirs, ours = Counter(printed_scores(section)), Counter(scores)
    return bool(theirs and ours) and (theirs <= ours or ours <= theirs)


def printed_scores(section: str) -> list[str]:
    if table := _TABLE_OF_TASKS.search(section):
        return _in_table(section[table.start() :].splitlines())
    headline = _HEADLINE.search(section)
    return [headline["score"]] if headline else []


def _in_table(lines: Sequence[str]) -> list[str]:
    header, *rows = (
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in takewhile(lambda line: line.startswith("|"), lines)
    )
    scores = []
    for row in rows[1:]:  # The first is the rule under the header.
        cells = dict(zip(header, row, strict=False))
        score = cells.get("This model") or cells.get("Score")
        if score and not cells["Task"].startswith("Mean of "):
            scores.append(score.partition(" ")[0])
    return scores
