"""Which filter and metric each run of a grid is read by."""

from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Settings
from mmlu_post.readers.source import Wanted
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.sources import was_read_before


def with_scorings(grid: Grid[Chosen]) -> Grid[Chosen]:
    stored = _first_stored(grid)
    models = []
    for model in grid.models:
        runs = {}
        for task, run in model.runs.items():
            # With several tasks, --filter and --metric are for those that have them.
            wanted = run.wanted._replace(lenient=len(model.runs) > 1)
            if task in stored:
                wanted = _following(stored[task], wanted)
            runs[task] = run._replace(wanted=wanted)
        models.append(model.with_runs(runs))
    return grid.with_models(models)


def _first_stored(grid: Grid[Chosen]) -> dict[str, Settings]:
    """For each task, the settings of its first run that was read before."""
    stored: dict[str, Settings] = {}
    for model in grid.models:
        for task, run in model.runs.items():
            if was_read_before(run.source):
                stored.setdefault(task, run.source.settings)
    return stored


def _following(stored: Settings, wanted: Wanted) -> Wanted:
    """A run that was read before has one filter and one metric, and the logs can follow it."""
    if not wanted.published or wanted.filter or wanted.metric:
        return wanted
    return wanted._replace(filter=stored.filter, metric=stored.metric, lenient=True)
