"""Put runs' settings side by side, and stop where a difference would mislead."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mmlu_post.analysis.health.scope import task_version
from mmlu_post.core.findings import Finding, joint_warning, note
from mmlu_post.core.run import RunInfo, Settings, same_weights, thinks
from mmlu_post.core.samples import Groups
from mmlu_post.core.vocabulary import BINDING_SETTINGS
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed, yes_or_no

# "differs" is a mere remark; a "mismatch" stops the comparison unless it is "allowed".
# What is "expected" is the very point of the comparison, such as the prompts of two languages.
Status = Literal["same", "unknown", "differs", "mismatch", "allowed", "expected"]


class SettingRow(Struct, frozen=True):
    setting: str
    values: tuple[str | None, ...]  # One for each run.
    status: Status


class Prompts(NamedTuple):
    """Of the shared questions."""

    checksums: NDArray[np.uint64]  # A row a run; 0 where not recorded.
    subjects: Groups


class AskedOf(NamedTuple):
    """By which to find a prompt in a run's logs again."""

    name: str
    run_id: str
    subject: str
    checksum: int
    frame: str | None  # Stands for all around the examples. None without examples, or if unknown.


class Incomparable(Exception):
    """Runs differ in settings that were not allowed to. The pipeline puts this into words."""

    def __init__(
        self,
        rows: Sequence[SettingRow],
        names: Sequence[str],
        to_allow: Sequence[str],
        n_shared: int,
        unlike: Sequence[AskedOf] = (),
    ) -> None:
        self.rows, self.names, self.to_allow, self.n_shared = rows, names, to_allow, n_shared
        self.unlike = unlike  # Two prompts for one question, if that is what differs.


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
    "backend": lambda s: s.backend,
    "batch_size": lambda s: s.batch_size,
}
# Those that name the model, that have a row above, or that change no answer.
_UNREMARKABLE_ARGS = {
    *("pretrained", "model", "model_name", "model_id", "path", "engine", "revision", "subfolder"),
    *("peft", "delta", "lora_local_path", "tokenizer", "dtype", "trust_remote_code"),
    "gpu_memory_utilization",
}
# Another variant brings these with it, so allowing the variant allows them.
_PART_OF_VARIANT = ("filter", "metric", "generation", "prompts")
# These change every prompt, and leave only the templates to be compared.
_CHANGE_PROMPTS = ("shots", "system_instruction", "chat_template")
_REFERENCE = "the reference"
_MIN_FOR_SEEDS = 10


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
    prompts: Prompts | None,
    allowed: Collection[str],
    n_shared: int,
    expected: Collection[str] = (),
) -> tuple[list[SettingRow], list[Finding]]:
    """The table of settings and its notes."""
    table = {
        setting: tuple(None if (v := read(run.settings)) is None else str(v) for run in runs)
        for setting, read in _READERS.items()
    }
    if (
        len({tuple(run.settings.task_versions) for run in runs}) == 1
        and runs[0].settings.task_versions
    ):
        table["variant"] = table["variant"][:1] * len(runs)  # The same tasks, in whatever group.
    for setting in ("gpus", "libraries"):
        if _differ(values := tuple(getattr(run.settings, setting) for run in runs)):
            table[setting] = values
    table |= _model_arguments([run.settings for run in runs])
    if len({run.settings.harness for run in runs}) > 1:
        table["harness"] = tuple(run.settings.harness for run in runs)
    if len({run.thinking for run in runs}) > 1:
        table["chat_template_args"] = tuple(map(_template_arguments, runs))
    table["prompts"] = _prompts(runs, prompts, {s for s in _CHANGE_PROMPTS if _differ(table[s])})
    if not any(run.settings.chat_template for run in runs):
        del table["own_chat_template"]
    implied = _PART_OF_VARIANT if _differ(table["variant"]) and "variant" not in expected else ()
    permitted = allowed_settings(allowed)
    if "variant" in permitted:
        permitted.update(implied)
    order = sorted(table, key=lambda setting: setting not in BINDING_SETTINGS)
    rows = [SettingRow(s, table[s], _status(s, table[s], permitted, expected)) for s in order]
    if blocking := [row.setting for row in rows if row.status == "mismatch"]:
        unlike = _first_unlike(runs, names, prompts) if prompts and blocking == ["prompts"] else []
        raise Incomparable(rows, names, [s for s in blocking if s not in implied], n_shared, unlike)
    one_model = runs[0].settings.model and all(
        same_weights(runs[0].settings, r.settings) for r in runs
    )
    notes = _notes(rows, names, one_model=bool(one_model))
    return rows, [*notes, *(_seeds_without_effect(runs, names, prompts) if prompts else ())]


def _first_unlike(runs: Sequence[RunInfo], names: Sequence[str], prompts: Prompts) -> list[AskedOf]:
    sums, subjects = prompts
    differing = np.argwhere((sums != sums[0]) & (sums > 0) & (sums[0] > 0))
    if not len(differing):
        return []
    other, row = differing[0].tolist()
    subject = subjects.names[subjects.index[row]]

    def asked_of(i: int) -> AskedOf:
        run, s = runs[i], runs[i].settings
        template = run.templates.get(subject) or run.templates.get("")
        around = f"{template} {s.chat_template_sha} {s.fewshot_as_multiturn}"
        frame = around if template and s.num_fewshot else None
        return AskedOf(names[i], run.run_id, subject, int(sums[i, row]), frame)

    return [asked_of(0), asked_of(other)]


