"""The parts of HELM's output files that we use."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from mmlu_post.errors import bad_file
from mmlu_post.io.jsonstream import open_json
from mmlu_post.io.location import Location

T = TypeVar("T")

JOINT = "multiple_choice_joint"


class Adapter(Struct):
    model: str
    method: str = JOINT
    instructions: str = ""
    global_prefix: str = ""
    global_suffix: str = ""
    input_prefix: str = ""
    output_prefix: str = ""
    model_deployment: str = ""
    max_train_instances: int | None = None
    max_eval_instances: int | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    stop_sequences: list[str] = []
    output_mapping_pattern: str | None = None


class _Text(Struct):
    text: str


class _Reference(Struct):
    output: _Text | str  # Plain strings until 2023.
    tags: list[str]


class _Instance(Struct):
    input: _Text | str
    references: list[_Reference]
    split: str
    id: str = ""
    perturbation: Any = None


class _Completion(Struct):
    text: str
    logprob: float | str | None = None


class _Result(Struct):
    completions: list[_Completion]


class _Request(Struct):
    prompt: str = ""


class State(Struct):
    instance: _Instance
    result: _Result | None = None  # None if the request was never answered.
    request: _Request = msgspec.field(default_factory=_Request)
    output_mapping: dict[str, str] | None = None
    train_trial_index: int = 0
    reference_index: int | None = None


class _StatName(Struct):
    name: str
    split: str | None = None
    perturbation: Any = None


class Stat(Struct):
    name: _StatName
    mean: float | None = None


class InstanceStats(Struct):
    instance_id: str
    stats: list[Stat]
    train_trial_index: int = 0
    perturbation: Any = None


def _convert(value: object, kind: type[T], path: Location, line: int = 0) -> T:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise bad_file(path, f"this is not as HELM writes it ({error})", line=line) from error


def read_adapter(path: Location) -> Adapter:
    with open_json(path) as stream:
        for name in stream.members():
            if name == "adapter_spec":
                return _convert(stream.value(), Adapter, path)
            stream.raw()
    raise bad_file(path, "it has no adapter_spec")


def read_beside(state: Location, name: str, kind: type[T]) -> T | None:
    """Another of HELM's files on the same subject. Bare state files have none."""
    if path := beside(state, name):
        with open_json(path) as stream:
            return _convert(stream.value(), kind, path)
    return None


def beside(state: Location, name: str) -> Location | None:
    if not state.name.startswith("scenario_state"):
        return None
    for ending in ("", ".gz", ".zst", ".xz", ".bz2"):
        path = state.at(state.path.with_name(name + ending))
        if path.kind() == "file":
            return path
    return None


def mean_on_test(stats: Sequence[Stat], name: str) -> float | None:
    for stat in stats:
        if stat.name.name == name and stat.name.split == "test" and not stat.name.perturbation:
            return stat.mean
    return None


def text_of(value: _Text | str) -> str:
    return value if isinstance(value, str) else value.text


def read_states(path: Location) -> Iterator[tuple[int, State]]:
    with open_json(path) as stream:
        for name in stream.members():
            if name != "request_states":
                stream.raw()
                continue
            for _ in stream.items():
                line = stream.line
                state = _convert(stream.value(), State, path, line)
                if not state.reference_index:  # Methods that score each option repeat the instance.
                    yield line, state
