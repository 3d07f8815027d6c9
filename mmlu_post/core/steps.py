"""Where a checkpoint stands in its training, by the names that trainers give."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

_STEP = re.compile(
    r"(?<![a-z])(?:(?:global_?steps?|steps?|checkpoint|ckpt|iter(?:ation)?s?|(?<=\d-)ba)[-_= ]?"
    r"|checkpoints(?:/|__)(?=\d+(?:/|__|$)))"
    r"(?P<number>\d{1,3}(?:[,_]\d{3})+(?![\dk])|\d{1,15}(?:\.\d+(?=[km](?![a-z])))?)"
    r"(?P<unit>[km](?![a-z]))?",
    re.IGNORECASE,
)
_DIGIT_GROUP = re.compile(r"(?<=\d)_\d{3}(?!\d)")
_SEED = re.compile(r"(?<![a-z])seed[-_= ]?(\d+)", re.IGNORECASE)
# What else changes from one checkpoint's name to the next.
_PROGRESS = re.compile(
    r"(?<![a-z])(?:(?:tokens?|ep(?:och)?|loss|samples)[-_=]?[\d.]+[kmbt]?"
    r"|main|final|last|latest|best)(?![a-z])",
    re.IGNORECASE,
)
_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


class Stage(NamedTuple):
    step: int
    seed: str | None = None  # Tells replicates at one step apart.


class Mention(NamedTuple):
    """Of a step, in a name."""

    step: int
    before: str  # The name up to there, less any seed.


def steps_among(names: Sequence[str]) -> list[Mention | None]:
    """The innermost step in each name, of those that tell the names apart.

    What all share, as in warmup_steps100/final or the 512 of checkpoint_100_512, is a setting.
    """
    groups = {group for name in names for group in _DIGIT_GROUP.findall(name)}
    if len(groups) == 1 and groups != {"_000"}:
        names = [_DIGIT_GROUP.sub("", name) for name in names]
    shared = reduce(and_, map(_step_texts, names))
    return [_innermost_step(name, shared) for name in names]


def _step_texts(name: str) -> Counter[str]:
    return Counter(match[0] for match in _STEP.finditer(name))


def _innermost_step(name: str, shared: Counter[str]) -> Mention | None:
    telling = _step_texts(name) - shared
    matches = [match for match in _STEP.finditer(name) if match[0] in telling]
    return _mention(matches[-1]) if matches else None


def steps_in(name: str) -> list[int]:
    return [_mention(match).step for match in _STEP.finditer(name)]


def _mention(match: re.Match[str]) -> Mention:
    number = float(re.sub("[,_]", "", match["number"]))
    unit = _UNITS[(match["unit"] or "").lower()]
    before = match.string[: match.start()]
    return Mention(round(number * unit), _SEED.sub("", before))


def seed_in(text: str) -> str | None:
    seeds = _SEED.findall(text)
    return seeds[-1] if seeds else None


def series_name(text: str) -> str:
    """What the names of one training's checkpoints share."""
    for pattern in (_STEP, _SEED, _PROGRESS):
        text = pattern.sub("", text)
    # That leaves separators before an ending, side by side, and at either end.
    text = re.sub(r"[-_/ ]\.", ".", text)
    text = re.sub(r"([-_/ ])[-_/ ]+", r"\1", text)
    return text.strip("-_/ ")
