"""HELM's `mmlu` and `interactive_qa_mmlu` scenarios, from suite folders or bare state files."""

import re
from collections import defaultdict
from typing import Any

from mmlu_post.catalogue.subjects import SIZES, subject_id
from mmlu_post.io.location import Location
from mmlu_post.readers.helm.reader import BENCHMARKS, HelmRun, StateFile
from mmlu_post.readers.helm.structs import Adapter, beside, read_adapter, read_beside
from mmlu_post.readers.scan import FileKind, Found
from mmlu_post.readers.source import Format, Source

_SCORE_FILES = ("stats.json", "per_instance_stats.json")
_STATE_FILE = FileKind(
    json_holding=rb'"request_states"\s*:', damaged_if_named=r"scenario_state\.json.*"
)


def _sources(found: Found) -> list[Source]:
    """One source for each model and way of asking, from one file a subject."""
    groups: dict[tuple[Location, str, str], list[StateFile]] = defaultdict(list)
    for path in found.files[_STATE_FILE]:
        if "model=" in path.parent.name and "mmlu" not in path.parent.name:
            continue  # Another scenario, which need not even be readable.
        adapter = read_adapter(path)
        scenario, subject = _scenario(path, adapter)
        if scenario in BENCHMARKS and subject in SIZES:
            suite = path.parent.parent if path.name.startswith("scenario_state") else path.parent
            shared = _without_subject(adapter, subject)
            groups[suite, scenario, shared].append(StateFile(path, subject, adapter))
    sources = []
    for (suite, scenario, _), files in groups.items():
        run = HelmRun(scenario, tuple(files))
        settings = run.settings()
        tasks, states = tuple(settings.task_versions), tuple(file.path for file in files)
        scores = filter(None, (beside(state, name) for state in states for name in _SCORE_FILES))
        sources.append(Source(suite, settings, tasks, True, run.read, files=(*states, *scores)))
    return sources


def _scenario(path: Location, adapter: Adapter) -> tuple[str, str | None]:
    spec = read_beside(path, "run_spec.json", dict[str, Any])
    name = (
        str(spec.get("name"))
        if spec
        else f"{path.parent.name},{path.plain_name.removesuffix('.json')}"
    )
    # Some file systems have another character in place of the colon.
    if named := re.match(r"(\w+?)(?:\W|_|%3A)(?:[^,]+,)*?subject=([a-z_]+)", name):
        return named[1], named[2]
    if spec:
        return name, None
    about = re.search(r"\(with answers\) about ([A-Za-z ]+)\.", adapter.instructions)
    scenario = "interactive_qa_mmlu" if "interactive_qa" in name else "mmlu"
    return scenario, subject_id(about[1] if about else path.plain_name.removesuffix(".json"))


def _without_subject(adapter: Adapter, subject: str) -> str:
    return repr(adapter).lower().replace(subject.replace("_", " "), "").replace(subject, "")


FORMAT = Format((_STATE_FILE,), _sources)
