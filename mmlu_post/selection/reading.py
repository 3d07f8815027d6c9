"""Read the runs of a grid, on several cores. Only a fault in the focus stops the other tasks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import Run, RunInfo
from mmlu_post.errors import InputError
from mmlu_post.io.download import Progress
from mmlu_post.io.workers import in_workers
from mmlu_post.privacy import public_path, redact
from mmlu_post.readers.source import Wanted, not_offered
from mmlu_post.selection.chosen import Chosen

T = TypeVar("T")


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
    grid: Grid[Chosen], digest: Callable[[Cell, Run], T], *, or_stop: bool = True
) -> Iterator[Callable[[Progress], Grid[T]]]:
    """Starts the work, and gives a function that waits for it.

    Each model must keep a task `or_stop` it all.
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
        return grid.with_models(
            [
                _filled(model, {task: read[place, task] for task in model.runs}, or_stop)
                for place, model in enumerate(grid.models)
            ]
        )

    n_bytes = sum(cell.size for cell in for_workers)
    with in_workers(partial(_read, digest), for_workers, n_bytes) as from_workers:
        yield collect


def _read(digest: Callable[[Cell, Run], T], cell: Cell) -> T | InputError:
    try:
        return digest(cell, cell.chosen.read())
    except InputError as error:
        if cell.is_focus:
            raise
        return error


def _filled(model: Model[Chosen], results: Mapping[str, T | InputError], or_stop: bool) -> Model[T]:
    errors = {task: error for task, error in results.items() if isinstance(error, InputError)}
    runs = {task: run for task, run in results.items() if not isinstance(run, InputError)}
    if or_stop and errors and runs.keys() <= model.aside:
        raise next(iter(errors.values()))
    warnings = (_unreadable(task, model.runs[task], error) for task, error in errors.items())
    return model.with_runs(runs, *warnings)


def _unreadable(task: str, chosen: Chosen, error: InputError) -> Finding:
    text, source = " ".join(str(error).splitlines()), chosen.source
    for file in (*source.files, source.path):  # Reports hold no local path.
        text = text.replace(redact(str(file)), public_path(file.name))
    finding = warning("task_unreadable", f"Left out {task}, which cannot be read. {text}")
    return replace(finding, task=task)


def check_offered(runs: Sequence[RunInfo], wanted: Wanted) -> None:
    """A filter or metric is for the tasks that have it. Some task must."""
    offered = [scoring for run in runs for scoring in (run.settings, *run.other_scores)]
    for option in ("filter", "metric"):
        names = [getattr(scoring, option) or "none" for scoring in offered]
        asked = getattr(wanted, option)
        if asked and asked not in names and all(r.settings.scored_by == "harness" for r in runs):
            raise not_offered(option, asked, names)
