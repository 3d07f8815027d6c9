"""Which filter and metric each run of a grid is read by."""

from mmlu_post.core.grid import Grid
from mmlu_post.core.scoring import Scoring
from mmlu_post.readers.source import Source, Wanted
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


def _first_stored(grid: Grid[Chosen]) -> dict[str, Source]:
    """For each task, its first run that was read before."""
    stored: dict[str, Source] = {}
    for model in grid.models:
        for task, run in model.runs.items():
            if was_read_before(run.source):
                stored.setdefault(task, run.source)
    return stored


def _following(stored: Source, wanted: Wanted) -> Wanted:
    """A run that was read before keeps its score, and the logs can follow it."""
    scoring = Scoring(str(stored.settings.metric), stored.settings.filter)
    return wanted._replace(default=scoring, follows_group=stored.follows_group)
