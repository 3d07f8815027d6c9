"""Tasks by models. A cell holds a run at any stage: chosen, read or checked."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from msgspec import Struct

from mmlu_post.core.findings import Finding

T = TypeVar("T")
U = TypeVar("U")


class Model(Struct, Generic[T], frozen=True, dict=True):
    """A column of the grid: a cell for each task that one model ran."""

    runs: Mapping[str, T]  # By the task's name, which all columns share.
    aside: frozenset[str] = frozenset()  # Groups or parts of other tasks, which do not count again.
    findings: tuple[Finding, ...] = ()  # Of how its runs were gathered, and of those that it lost.

    @cached_property
    def counted(self) -> Mapping[str, T]:
        return {task: run for task, run in self.runs.items() if task not in self.aside}

    @property
    def first(self) -> T:
        """The run that stands for the model, as in its name."""
        return next(iter(self.runs.values()))

    @property
    def unreadable(self) -> list[str]:
        """The tasks that would count, had their runs been readable."""
        tasks = (finding.task for finding in self.findings)
        return [task for task in tasks if task and task not in self.aside]

    def with_runs(self, runs: Mapping[str, U], *findings: Finding) -> "Model[U]":
        return Model(runs, self.aside, (*self.findings, *findings))


class Grid(Struct, Generic[T], frozen=True):
    """One task, or one model, is a grid like any other."""

    models: Sequence[Model[T]]
    focus: str | None = None  # The task that the one-task tables and fields are about.
    asked: tuple[str, ...] = ()  # The names in --task, if that asked for several tasks.

    @property
    def tasks(self) -> list[str]:
        """Those that count, of any model."""
        return list(dict.fromkeys(task for model in self.models for task in model.counted))

    @property
    def cells(self) -> list[T]:
        return [run for model in self.models for run in model.runs.values()]

    def with_models(self, models: Sequence[Model[U]]) -> "Grid[U]":
        return Grid(models, self.focus, self.asked)
