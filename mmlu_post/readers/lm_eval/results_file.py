"""lm-eval's results file, from version 0.3 on."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import msgspec

from mmlu_post.catalogue.families import NAMED_BY_PREFIX
from mmlu_post.catalogue.metrics import is_not_run, is_out_of_100
from mmlu_post.catalogue.variants import (
    Task,
    benchmark_of_dataset,
    custom_task,
    stock_group,
    stock_task,
)
from mmlu_post.core.scoring import Scoring
from mmlu_post.errors import bad_file
from mmlu_post.io.jsonstream import JsonStream, open_json
from mmlu_post.io.location import Location
from mmlu_post.privacy import holds_secret
from mmlu_post.readers.lm_eval.aggregation import Rule, rule_for
from mmlu_post.readers.lm_eval.other_tasks import (
    leaves_of,
    other_task,
    out_of_umbrellas,
    plain_name,
    with_strays_joined,
)
from mmlu_post.readers.lm_eval.totals import apart_unless_totalled
from mmlu_post.readers.lm_eval.wrappings import unwrapped

Table = dict[str, dict[str, Any]]

DEFAULT_FALLBACK = "[invalid]"
_NO_SCORES = ("samples", "sample_len", "sample_count", "alias", "name")
_MAY_HOLD_SECRETS = ("model_args", "gen_kwargs", "metadata", "dataset_kwargs", "generation_kwargs")
# That these two are null, not absent, is what tells that they were not used.
_NULL_IS_AN_ANSWER = ("chat_template", "system_instruction")


class Results(msgspec.Struct, dict=True, rename={"n_shot": "n-shot", "n_samples": "n-samples"}):
    results: Table
    groups: Table = {}
    group_subtasks: dict[str, Any] = {}
    configs: Table = {}
    versions: dict[str, Any] = {}
    n_shot: dict[str, Any] = {}
    n_samples: Table = {}
    higher_is_better: dict[str, Any] = {}
    config: dict[str, Any] = {}
    task_hashes: dict[str, Any] = {}
    lm_eval_version: str | None = None
    date: float | str | None = None
    model_name: str | None = None
    chat_template: Any = msgspec.UNSET
    chat_template_sha: str | None = None
    system_instruction: Any = msgspec.UNSET
    fewshot_as_multiturn: bool | None = None
    max_length: Any = None
    pretty_env_info: Any = None
    transformers_version: Any = None
    samples: list[str] = []  # The tasks whose samples are in this very file.
    # No file has these. A printed table may not tell whether --limit cut some of its tasks short.
    is_printed: bool = False
    may_be_cut: set[str] = set()

    @cached_property
    def task_names(self) -> Collection[str]:
        """Every task, MMLU or not, without the groups."""
        groups = set(self.groups)
        groups.update(name for name, members in self.group_subtasks.items() if members)
        return dict.fromkeys(name for name in (*self.results, *self.configs) if name not in groups)

    @cached_property
    def places(self) -> dict[str, int]:
        """Of each task, in the order in which lm-eval loaded them."""
        return {name: place for place, name in enumerate(self.task_names)}

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """Each group's tasks and subgroups."""
        return {
            group: list(map(str, names))
            for group, names in self.group_subtasks.items()
            if isinstance(names, list)
        }

    @cached_property
    def family_sizes(self) -> Counter[str | None]:
        return Counter(task.family for task in self.tasks.values())

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """Without the groups."""
        groups = {
            plain_name(name) for name in (*self.groups, *self.members) if name not in self.configs
        }
        groups.update(NAMED_BY_PREFIX)
        listed = {name: self._task(name, groups) for name in self.task_names}
        known_families = {task.family for task in listed.values() if task.known}
        tasks = {}
        for name, task in listed.items():
            lacks_config = bool(self.configs) and name not in self.configs
            is_unmarked_group = not task.known and (name in known_families or lacks_config)
            if not is_unmarked_group:
                tasks[name] = task
        # A stock group whose tasks are not listed stands for them.
        for name in self.results:
            whole = None if name in known_families else stock_group(name)
            if whole and self._is_alone(whole):
                tasks[str(whole.name)] = whole
        tasks = with_strays_joined(tasks, self.members, self.configs)
        tasks = out_of_umbrellas(tasks, self.members, self.configs)
        unsized = tasks.keys() - self.n_samples.keys() if self.is_printed else set()
        return apart_unless_totalled(tasks, self._scored_groups(), self.configs, unsized)

    def _scored_groups(self) -> dict[str, set[str]]:
        """Each with its tasks, which 0.4.0 and 0.4.1 do not list."""
        return {
            group: leaves_of(group, self.members) - {group}
            for group in (*self.groups, *self.members)
            if group not in self.task_names and self.has_score(group)
        }

    def has_score(self, name: str) -> bool:
        return any(self.score(name, scoring) is not None for scoring in self.scorings(name))

    @cached_property
    def groups_by_leaves(self) -> dict[frozenset[str], str]:
        """Of groups with the same tasks, the one with a score and the shortest name."""

        def merit(group: str) -> tuple[bool, int]:
            return bool(self.scorings(group)), -len(group)

        by_leaves = {}
        for group in sorted(self.members, key=merit):  # A better one replaces a worse.
            if self.members[group]:
                by_leaves[frozenset(leaves_of(group, self.members))] = group
        return by_leaves

    def group_of(self, tasks: Sequence[Task]) -> str | None:
        """The group, or the one task, that these tasks are all of."""
        family = tasks[0].family
        is_listed = family in self.results or family in self.members
        if is_listed and len(tasks) >= self.family_sizes[family]:
            return family
        names = frozenset(str(task.name) for task in tasks)
        if len(names) < 2 or tasks[0].known:
            return None
        return self.groups_by_leaves.get(names)

    def _task(self, name: str, groups: Collection[str]) -> Task:
        config = self.configs.get(name, {})
        if stock := stock_task(name):
            return stock
        if benchmark := benchmark_of_dataset(config.get("dataset_path")):
            return custom_task(name, benchmark, config.get("dataset_name"))
        return other_task(name, config, groups)

    def _is_alone(self, group: Task) -> bool:
        """A user's own task or group may have a stock group's name."""
        return group.name not in self.configs and not self.group_subtasks.get(str(group.name))

    def is_related(self, task: Task) -> bool:
        dataset = self.configs.get(str(task.name), {}).get("dataset_path")
        return task.known or "mmlu" in f"{task.name} {dataset}".lower()

    def task(self, name: str) -> Task | None:
        """The task, if its name or its data set shows it to be of a benchmark that we know."""
        task = self.tasks.get(name) or stock_task(name)
        return task if task and task.known else None

    @cached_property
    def mmlu_families(self) -> set[str | None]:
        return {task.family for task in self.tasks.values() if task.known}

    @cached_property
    def holds_secret(self) -> bool:
        distinct = {}  # Most values repeat from task to task.
        for config in (self.config, *self.configs.values()):
            for value in map(config.get, _MAY_HOLD_SECRETS):
                distinct[repr(value)] = value
        return any(map(holds_secret, distinct.values()))

    def rule(self, task: str, metric: str) -> Rule:
        directions = self.higher_is_better.get(task)
        higher = directions.get(metric) if isinstance(directions, dict) else None
        for entry in self._entries(task, "metric_list"):
            if entry.get("metric") == metric:
                return rule_for(metric, entry, higher)
        rule = rule_for(metric, None, higher)
        if is_out_of_100(task, metric):  # Else a score below 1 would pass for a share.
            return rule._replace(metric=rule.within(is_between_0_and_1=False))
        return rule

    def filters(self, task: str) -> list[str]:
        """In the order in which lm-eval logs their samples."""
        return [str(entry.get("name")) for entry in self._entries(task, "filter_list")]

    def fallbacks(self, task: str) -> frozenset[str]:
        """What its filters give for a reply in which they find nothing."""
        texts = {DEFAULT_FALLBACK}
        for entry in self._entries(task, "filter_list"):
            steps = entry.get("filter")
            for step in steps if isinstance(steps, list) else ():
                if isinstance(step, dict) and (fallback := _fallback_of(step)):
                    texts.add(fallback.casefold())
        return frozenset(texts)

    def _entries(self, task: str, key: str) -> list[dict[str, Any]]:
        """Those of a list in the task's config."""
        entries = self.configs.get(task, {}).get(key)
        if not isinstance(entries, list):
            return []
        return [entry for entry in entries if isinstance(entry, dict)]

    def scorings(self, task: str) -> list[Scoring]:
        """In the order of the task's filters."""
        scorings = []
        for key, value in self.results.get(task, {}).items():
            metric, comma, filter_name = key.partition(",")
            # Version 0.3 has no filters.
            is_score = comma or (key not in _NO_SCORES and number(value) is not None)
            if is_score and not metric.endswith("_stderr") and not is_not_run(metric, value):
                scorings.append(Scoring(metric, filter_name or None))
        order = {name: place for place, name in enumerate(self.filters(task))}
        return sorted(scorings, key=lambda scoring: order.get(str(scoring.filter), len(order)))

    def score(self, name: str, scoring: Scoring) -> float | None:
        """Of a task or a group."""
        score = number(self.results.get(name, {}).get(scoring.key))
        return None if is_not_run(scoring.metric, score) else score

    def stderr(self, name: str, scoring: Scoring) -> float | None:
        return number(self.results.get(name, {}).get(scoring.stderr_key))


