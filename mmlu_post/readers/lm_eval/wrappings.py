"""lm-eval's results as other programs save them, put back into lm-eval's own layout."""

import re
from typing import Any

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.catalogue.variants import stock_group
from mmlu_post.io.location import Location

Fields = dict[str, Any]

BARE_START = rb'\A\s*\{\s*"[^"]+"\s*:\s*\{[^{}]{0,400}"[\w@]+,[\w-]+"\s*:'
_OTHER_NAMES = {"params": "config", "tasks": "configs", "n_samples": "n-samples"}
_LEADERBOARD_KEY = re.compile(r"(?:harness|leaderboard)\|(?P<task>.+)\|(?P<shots>\d{1,3})")
_MLX_NAME = re.compile(r"eval_(?P<model>.+?)_(?P<version>\d+\.\d+\.\d+[a-z0-9.]*)_.+")
_CATEGORY = re.compile(
    r"(?P<group>.+?)(?:_|::)(?:stem|humanities|social[_ ]sciences|other)(?:_generative)?"
)


def unwrapped(fields: Fields, path: Location) -> Fields:
    only_tables = all(isinstance(value, dict) for value in fields.values())
    if fields and only_tables and "results" not in fields:
        return _bare(fields, path)
    if not isinstance(fields.get("results"), dict):
        return fields
    if any(map(_LEADERBOARD_KEY.fullmatch, fields["results"])):
        return _leaderboard(fields)
    if "params" in fields and "config" not in fields:
        return _by_request(fields)
    return fields


def _bare(results: Fields, path: Location) -> Fields:
    """Only the inner dictionary, in which nothing but their names marks the groups."""
    beginnings = {name[: gap.start()] for name in results for gap in re.finditer("_", name)}
    groups = {
        name: scores
        for name, scores in results.items()
        if name in beginnings or stock_group(name) or _is_category_of_mmlu(name)
    }
    mlx = _MLX_NAME.fullmatch(path.plain_name)
    return {
        "results": results,
        "groups": groups,
        "configs": {},
        "model_name": mlx["model"] if mlx else _model_in_path(path),
        "lm_eval_version": mlx["version"] if mlx else None,
    }


def _model_in_path(path: Location) -> str | None:
    stem = path.plain_name.removesuffix(".json")
    name = path.parent.folder_name if stem.startswith("result") else stem
    return name or None


def _is_category_of_mmlu(name: str) -> bool:
    category = _CATEGORY.fullmatch(name)
    group = stock_group(category["group"]) if category else None
    return group is not None and group.benchmark.n_subjects == len(SIZES)


def _leaderboard(fields: Fields) -> Fields:
    """The first Open LLM Leaderboard, whose keys end in the number of shots."""
    general = fields.get("config_general") or fields.get("config")
    if not isinstance(general, dict):
        general = {}
    results = {}
    shots = {}
    versions = {}
    for key, scores in fields["results"].items():
        if match := _LEADERBOARD_KEY.fullmatch(key):
            task = match["task"]
            results[task] = scores
            shots[task] = int(match["shots"])
            if isinstance(fields.get("versions"), dict):
                versions[task] = fields["versions"].get(key)
    return {
        "results": results,
        "versions": versions,
        "n-shot": shots,
        "configs": {},
        "model_name": general.get("model_name"),
        "config": {
            "limit": general.get("max_samples"),
            "model_sha": general.get("model_sha"),
            "model_dtype": general.get("model_dtype"),
        },
    }


def _by_request(fields: Fields) -> Fields:
    """Other names for the sections, with a group's tasks nested under it."""
    renamed = {_OTHER_NAMES.get(name, name): value for name, value in fields.items()}
    nested = {name: list(entry) for name, entry in fields["results"].items() if _is_nested(entry)}
    for section in ("results", "configs", "n-samples", "versions", "task_hashes"):
        if isinstance(renamed.get(section), dict):
            _lift_members(renamed[section], nested)
    subtasks = {}
    for group, members in nested.items():
        subtasks[group] = [name for name in members if name != group]
    return renamed | {"group_subtasks": subtasks}


def _is_nested(entry: object) -> bool:
    return isinstance(entry, dict) and any(isinstance(inner, dict) for inner in entry.values())


def _lift_members(section: Fields, groups: dict[str, list[str]]) -> None:
    """Put the entries of each group's members in place of the group's."""
    for group, members in groups.items():
        inner = section.pop(group, None)
        if isinstance(inner, dict):
            section.update({name: inner[name] for name in members if name in inner})
