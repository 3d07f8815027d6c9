"""HELM's `mmlu` and `interactive_qa_mmlu` scenarios, from suite folders or bare state files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from mmlu_post.catalogue.subjects import SIZES, subject_id
from mmlu_post.io.location import Location
from mmlu_post.readers.helm.reader import BENCHMARKS, HelmRun, StateFile
from mmlu_post.readers.helm.structs import Adapter, beside, read_adapter, read_beside
from mmlu_post.readers.scan import FileKind, Listing
from mmlu_post.readers.source import Format, Source

_SCORE_FILES = ("stats.json", "per_instance_stats.json")
_STATE_FILE = FileKind(
    json_holding=rb'"request_states"\s*:', damaged_if_named=r"scenario_state\.json.*"
)
# Some file systems have another character in place of the colon.
_RUN_NAME = re.compile(r"(?P<scenario>\w+?)(?:\W|_|%3A)(?:[^,]+,)*?subject=(?P<subject>[a-z_]+)")
_INSTRUCTIONS = re.compile(r"\(with answers\) about (?P<subject>[A-Za-z ]+)\.")


class _Scenario(NamedTuple):
    name: str
    subject: str | None


class _RunKey(NamedTuple):
    """Equal for the state files of one run."""

    suite_folder: Location
    scenario: str
    adapter: str  # Less what names the subject.


def _sources(listing: Listing) -> list[Source]:
    """One source for each model and way of asking, from one file a subject."""
    runs: dict[_RunKey, list[StateFile]] = defaultdict(list)
    for path in listing.files[_STATE_FILE]:
        if "model=" in path.parent.name and "mmlu" not in path.parent.name:
            continue  # Another scenario, which need not even be readable.
        adapter = read_adapter(path)
        scenario = _scenario(path, adapter)
        if scenario.name in BENCHMARKS and scenario.subject in SIZES:
            folder = path.parent.parent if path.name.startswith("scenario_state") else path.parent
            key = _RunKey(folder, scenario.name, _without_subject(adapter, scenario.subject))
            runs[key].append(StateFile(path, scenario.subject, adapter))
    return [_source(key, files) for key, files in runs.items()]


def _source(key: _RunKey, files: Sequence[StateFile]) -> Source:
    run = HelmRun(key.scenario, tuple(files))
    settings = run.settings()
    paths = [file.path for file in files]
    for file in files:
        for name in _SCORE_FILES:
            if score_file := beside(file.path, name):
                paths.append(score_file)
    return Source(
        key.suite_folder,
        settings,
        tasks=tuple(settings.task_versions),
        has_samples=True,
        read=run.read,
        files=tuple(paths),
    )


def _scenario(path: Location, adapter: Adapter) -> _Scenario:
    """From the run's name, or else from its instructions."""
    stem = path.plain_name.removesuffix(".json")
    spec = read_beside(path, "run_spec.json", dict[str, Any])
    run_name = str(spec.get("name")) if spec else f"{path.parent.name},{stem}"
    if named := _RUN_NAME.match(run_name):
        return _Scenario(named["scenario"], named["subject"])
    if spec:
        return _Scenario(run_name, subject=None)
    about = _INSTRUCTIONS.search(adapter.instructions)
    name = "interactive_qa_mmlu" if "interactive_qa" in run_name else "mmlu"
    return _Scenario(name, subject_id(about["subject"] if about else stem))


def _without_subject(adapter: Adapter, subject: str) -> str:
    return repr(adapter).lower().replace(subject.replace("_", " "), "").replace(subject, "")


FORMAT = Format((_STATE_FILE,), _sources)