def _seeds_without_effect(
    runs: Sequence[RunInfo], names: Sequence[str], prompts: Prompts
) -> Iterator[Finding]:
    """The layout names the seed only where the examples are drawn at random."""
    by_prompts: dict[bytes, dict[int | None, str]] = defaultdict(dict)
    for run, name, sums in zip(runs, names, prompts.checksums, strict=True):
        if "seed" in str(run.fewshot_layout) and sums.all() and len(sums) >= _MIN_FOR_SEEDS:
            by_prompts[sums.tobytes()][run.settings.seeds.get("fewshot")] = name
    for by_seed in by_prompts.values():
        if len(by_seed) > 1:
            yield joint_warning(
                "settings_not_applied",
                f"The few-shot seeds {listed(map(str, by_seed))} gave the very same prompts, in "
                f"{listed(by_seed.values())}, though the examples are drawn at random. So these "
                "runs do not show what the seed changes. Run them without --cache_requests.",
                by_seed.values(),
            )


def _model_arguments(runs: Sequence[Settings]) -> dict[str, tuple[str | None, ...]]:
    """Those that differ, such as add_bos_token, and that no other row tells of."""
    told = str([(s.quantization, s.generation) for s in runs])
    names = {name for s in runs for name in s.model_args if name not in told} - _UNREMARKABLE_ARGS
    values = {
        f"model_args.{name}": tuple(s.model_args.get(name, s.backend and "not set") for s in runs)
        for name in sorted(names)
    }
    return {name: shown for name, shown in values.items() if _differ(shown)}


def _template_arguments(run: RunInfo) -> str:
    switch = {True: "thinking on, ", False: "thinking off, ", None: ""}[thinks(run)]
    return f"{switch}digest {run.thinking[:6]}" if run.thinking else "not set"


def _differ(values: Sequence[str | None]) -> bool:
    # A printed table has the version 1 for 1.0.
    return len({value.removesuffix(".0") for value in values if value is not None}) > 1


def _status(
    setting: str,
    values: Sequence[str | None],
    permitted: Collection[str],
    expected: Collection[str],
) -> Status:
    if not _differ(values):
        return "unknown" if None in values else "same"
    if setting in expected:
        return "expected"
    if setting not in BINDING_SETTINGS:
        return "differs"
    return "allowed" if setting in permitted else "mismatch"


def _prompts(
    runs: Sequence[RunInfo], prompts: Prompts | None, changed: set[str]
) -> tuple[str | None, ...]:
    """How each run's prompts stand to those of the first run that records any."""
    if prompts and not changed and not any(run.settings.chat_template for run in runs):
        known = [sums for sums in prompts.checksums if sums.any()]
        recorded = np.logical_and.reduce([sums > 0 for sums in known])
        return _against_first(
            [
                prompts.subjects.count((sums != known[0]) & recorded) if sums.any() else None
                for sums in prompts.checksums
            ],
            lambda n: f"{n:,} of {counted(len(prompts.subjects.index), 'question')} differ",
        )
    templates = [run.templates for run in runs if run.templates]
    subjects = sorted(set.intersection(*map(set, templates))) if templates else []
    described = _against_first(
        [
            {s or "the task": int(run.templates[s] != templates[0][s]) for s in subjects}
            if run.templates and subjects
            else None
            for run in runs
        ],
        lambda n: f"{counted(n, 'template')} of {len(subjects)} differ",
    )
    if changed & {"shots", "chat_template"}:  # The examples then differ as a matter of course.
        return described
    return tuple(
        f"{text}, {run.fewshot_layout}" if text and run.fewshot_layout else text
        for text, run in zip(described, runs, strict=True)
    )


def _against_first(
    differences: Sequence[Mapping[str, int] | None], say: Callable[[int], str]
) -> tuple[str | None, ...]:
    """From how many differ in each subject, for each run."""
    counts = [None if by_subject is None else +Counter(by_subject) for by_subject in differences]
    same = _REFERENCE if any(counts) else "the same"

    def described(count: Counter[str]) -> str:
        subjects = listed(subject for subject, _ in count.most_common())
        return f"{say(count.total())}, in {subjects}" if count else same

    return tuple(None if count is None else described(count) for count in counts)


def who_has_what(values: Sequence[str | None], names: Sequence[str]) -> str:
    """The commonest value, then each odd one with its runs."""
    (usual, count), *others = Counter(values).most_common()
    odd = [
        f"{value or 'unknown'} in {listed(compress(names, [held == value for held in values]))}"
        for value in [*([usual] if count == 1 else []), *(value for value, _ in others)]
    ]
    if count == 1:
        return listed(odd, 4)
    return f"{usual or 'unknown'}, but {listed(odd, 4)}" if odd else usual or "unknown"


def _notes(
    rows: Sequence[SettingRow], names: Sequence[str], *, one_model: bool
) -> Iterator[Finding]:
    def values(row: SettingRow) -> str:
        if row.setting in ("generation", "own_chat_template"):
            return ""
        if len(names) > 2:
            return f" ({who_has_what(row.values, names)})"
        return f" ({' and '.join(v for v in row.values if v and v != _REFERENCE)})"

    def described(status: Status) -> str:
        return "; ".join(row.setting + values(row) for row in rows if row.status == status)

    if allowed := described("allowed"):
        message = (
            f"The runs differ in {allowed}, by --allow-mismatch. The result includes that effect."
        )
        yield note("allowed_mismatch", message)
    if remarks := described("differs"):
        message = f"The runs also differ in {remarks}."
        if one_model and not allowed and not described("expected"):
            message = f"These are runs of one model, which differ only in {remarks}."
        yield note("settings_differ", message)
