"""Short phrases that tell runs apart, for menus and for naming runs of one model."""

from collections.abc import Sequence

from mmlu_post.core.run import RunInfo, Settings, default_name
from mmlu_post.phrases import listed

Facts = dict[str, str | None]

_ARGUMENTS_WITH_A_FACT = ("model", "revision", "dtype", "quantization")
_YES_OR_NO = {True: "chat", False: "no-chat", None: None}


def distinguishing_facts(runs: Sequence[Settings]) -> list[Facts]:
    """The same keys for every run, the most telling first."""
    arguments = sorted({name for settings in runs for name in settings.model_args})
    generation = sorted({name for settings in runs for name in settings.generation or {}})
    return [_facts(settings, arguments, generation) for settings in runs]


def _facts(settings: Settings, arguments: Sequence[str], generation: Sequence[str]) -> Facts:
    n_tasks = len(settings.task_versions)
    facts = {
        "model": default_name(settings),
        "revision": _pair("revision", settings.revision),
        "quantization": settings.quantization,
        "dtype": _pair("dtype", settings.dtype),
        "variant": settings.task,
        "shots": None if settings.num_fewshot is None else f"{settings.num_fewshot}-shot",
        "chat_template": _YES_OR_NO[settings.chat_template],
        "system_instruction": _pair("system", settings.system_instruction_sha),
        "limit": _pair("limit", settings.limit and f"{settings.limit:g}"),
        "tasks": listed(settings.task_versions, 1) if 0 < n_tasks < 10 else None,
    }
    others = _other_arguments(settings)
    for name in arguments:
        if name not in _ARGUMENTS_WITH_A_FACT:
            facts[name] = _pair(name, others.get(name))
    for name in generation:
        facts[name] = _pair(name, (settings.generation or {}).get(name, others.get(name)))
    seeds = ",".join(str(seed) for seed in dict.fromkeys(settings.seeds.values()))
    return facts | {
        "seeds": _pair("seed", seeds or None),
        "commit": _pair("commit", settings.commit and settings.commit[:8]),
        "batch_size": _pair("batch_size", settings.batch_size),
        "harness_backend": _pair("backend", settings.backend),
        "harness_version": _pair(settings.harness, settings.harness_version),
    }


def _other_arguments(settings: Settings) -> dict[str, str]:
    """The model's arguments, less those that another fact would repeat."""
    repeated = {settings.model, settings.adapter, settings.revision, settings.dtype}
    return {
        name: value
        for name, value in settings.model_args.items()
        if value not in repeated and name not in str(settings.quantization)
    }


def _pair(name: str, value: object) -> str | None:
    return None if value is None else f"{name}={value}"


def task_title(name: str, info: RunInfo) -> str:
    """As people write it."""
    title = info.benchmark.title
    return title if title.lower().replace("-", "_") == name else name
