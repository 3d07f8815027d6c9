"""Sources with no files behind them, for the steps of selection."""

from dataclasses import replace
from pathlib import PurePath

from mmlu_post.core.run import Settings
from mmlu_post.io.location import Location
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import KNOWN, OTHER, Part, Reported, Source
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.shortlist import shortlist_of

ROOT = Location(PurePath("runs"))


def source(task="mmlu", model="org/a", *, day=1, folder="", score=None, shots=0, **fields):
    """Those of one model, folder and day are of one call. Any field of `Source` may be given, and
    any of `Settings`."""
    stated = {name: fields.pop(name) for name in Settings.__struct_fields__ if name in fields}
    settings = Settings(model=model, task=task, num_fewshot=shots, **stated)
    time = f"2026-01-{day:02}T10-00-00"
    home = ROOT.path / (folder or model.split("/")[-1])
    defaults = {
        "path": Location(home / f"results_{time}.json"),
        "tasks": (task,),
        "has_samples": True,
        "time": time,
        "rerun_key": repr((home, settings)),
        "reported": None if score is None else Reported(score, 1000),
        "standing": KNOWN if task.startswith("mmlu") else OTHER,
        "title": task,
        "model_key": repr((model, settings.revision)),
    }
    return Source(settings=settings, read=_never_read, **defaults | fields)


def subject(name, **fields):
    """A call that did one subject of MMLU, and joins the calls that did others."""
    call = source(tasks=(f"mmlu_{name}",), **fields)
    return replace(call, part=Part(call.settings.model.replace("/", "-"), call, _join))


def _join(calls):
    tasks = tuple(dict.fromkeys(task for call in calls for task in call.tasks))
    newest = calls[-1]
    return replace(newest, tasks=tasks, path=newest.path.parent) if len(tasks) > 1 else None


def _never_read(wanted):
    raise AssertionError("Selection reads no run.")


def place(*sources, **fields):
    return Place(ROOT, list(sources), **fields)


def columns_of(*sources, **filters):
    return shortlist_of([place(*sources)], Filters(**filters)).columns


def sources_of(columns):
    return [column.source for column in columns]


def held(places):
    return [place.sources for place in places]


def cells(grid):
    return [{task: run.source for task, run in model.runs.items()} for model in grid.models]


def messages(findings):
    return [finding.message for finding in findings]
