"""A run, whatever harness or file it came from. `None` always means "not recorded"."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal

import msgspec
from msgspec import Struct

METADATA_KEY = b"mmlu_post"  # Under which our parquet files hold their provenance, as JSON.
LM_OBJECT = "LM object"  # The backend of a run that got its model through lm-eval's Python API.
OTHER_GENERATION_SETTINGS = "other_settings_digest"  # Stands for those that may not be shown.
_ANSWER = attrgetter("question_id", "key", "pick", "correct")

# Users keep run ids, so these lists never change, whatever fields the structs gain.
_SETTINGS_IN_ID = (
    *("model", "backend", "revision", "commit", "dtype", "quantization", "adapter", "model_args"),
    *("omitted_model_args", "shortened_model_args", "harness", "harness_version", "task"),
    *("group_version", "task_versions", "num_fewshot", "split", "filter", "metric", "scored_by"),
    *("chat_template", "chat_template_sha", "fewshot_as_multiturn", "system_instruction"),
    *("system_instruction_sha", "generation", "generation_overrides", "limit", "seeds"),
    *("batch_size", "date"),
)
_REPORTED_IN_ID = ("task", "subject", "accuracy", "n", "size")


class Finding(Struct, frozen=True):
    """Something the reader of a report should know, with its evidence and what to do."""

    code: str
    severity: Literal["note", "warning"]
    message: str
    run: str | None = None  # Whose finding it is, in a report on several runs.


def note(code: str, message: str) -> Finding:
    return Finding(code, "note", message)


def warning(code: str, message: str) -> Finding:
    return Finding(code, "warning", message)


class Sample(Struct, frozen=True, gc=False, array_like=True):
    """One answer to one question. Options are indices from 0."""

    subject: str
    doc_id: int | None
    question_id: str
    task: str | None
    question: str
    choices: tuple[str, ...]
    key: int
    pick: int | None  # The option that the harness scored.
    correct: bool
    prompt_hash: str | None
    loglikelihoods: tuple[float, ...] | None = None
    reply: str | None = None
    reextracted_pick: int | None = None  # Our own reading of the reply.


class Settings(Struct, frozen=True, kw_only=True):
    """How a run was made. Filled by allow-list: it holds no secret and no local path."""

    model: str | None = None
    backend: str | None = None
    revision: str | None = None
    commit: str | None = None
    dtype: str | None = None
    quantization: str | None = None
    adapter: str | None = None
    model_args: dict[str, str] = {}
    omitted_model_args: tuple[str, ...] = ()
    shortened_model_args: tuple[str, ...] = ()  # Local paths, of which only the tail is kept.
    harness: str = "lm-eval"
    harness_version: str | None = None
    task: str | None = None
    group_version: str | None = None
    task_versions: dict[str, str | None] = {}
    num_fewshot: int | Literal["mixed"] | None = None
    split: str | None = None
    filter: str | None = None
    metric: str | None = None
    scored_by: Literal["harness", "mmlu-post"] = "harness"
    chat_template: bool | None = None
    chat_template_sha: str | None = None
    fewshot_as_multiturn: bool | None = None
    system_instruction: bool | None = None
    system_instruction_sha: str | None = None
    generation: dict[str, Any] | None = None
    generation_overrides: dict[str, Any] = {}
    limit: float | None = None
    seeds: dict[str, int | None] = {}
    batch_size: str | None = None
    date: str | None = None


class Benchmark(Struct, frozen=True):
    """The set of questions that a run set out to answer."""

    title: str
    size: int | None
    n_subjects: int | None
    dataset: str | None = None  # Its Hub name, if a score on it may be listed in a model card.
    why_no_redux: str | None = None  # None where MMLU-Redux's labels apply.
    caveat: str | None = None  # Said with every score that could be taken for MMLU's.
    options: int = 4


class TaskReport(Struct, frozen=True):
    """What the harness itself says of one task, to hold the samples against."""

    task: str
    subject: str | None
    accuracy: float | None
    n: int | None
    size: int | None = None  # Before any limit.


class OtherScore(Struct, frozen=True):
    """The same answers under a metric or filter that was not chosen."""

    metric: str
    filter: str | None
    n_correct: int
    n: int


class RunInfo(Struct, frozen=True, kw_only=True):
    """All of a run but its samples. Audits store it, so new fields need defaults."""

    run_id: str = ""
    name: str = ""
    settings: Settings
    benchmark: Benchmark
    reported: tuple[TaskReport, ...] = ()
    reported_overall: float | None = None
    other_scores: tuple[OtherScore, ...] = ()
    templates: dict[str, str] = {}  # A digest of each task's prompt template.
    fewshot_layout: str | None = None  # How the examples were chosen and laid out.
    picks_known: bool = True  # False if the logs do not tell which option a miss picked.
    findings: tuple[Finding, ...] = ()  # What only the reader of the files could see.


@dataclass(frozen=True, repr=False)
class Run:
    """One model's answers on one MMLU variant, under one metric and one filter."""

    info: RunInfo
    samples: tuple[Sample, ...]  # Empty if the harness ran without --log_samples.
    # Never written, but for the one folder that tells two checkpoints of one name apart.
    model_folders: tuple[str, ...] = field(default=(), compare=False)

    @property
    def run_id(self) -> str:
        return self.info.run_id

    @property
    def name(self) -> str:
        return self.info.name

    def renamed(self, name: str | None) -> "Run":
        return replace(self, info=msgspec.structs.replace(self.info, name=name or self.name))

    def __repr__(self) -> str:
        return f"<Run {self.run_id}: {self.name}, {len(self.samples):,} samples>"

    def __reduce__(self) -> tuple[object, ...]:
        # Runs travel between processes, and pickle takes three times as long over the samples.
        return _unpack_run, (self.info, msgspec.msgpack.encode(self.samples), self.model_folders)


