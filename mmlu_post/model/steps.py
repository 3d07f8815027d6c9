"""Where a checkpoint stands in its training, by the names that trainers give."""

import re
from typing import NamedTuple

_STEP = re.compile(
    r"(?<![a-z])(?:global_?steps?|steps?|checkpoint|ckpt|iter(?:ation)?s?)[-_= ]?"
    r"(?P<number>\d{1,3}(?:[,_]\d{3})+(?!\d)|\d{1,15}(?:\.\d+(?=[km](?![a-z])))?)"
    r"(?P<unit>[km](?![a-z]))?",
    re.IGNORECASE,
)
_SEED = re.compile(r"(?<![a-z])seed[-_= ]?(\d+)", re.IGNORECASE)
# What else changes from one checkpoint's name to the next.
_PROGRESS = re.compile(
    r"(?<![a-z])(?:(?:tokens?|epoch|loss)[-_=]?[\d.]+[kmbt]?|main|final|last|latest|best)(?![a-z])",
    re.IGNORECASE,
)
_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


class Stage(NamedTuple):
    step: int
    seed: str | None = None  # Tells replicates at one step apart.


def step_in(text: str) -> int | None:
    """The last one named, which in a path is the innermost."""
    if not (matches := list(_STEP.finditer(text))):
        return None
    number, unit = matches[-1].group("number", "unit")
    return round(float(re.sub("[,_]", "", number)) * _UNITS[(unit or "").lower()])


def seed_in(text: str) -> str | None:
    return next(reversed(_SEED.findall(text)), None)


def series_name(text: str) -> str:
    """What the names of one training's checkpoints share."""
    for pattern in (_STEP, _SEED, _PROGRESS):
        text = pattern.sub("", text)
    return re.sub(r"([-_/ ])[-_/ ]+", r"\1", text).strip("-_/ ")
