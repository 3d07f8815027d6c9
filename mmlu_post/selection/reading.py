"""Read the runs of a grid, on several cores. Only a fault in the focus costs a whole model."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import Run, RunInfo, default_name
from mmlu_post.errors import InputError
from mmlu_post.io.download import Progress
from mmlu_post.io.workers import in_workers
from mmlu_post.privacy import public_path, redact
from mmlu_post.readers.source import Wanted, not_offered
from mmlu_post.selection.chosen import Chosen

T = TypeVar("T")


class UnreadableModelsError(Exception):
    """Those that the caller can do without."""

    def __init__(self, errors: Mapping[int, InputError]) -> None:
        self.errors = errors  # By the model's place in the grid.


class Cell(NamedTuple):
    """A run that is to be read, and its place in the grid."""

    model: int
    task: str
    chosen: Chosen
    is_focus: bool
    counts: bool

    @property
    def size(self) -> int:
        """In bytes. Of a task that does not count, only the scores are read."""
        return sum(file.size() for file in self.chosen.files) if self.counts else 0


@contextmanager
def reading(
    grid: Grid[Chosen],
    digest: Callable[[Cell, Run], T],
    *,
    or_stop: bool = True,
    dispensable: Container[int] = (),
) -> Iterator[Callable[[Progress], Grid[T]]]:
    """Starts the work, and gives a function that waits for it.

    Each model must keep a task `or_stop` it all. If those that stop it are all `dispensable`, the
    error is an `UnreadableModelsError`.
    """
    cells = [
        Cell(place, task, chosen, task == grid.focus, task not in model.aside)
        for place, model in enumerate(grid.models)
        for task, chosen in model.runs.items()
    ]
    # The largest go first, so that no worker is left with one at the end.
    cells.sort(key=lambda cell: (0, 0) if cell.is_focus else (1, -cell.size))
    # One model's focus is most of the work. Read in this process, it gets all the workers for its
    # files, and its samples need not be copied back.
    read_here = [cell for cell in cells if cell.is_focus and len(grid.models) == 1]
    for_workers = cells[len(read_here) :]
    runs_here = [cell.chosen.read() for cell in read_here]

    def collect(progress: Progress) -> Grid[T]:
        read = {}
        progress(0, len(cells))
        results = chain(map(digest, read_here, runs_here), from_workers)
        for cell, result in zip(cells, results, strict=True):
            read[cell.model, cell.task] = result
            progress(len(read), len(cells))
        by_model = [
            {task: read[place, task] for task in model.runs}
            for place, model in enumerate(grid.models)
        ]
        if or_stop:
            _stop_at_unreadable(grid, by_model, dispensable)
        return grid.with_models(
            [_filled(model, results) for model, results in zip(grid.models, by_model, strict=True)]
        )

    n_bytes = sum(cell.size for cell in for_workers)
    with in_workers(partial(_read, digest, dispensable), for_workers, n_bytes) as from_workers:
        yield collect


def _read(
    digest: Callable[[Cell, Run], T], dispensable: Container[int], cell: Cell
) -> T | InputError:
    try:
        return digest(cell, cell.chosen.read())
    except InputError as error:
        if cell.is_focus and cell.model not in dispensable:
            raise
        return error


def _stop_at_unreadable(
    grid: Grid[Chosen], by_model: Sequence[Mapping[str, object]], dispensable: Container[int]
) -> None:
    """At a model that has lost the focus, or all its tasks."""
    fatal = {}
    for place, (model, results) in enumerate(zip(grid.models, by_model, strict=True)):
        errors = {task: error for task, error in results.items() if isinstance(error, InputError)}
        if errors and (grid.focus in errors or errors.keys() >= model.counted.keys()):
            fatal[place] = errors.get(str(grid.focus)) or next(iter(errors.values()))
            if place not in dispensable:
                raise fatal[place]
    if fatal:
        raise UnreadableModelsError(fatal)


def _filled(model: Model[Chosen], results: Mapping[str, T | InputError]) -> Model[T]:
    errors = {task: error for task, error in results.items() if isinstance(error, InputError)}
    runs = {task: run for task, run in results.items() if not isinstance(run, InputError)}
    warnings = (_unreadable(task, model.runs[task], error) for task, error in errors.items())
    return model.with_runs(runs, *warnings)


def _unreadable(task: str, chosen: Chosen, error: InputError) -> Finding:
    message = f"Left out {task}, which cannot be read. {_cause([chosen], error)}"
    return replace(warning("task_unreadable", message), task=task)


def unreadable_model(model: Model[Chosen], error: InputError) -> Finding:
    name = model.first.name or default_name(model.first.source.settings)
    cause = _cause(list(model.runs.values()), error)
    return warning("files_unreadable", f"Left out {name}, which cannot be read. {cause}")


def _cause(runs: Sequence[Chosen], error: InputError) -> str:
    text = " ".join(str(error).splitlines())
    for chosen in runs:
        for file in (*chosen.files, chosen.source.path):  # Reports hold no local path.
            text = text.replace(redact(str(file)), public_path(file.name))
    return text


def check_offered(runs: Sequence[RunInfo], wanted: Wanted) -> None:
    """A filter or metric is for the tasks that have it. Some task must."""
    offered = [scoring for run in runs for scoring in (run.settings, *run.other_scores)]
    for option in ("filter", "metric"):
        names = [getattr(scoring, option) or "none" for scoring in offered]
        asked = getattr(wanted, option)
        if asked and asked not in names and all(r.settings.scored_by == "harness" for r in runs):
            raise not_offered(option, asked, names)
