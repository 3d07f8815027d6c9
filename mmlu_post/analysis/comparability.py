"""Put runs' settings side by side, and stop where a difference would mislead."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mmlu_post.analysis.scope import task_version
from mmlu_post.errors import InputError
from mmlu_post.model.findings import Finding, note
from mmlu_post.model.ids import digest
from mmlu_post.model.run import RunInfo, Settings
from mmlu_post.model.vocabulary import BINDING_SETTINGS
from mmlu_post.phrases import yes_or_no

# "differs" is a mere remark; a "mismatch" stops the comparison unless it is "allowed".
Status = Literal["same", "unknown", "differs", "mismatch", "allowed"]


class SettingRow(Struct, frozen=True):
    setting: str
    values: tuple[str | None, ...]  # One for each run.
    status: Status


class Incomparable(Exception):
    """Runs differ in settings that were not allowed to. The pipeline puts this into words."""

    def __init__(
        self,
        rows: Sequence[SettingRow],
        names: Sequence[str],
        to_allow: Sequence[str],
        n_shared: int,
    ) -> None:
        self.rows, self.names, self.to_allow, self.n_shared = rows, names, to_allow, n_shared


def _generation(settings: Settings) -> str | None:
    if settings.generation is None:
        return None
    # 0 and 0.0 are one temperature.
    pairs = (
        f"{key}={f'{value:g}' if type(value) is float else json.dumps(value)}"
        for key, value in sorted(settings.generation.items())
    )
    return ", ".join(pairs) or "none"


def _system_instruction(settings: Settings) -> str | None:
    sha = settings.system_instruction_sha
    return f"yes ({sha[:8]})" if sha else yes_or_no(settings.system_instruction)


_READERS: dict[str, Callable[[Settings], object]] = {
    "variant": lambda s: s.task,
    "shots": lambda s: s.num_fewshot,
    "split": lambda s: s.split,
    "filter": lambda s: s.filter,
    "metric": lambda s: s.metric,
    "generation": _generation,
    "system_instruction": _system_instruction,
    "chat_template": lambda s: yes_or_no(s.chat_template),
    "own_chat_template": lambda s: s.chat_template_sha[:8] if s.chat_template_sha else None,
    "harness_version": lambda s: s.harness_version,
    "task_version": task_version,
    "dtype": lambda s: s.dtype,
    "quantization": lambda s: s.quantization or (s.backend and "none set"),
}
# Another variant brings these with it, so allowing the variant allows them.
_PART_OF_VARIANT = ("filter", "metric", "generation", "prompts")
# These change every prompt, and leave only the templates to be compared.
_CHANGE_PROMPTS = ("shots", "system_instruction", "chat_template")


def allowed_settings(names: Collection[str]) -> set[str]:
    given = {
        name.lower().replace("-", "_") for name in ([names] if isinstance(names, str) else names)
    }
    if unknown := given - {*BINDING_SETTINGS, "all"}:
        raise InputError(
            f"'{min(unknown)}' is not a setting that can be allowed to differ.\n"
            f"Choose from: {', '.join(BINDING_SETTINGS)}, all."
        )
    return set(BINDING_SETTINGS) if "all" in given else given


def check_comparable(
    runs: Sequence[RunInfo],
    names: Sequence[str],
    prompts: Sequence[NDArray[np.uint64]],
    allowed: Collection[str],
) -> tuple[list[SettingRow], list[Finding]]:
    """The table of settings and its notes. `prompts` are each run's on the shared questions."""
    table = {
        setting: tuple(None if (v := read(run.settings)) is None else str(v) for run in runs)
        for setting, read in _READERS.items()
    }
    table["prompts"] = _prompts(runs, prompts, {s for s in _CHANGE_PROMPTS if _differ(table[s])})
    if not any(run.settings.chat_template for run in runs):
        del table["own_chat_template"]
    implied = _PART_OF_VARIANT if _differ(table["variant"]) else ()
    permitted = allowed_settings(allowed)
    if "variant" in permitted:
        permitted.update(implied)
    order = sorted(table, key=lambda setting: setting not in BINDING_SETTINGS)
    rows = [SettingRow(s, table[s], _status(s, table[s], permitted)) for s in order]
    if blocking := [row.setting for row in rows if row.status == "mismatch"]:
        raise Incomparable(rows, names, [s for s in blocking if s not in implied], len(prompts[0]))
    return rows, list(_notes(rows))


def _differ(values: Sequence[str | None]) -> bool:
    return len(set(values) - {None}) > 1


def _status(setting: str, values: Sequence[str | None], permitted: Collection[str]) -> Status:
    if not _differ(values):
        return "unknown" if None in values else "same"
    if setting not in BINDING_SETTINGS:
        return "differs"
    return "allowed" if setting in permitted else "mismatch"


def _prompts(
    runs: Sequence[RunInfo], hashes: Sequence[NDArray[np.uint64]], changed: set[str]
) -> tuple[str | None, ...]:
    if not changed and not any(run.settings.chat_template for run in runs):
        recorded = np.logical_and.reduce([own > 0 for own in hashes if own.any()])
        return tuple(
            f"hashes {hashlib.sha256(np.sort(own[recorded]).tobytes()).hexdigest()[:8]}"
            if own.any()
            else None
            for own in hashes
        )
    known = [set(run.templates) for run in runs if run.templates]
    subjects = sorted(set.intersection(*known)) if known else []
    same_examples = not changed & {"shots", "chat_template"}

    def template(run: RunInfo) -> str:
        layout = f", {run.fewshot_layout}" if same_examples and run.fewshot_layout else ""
        return f"templates {digest([run.templates[s] for s in subjects])[:8]}{layout}"

    return tuple(template(run) if run.templates and subjects else None for run in runs)


def _notes(rows: Sequence[SettingRow]) -> Iterator[Finding]:
    def described(status: Status) -> str:
        return "; ".join(
            f"{row.setting} ({' and '.join(v for v in dict.fromkeys(row.values) if v)})"
            if row.setting not in ("generation", "prompts", "own_chat_template")
            else row.setting
            for row in rows
            if row.status == status
        )

    if allowed := described("allowed"):
        message = (
            f"The runs differ in {allowed}, by --allow-mismatch. The result includes that effect."
        )
        yield note("allowed_mismatch", message)
    if remarks := described("differs"):
        yield note("settings_differ", f"The runs also differ in {remarks}.")