def _fallback_of(step: dict[str, Any]) -> str | None:
    if step.get("function") == "map":
        return str(step.get("default_value"))
    if step.get("function") == "regex_pos":
        return "invalid"
    return str(step["fallback"]) if "fallback" in step else None


def number(value: object) -> float | None:
    """A finite number as a float; None for "N/A" and the like."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        return None
    return float(value)


def read_results(path: Location) -> Results | None:
    """None for a sound JSON file of some other program's."""
    fields: dict[str, Any] = {}
    with open_json(path) as stream:
        if stream.peek() == "[":
            return None
        for name in stream.members():
            holds_samples = name == "samples" and stream.peek() == "{"
            fields[name] = _skip_samples(stream) if holds_samples else stream.value()
    fields = unwrapped(fields, path)
    has_the_layout = "configs" in fields or fields.keys() >= {"results", "versions", "config"}
    if not has_the_layout and not re.search("mmlu|hendrycksTest", str(fields.get("results"))):
        return None
    recorded = {
        name: value
        for name, value in fields.items()
        if value is not None or name in _NULL_IS_AN_ANSWER
    }
    try:
        return msgspec.convert(recorded, Results)
    except msgspec.ValidationError as error:
        problem = f"this is not a results file as lm-eval writes it ({error})"
        raise bad_file(path, problem) from error


def _skip_samples(stream: JsonStream) -> list[str]:
    """Gives the names of their tasks."""
    tasks = []
    for task in stream.members():
        tasks.append(task)
        for _ in stream.items():
            stream.raw()
    return tasks
