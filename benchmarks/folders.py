"""Folders of many small results files, on which finding and choosing runs is all the work."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

_TASKS = ("mmlu_virology", "gsm8k")
_SIZE = 166


class Layout(NamedTuple):
    """`{}` stands for a number that each pair of calls has to itself."""

    folder: str
    model_args: str


LAYOUTS = {
    "many models": Layout("org__model-{}", "pretrained=org/model-{}"),
    "one model's reruns": Layout("org__model", "pretrained=org/model"),
    "one model's sweep": Layout("org__model", "pretrained=org/model,steps={}"),
    "one model in many folders": Layout("job-{}/org__model", "pretrained=org/model"),
}


def many_calls(layout: Layout, count: int, folder: Path) -> str:
    """Writes `count` calls of one task each. Gives a --run that chooses the first."""
    stamps = []
    for number in range(count):
        pair, turn = divmod(number, len(_TASKS))
        time = datetime(2026, 1, 1) + timedelta(minutes=7 * number)
        stamps.append(f"{time:%Y-%m-%dT%H-%M-%S}.000001")
        results = _results(_TASKS[turn], layout.model_args.format(pair))
        home = folder / layout.folder.format(pair)
        home.mkdir(parents=True, exist_ok=True)
        (home / f"results_{stamps[-1]}.json").write_text(json.dumps(results))
    return stamps[0]


def _results(task: str, model_args: str) -> dict[str, object]:
    return {
        "results": {task: {"acc,none": 0.5, "acc_stderr,none": (0.25 / (_SIZE - 1)) ** 0.5}},
        "configs": {task: {"test_split": "test", "metric_list": [{"metric": "acc"}]}},
        "versions": {task: 1.0},
        "n-shot": {task: 0},
        "n-samples": {task: {"original": _SIZE, "effective": _SIZE}},
        "config": {"model": "hf", "model_args": model_args},
    }
