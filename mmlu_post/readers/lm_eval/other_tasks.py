"""Tasks that are not among the variants: their subjects, and which of them make one run."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from mmlu_post.catalogue.families import NAMED_BY_PREFIX
from mmlu_post.catalogue.subjects import PRO_CATEGORIES, SIZES
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.run import Benchmark
from mmlu_post.readers.lm_eval.totals import apart_unless_totalled

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:_[a-z]{2}|_latn|_cyrl|_arab|_deva|_han[st])?")


def plain_name(text: object) -> str:
    return re.sub(r"[\W_]+", "_", str(text).lower()).strip("_")


class _SplitName(NamedTuple):
    subject: str | None  # None unless the name holds it.
    family: str


def other_task(name: str, config: Mapping[str, Any], groups: Collection[str] = ()) -> Task:
    """Its family is its name less its subject. Languages are not subjects, but runs.

    `groups` are the call's, as `plain_name` spells them.
    """
    split = _split(name, _subject(name, config, groups))
    task = _task(name, split.subject, split.family, config.get("doc_to_choice"))
    if groups and split.subject:
        without_groups = _split(name, _subject(name, config, ()))
        if without_groups.subject != split.subject:
            return task._replace(other_subject=without_groups.subject or "")
    return task


def _split(name: str, subject: str | None) -> _SplitName:
    plain = plain_name(name)
    if not subject or f"_{subject}_" not in f"_{plain}_":
        return _SplitName(None, name)
    if plain == name:  # As most are. A pattern for each would take long to compile.
        before, _, after = f"{name}_".rpartition(f"_{subject}_")
        family = f"{before}_{after}".removesuffix("_") if before else name
    else:
        pattern = r"[\W_]+".join(map(re.escape, subject.split("_")))
        family = re.sub(rf"(?i)^(.+)[_-]{pattern}\)?(?![^\W_])", r"\1", name)
    return _SplitName(subject if family != name else None, family)


def _task(name: str, subject: str | None, family: str, letters: object = None) -> Task:
    benchmark = Benchmark(
        family,
        size=None,
        n_subjects=None,
        why_no_redux=f"{family} has its own",
        options=len(letters) if isinstance(letters, list) else 0,
    )
    return Task(name, subject, family, benchmark, known=False)


def _subject(name: str, config: Mapping[str, Any], groups: Collection[str]) -> str | None:
    """What its config states, else what follows its group's name, else one that we know."""
    plain = plain_name(name)
    subset = plain_name(config.get("dataset_name") or "")
    alias = plain_name(config.get("task_alias") or "")
    stated = [alias] if _LANGUAGE.fullmatch(subset) else [subset, alias]
    for subject in stated:
        if subject not in ("", "mmlu") and f"_{subject}_" in f"{plain}_":
            return subject
    cuts = [(plain[: gap.start()], plain[gap.end() :]) for gap in re.finditer("_", plain)]
    for beginning, ending in cuts:
        if beginning in groups and not _LANGUAGE.fullmatch(ending):
            return ending
    for _, ending in cuts:
        if ending in SIZES or ending in PRO_CATEGORIES:
            return ending
    return None


def with_strays_joined(
    tasks: Mapping[str, Task], groups: Mapping[str, Sequence[str]], configs: Mapping[str, Any]
) -> dict[str, Task]:
    """A task whose name breaks its group's pattern, as by a typo, still belongs to the group."""
    joined = dict(tasks)
    family_sizes = Counter(task.family for task in tasks.values())
    taken = {(task.family, task.subject) for task in tasks.values()}
    for members in groups.values():
        siblings = [tasks[name] for name in members if name in tasks]
        usual = max(siblings, key=lambda task: family_sizes[task.family], default=None)
        if usual is None or family_sizes[usual.family] < 2:
            continue
        for task in siblings:
            is_stray = not task.known and family_sizes[task.family] == 1
            fills_a_gap = task.subject and (usual.family, task.subject) not in taken
            if is_stray and fills_a_gap and _dataset(task, configs) == _dataset(usual, configs):
                joined[str(task.name)] = usual._replace(name=task.name, subject=task.subject)
    return joined


