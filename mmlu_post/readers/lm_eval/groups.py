"""Which of a call's tasks and groups are the benchmarks of its suite, so that each counts once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.catalogue.families import repeat_their_questions
from mmlu_post.catalogue.variants import Task
from mmlu_post.readers.lm_eval.other_tasks import leaves_of, on_one_dataset, task_in_group
from mmlu_post.readers.lm_eval.results_file import Results


class Further(NamedTuple):
    """A run that only a suite has: a task of a mixed family, or a group of several families."""

    tasks: tuple[Task, ...]
    counts: bool


class Layout(NamedTuple):
    further: list[Further]
    covered: set[str | None]  # The families whose questions count in one of those.
    groups: dict[str, list[str]]  # Those that each task ran in, the outer ones first.

    def groups_of_all(self, tasks: Sequence[str]) -> tuple[str, ...]:
        """Those that every one of the tasks ran in."""
        shared = self.groups.get(tasks[0], []) if tasks else []
        for task in tasks:
            shared = [group for group in shared if group in self.groups.get(task, [])]
        return tuple(shared)


def is_one_benchmark(results: Results, tasks: Sequence[Task]) -> bool:
    if len(tasks) < 2 or results.is_related(tasks[0]):
        return True
    if repeat_their_questions(str(task.name) for task in tasks):
        return False
    scorings = [set(results.scorings(str(task.name))) for task in tasks]
    of_scored_tasks = [offered for offered in scorings if offered]
    is_scored_alike = not of_scored_tasks or bool(set.intersection(*of_scored_tasks))
    return is_scored_alike and on_one_dataset(tasks, results.configs)


def layout_of(results: Results, families: Sequence[Sequence[Task]]) -> Layout:
    further = []
    covered = set()
    for family in families:
        if not is_one_benchmark(results, family):
            further += [Further((task,), counts=True) for task in family]
            covered.add(family[0].family)
    groups = defaultdict(list)
    for group, members in _members_by_group(results, families).items():
        for task in members:
            groups[str(task.name)].append(group)
        if not _is_a_run_of_its_own(results, group, members):
            continue
        its_families = {task.family for task in members}
        is_whole = len(members) == sum(results.family_sizes[name] for name in its_families)
        is_new = its_families.isdisjoint(covered)
        counts = is_whole and is_new and is_one_benchmark(results, members)
        further.append(Further(tuple(task_in_group(task, group) for task in members), counts))
        if counts:
            covered |= its_families
    return Layout(further, covered, groups)


def _members_by_group(
    results: Results, families: Sequence[Sequence[Task]]
) -> dict[str, list[Task]]:
    """The tasks of each group, however deep in it. The outer groups come first."""
    tasks = {str(task.name): task for family in families for task in family}
    members = {}
    for group in results.members:
        names = leaves_of(group, results.members) & tasks.keys()
        members[group] = [tasks[name] for name in sorted(names)]
    largest_first = sorted(members, key=lambda group: len(members[group]), reverse=True)
    return {group: members[group] for group in largest_first}


def _is_a_run_of_its_own(results: Results, group: str, members: Sequence[Task]) -> bool:
    """A group of one family is that family's run, and MMLU's relatives stay apart."""
    if len({task.family for task in members}) < 2 or not results.has_score(group):
        return False
    return not any(map(results.is_related, members))
