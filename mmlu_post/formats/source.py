"""What a format provides: runs that have been found but not yet read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mmlu_post.errors import InputError
from mmlu_post.formats.scan import FileKind, Found
from mmlu_post.io.location import Location
from mmlu_post.model.run import Run, Settings


class Wanted(NamedTuple):
    """What the user asked for of a run that offers several; None takes the default."""

    filter: str | None = None
    metric: str | None = None
    task: str | None = None  # A single task of the run's, such as "mmlu_virology".


@dataclass(frozen=True)
class Source:
    path: Location  # Its results file, or else its folder.
    settings: Settings  # As far as they are known before the samples are read.
    tasks: tuple[str, ...]
    has_samples: bool
    read: Callable[[Wanted], Run]  # Can be pickled, for reading in another process.
    time: str = ""  # Sorts by age.
    rerun_key: str | None = None  # Equal for reruns of one model with the same settings.
    stored: bool = False  # An earlier audit's table, not the harness's logs.


class Format(NamedTuple):
    kinds: tuple[FileKind, ...]
    sources: Callable[[Found], list[Source]]
    last_resort: bool = False  # Asked only where the other formats find no run.


def not_offered(option: str, asked: str, offered: Sequence[str | None]) -> InputError:
    choices = ", ".join(dict.fromkeys(name or "none recorded" for name in offered))
    return InputError(
        f"This run has no {option} '{asked}'.\nChoose with --{option} from: {choices}."
    )
