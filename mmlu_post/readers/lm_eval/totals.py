"""Tasks with like names make one run only if the harness or the catalogue gives them a total."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import Any

from msgspec.structs import replace

from mmlu_post.catalogue.families import are_mmlus_subjects, has_total
from mmlu_post.catalogue.variants import Task


def apart_unless_totalled(
    tasks: Mapping[str, Task],
    scored_groups: Mapping[str, Set[str]],
    configs: Mapping[str, Any],
    unsized: Set[str] = frozenset(),
) -> dict[str, Task]:
    """`scored_groups` has the tasks of each group with a score; none if the file does not say.

    Without a group's score, tasks cannot be added up if some are `unsized`.
    """
    families = defaultdict(list)
    for task in tasks.values():
        if not task.known:
            families[str(task.family)].append(task)
    totalled = {frozenset(leaves) for leaves in scored_groups.values()}
    parted = dict(tasks)
    for family, members in families.items():
        names = frozenset(str(task.name) for task in members)
        can_be_weighed = family in scored_groups or len(names) == 1 or names.isdisjoint(unsized)
        if names in totalled or (can_be_weighed and _is_in_catalogue(family, members, configs)):
            continue
        in_total: Set[str] = set()
        if family in scored_groups and scored_groups[family] <= names:
            in_total = scored_groups[family] or names
        for name in names - in_total:
            parted[name] = _alone(tasks[name])
    return parted


def _is_in_catalogue(family: str, members: Sequence[Task], configs: Mapping[str, Any]) -> bool:
    """Also somebody's own take on MMLU, with its subjects."""
    dataset = configs.get(str(members[0].name), {}).get("dataset_path")
    is_related = "mmlu" in f"{family} {dataset}".lower()
    return has_total(family) or (is_related and are_mmlus_subjects(t.subject for t in members))


def _alone(task: Task) -> Task:
    """It keeps its subject, which its questions' ids hold."""
    name = str(task.name)
    if task.family == name:
        return task
    benchmark = replace(task.benchmark, title=name, why_no_redux=f"{name} has its own")
    return task._replace(family=name, benchmark=benchmark)
