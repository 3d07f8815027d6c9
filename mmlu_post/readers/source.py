"""What a format provides: runs that have been found but not yet read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mmlu_post.core.run import Asking, Run, Settings
from mmlu_post.core.scoring import Scoring
from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.readers.scan import FileKind, Listing

# How readily a run becomes the focus: one of a known benchmark goes before a relative of MMLU, and
# that before any other task. What is only IN_SUITE is a group or a part of other runs.
KNOWN, RELATIVE, OTHER, IN_SUITE = range(4)


class Wanted(NamedTuple):
    """What is asked of a run that offers several scores. By default, its task's main score."""

    filter: str | None = None
    metric: str | None = None
    tasks: tuple[str, ...] = ()  # Only these of the run's, such as "mmlu_virology".
    default: Scoring | None = None  # In place of the main score, to match other runs.
    follows_group: bool | None = None  # Likewise: whether hits add up as lm-eval adds them.
    lenient: bool = False  # A filter or metric that the run lacks is meant for other runs.
    scores_only: bool = False  # The samples may be left unread.


class Reported(NamedTuple):
    """The accuracy that the harness gives for a run, and the number of questions that it is of."""

    accuracy: float
    n: int


class Part(NamedTuple):
    """How a call that did some questions joins the calls that did others."""

    key: str  # Equal for calls that may be joined.
    call: Any
    join: Callable[[Sequence[Any]], "Source | None"]  # Oldest first. None if they stay apart.


class Kinship(NamedTuple):
    """What a call may share with calls that have other model arguments."""

    suite_key: str  # Equal for calls whose models differ at most in `per_task`.
    work_key: str  # Equal for runs that would be reruns, but for their `execution`.
    per_task: Mapping[str, str]  # The arguments that people set task by task.
    execution: Mapping[str, str]  # A digest of each that only says how the work is done.
    telling: Mapping[str, str]  # A digest of each that tells models apart.


@dataclass(frozen=True, eq=False)
class Source:
    """A run that was found. It equals only itself: two may look alike, and hold other answers."""

    path: Location  # Its results file, or else its folder.
    settings: Settings  # As far as they are known before the samples are read.
    tasks: tuple[str, ...]
    has_samples: bool
    read: Callable[[Wanted], Run]  # Can be pickled, for reading in another process.
    time: str = ""  # Sorts by age.
    rerun_key: str | None = None  # Equal for reruns of one model with the same settings.
    reported: Reported | None = None  # If that is known without reading.
    files: tuple[Location, ...] = ()  # Those that hold its samples.
    standing: int = KNOWN
    part: Part | None = None
    calls: tuple["Source", ...] = ()  # If several calls made it, the run of each.
    title: str = ""  # What a suite calls it; "" if no suite shows it.
    counts: bool = True  # False if other runs of its call hold its questions too.
    groups: tuple[str, ...] = ()  # Those of lm-eval that it ran in.
    model_key: str | None = None  # Equal for the runs that may make a suite.
    kinship: Kinship | None = None
    # The further ones that tell models apart, as they may be shown in a name.
    arguments: Mapping[str, str] = field(default_factory=dict)
    server: str | None = None  # A digest of its address.
    has_text: bool = True  # Of its questions, if it has samples.
    follows_group: bool | None = None  # Of a run that was read before; see `Wanted`.
    lacks_results: bool = False  # Samples of lm-eval that no results file claims.
    pooled: bool = False  # Whether its reruns count with it.
    # For a run that was read before: from this source, one for each of its tasks.
    by_task: Callable[["Source"], list["Source"]] | None = None
    # From its subject and checksum.
    find_prompt: Callable[[str, int], Asking | None] = lambda subject, checksum: None

    @property
    def parts(self) -> tuple["Source", ...]:
        return self.calls or (self,)


class Format(NamedTuple):
    kinds: tuple[FileKind, ...]
    sources: Callable[[Listing], list[Source]]
    last_resort: bool = False  # Asked only where the other formats find no run.


def not_offered(option: str, asked: str, offered: Sequence[str | None]) -> InputError:
    choices = ", ".join(dict.fromkeys(name or "none recorded" for name in offered))
    return InputError(
        f"This run has no {option} '{asked}'.\nChoose with --{option} from: {choices}."
    )