def out_of_umbrellas(
    tasks: Mapping[str, Task], groups: Mapping[str, Sequence[str]], configs: Mapping[str, Any]
) -> dict[str, Task]:
    """A group such as `leaderboard` lends its name to several benchmarks, and is none itself."""
    families = {task.family for task in tasks.values()}
    umbrellas = {
        name for name in groups if name in families and _is_umbrella(name, tasks, groups, configs)
    }
    parents = {member: group for group, members in groups.items() for member in members}
    freed = dict(tasks)
    for name, task in tasks.items():
        if task.known or task.family not in umbrellas:
            continue
        parent = parents.get(name, task.family)
        if parent == task.family:
            freed[name] = by_itself(task, configs)
        else:
            in_parent = _task(name, task.subject, str(parent))
            freed[name] = in_parent._replace(other_subject=task.other_subject)
    return freed


def _is_umbrella(
    group: str,
    tasks: Mapping[str, Task],
    groups: Mapping[str, Sequence[str]],
    configs: Mapping[str, Any],
) -> bool:
    leaves = [tasks[name] for name in leaves_of(group, groups) if name in tasks]
    has_subgroups = any(groups.get(member) for member in groups[group])
    has_several_families = len({task.family for task in leaves}) > 1
    return (has_subgroups or has_several_families) and not on_one_dataset(leaves, configs)


def on_one_dataset(tasks: Sequence[Task], configs: Mapping[str, Any]) -> bool:
    """Nearly all will do, since people mend a broken subject with a local copy."""
    datasets = Counter(_dataset(task, configs) for task in tasks)
    return max(datasets.values(), default=0) >= 0.9 * len(tasks)


def _dataset(task: Task, configs: Mapping[str, Any]) -> str:
    return str(configs.get(str(task.name), {}).get("dataset_path"))


def task_in_group(task: Task, group: str) -> Task:
    """As a subject of a group that is no family, such as a language of xnli."""
    inner = _task(str(task.name), plain_name(task.name), group)
    return inner._replace(other_subject=task.subject or "")


def by_itself(task: Task, configs: Mapping[str, Any]) -> Task:
    alone = other_task(str(task.name), configs.get(str(task.name), {}))
    return alone if alone.subject == task.subject else alone._replace(other_subject=task.subject)


def leaves_of(group: str, groups: Mapping[str, Sequence[str]]) -> set[str]:
    reached = {group}
    waiting = [group]
    while waiting:
        new = set(groups.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return {name for name in reached if not groups.get(name)}


def tasks_by_name(names: Sequence[str]) -> dict[str, Task]:
    """With no results file to tell, tasks whose names start alike may be a family."""
    by_first_word = defaultdict(list)
    for name in names:
        by_first_word[_first_word(name)].append(name)
    tasks = {}
    for alike in by_first_word.values():
        family = _shared_words(alike)
        endings = {name: plain_name(name.removeprefix(family)) for name in alike}
        by_language = all(_LANGUAGE.fullmatch(_first_word(ending)) for ending in endings.values())
        is_family = "mmlu" in family.lower() and not by_language
        for name, ending in endings.items():
            if is_family:
                tasks[name] = _task(name, ending, family)
            else:
                tasks[name] = other_task(name, {}, NAMED_BY_PREFIX)
    return apart_unless_totalled(tasks, scored_groups={}, configs={})


def _first_word(name: str) -> str:
    return name.split("_")[0]


def _shared_words(names: Sequence[str]) -> str:
    """Those that several names all start with, short of any name's last word."""
    if len(names) < 2:
        return ""
    shared = []
    beginnings = [name.split("_")[:-1] for name in names]
    for words in zip(*beginnings, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return "_".join(shared)