def _unpack_run(info: RunInfo, samples: bytes, model_folders: tuple[str, ...]) -> Run:
    return Run(info, msgspec.msgpack.decode(samples, type=tuple[Sample, ...]), model_folders)


def build_run(info: RunInfo, samples: Iterable[Sample], model_folders: tuple[str, ...] = ()) -> Run:
    """Name a run and order its samples, so that nothing depends on its files' names or order."""
    ordered = tuple(sorted(samples, key=lambda s: (s.subject, s.doc_id or 0, s.question_id)))
    run_id = _run_id(info, model_folders, answers_digest(ordered))
    name = default_name(info.settings)
    return Run(msgspec.structs.replace(info, run_id=run_id, name=name), ordered, model_folders)


def _run_id(info: RunInfo, model_folders: tuple[str, ...], answers: str) -> str:
    settings = {name: getattr(info.settings, name) for name in _SETTINGS_IN_ID}
    reported = [{name: getattr(r, name) for name in _REPORTED_IN_ID} for r in info.reported]
    content = msgspec.json.encode((settings, reported, model_folders, answers), order="sorted")
    return hashlib.sha256(content).hexdigest()[:16]


def answers_digest(samples: Iterable[Sample]) -> str:
    """Tells whether two sets of samples hold the same answers. Stored audits hold it too."""
    answers = msgspec.json.Encoder().encode_lines(map(_ANSWER, samples)).split()
    return hashlib.sha256(b"\n".join(sorted(answers))).hexdigest()


def digest(value: object) -> str:
    """Stands for settings that must be compared but not shown. Audits and cards hold these."""
    # A function that a task uses is logged with its address in memory.
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", json.dumps(value, sort_keys=True, default=str))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def default_name(settings: Settings) -> str:
    model = settings.model or settings.backend or "unnamed model"
    return f"{model} + {settings.adapter}" if settings.adapter else model
