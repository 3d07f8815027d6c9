"""Line several runs up on the questions that they all answered."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mmlu_post.analysis.checked import CheckedRun
from mmlu_post.analysis.comparability import Prompts, SettingRow, check_comparable
from mmlu_post.analysis.review import Review, review
from mmlu_post.analysis.twins import identical_answers
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.model.findings import Finding, warning
from mmlu_post.model.naming import distinguishing_facts
from mmlu_post.model.run import Benchmark, Run
from mmlu_post.model.samples import Samples
from mmlu_post.phrases import counted, listed


@dataclass(frozen=True)
class Pairing:
    runs: Sequence[CheckedRun]
    names: Sequence[str]
    rows: Sequence[NDArray[np.intp]]  # For each run, where it has each shared question.
    questions: Samples  # The first run's samples of the shared questions.
    review: Review
    n_asked: int  # By any of the runs.
    settings: Sequence[SettingRow]
    findings: Sequence[Finding]

    @property
    def n(self) -> int:
        return len(self.questions)

    def side_by_side(self, column: Callable[[Samples], NDArray[Any]]) -> NDArray[Any]:
        """A column of every run: a row a run, and a column a shared question."""
        return _side_by_side([column(checked.run.samples) for checked in self.runs], self.rows)

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return self.side_by_side(lambda samples: samples.correct)

    @property
    def _covered(self) -> list[Benchmark]:
        """The benchmarks all of whose questions are shared."""
        return [s.info.benchmark for s in self.runs if s.scope.complete and len(s) == self.n]

    @property
    def complete(self) -> bool:
        return bool(self._covered)

    @property
    def phrase(self) -> str:
        """Completes "... on ...", and never calls a part the whole."""
        if self._covered:
            return f"{self._covered[0].title} (n = {self.n:,})"
        title = self.runs[0].info.benchmark.title
        return f"{counted(self.n, 'shared question')} (a partial comparison, not all of {title})"


def pair(
    runs: Sequence[CheckedRun],
    labels_for: LabelsFor,
    allowed: Collection[str],
) -> Pairing:
    """The first run must have kept its questions."""
    names = _distinct_names(runs)
    items = [checked.items for checked in runs]
    shared = reduce(lambda a, b: a[np.isin(a, b, assume_unique=True)], items)
    rows = [_positions(own, shared) for own in items]
    questions = runs[0].run.samples.take(rows[0])
    prompts = Prompts(
        _side_by_side([checked.prompts for checked in runs], rows), questions.subjects
    )
    settings, notes = check_comparable([checked.info for checked in runs], names, prompts, allowed)
    if not len(shared):
        raise InputError(
            f"These runs have no question in common: {listed(names, 5)}.\n"
            "They must be of the same subjects, split and language; --task and --run choose."
        )
    benchmarks = [checked.info.benchmark for checked in runs]
    correct = _side_by_side([checked.run.samples.correct for checked in runs], rows)
    joined = review(questions, correct, benchmarks[0], labels_for(benchmarks))
    keys = _side_by_side([checked.run.samples.key for checked in runs], rows)
    health = [
        replace(finding, run=name)
        for checked, name in zip(runs, names, strict=True)
        for finding in checked.findings
    ]
    return Pairing(
        runs=runs,
        names=names,
        rows=rows,
        questions=questions,
        review=joined,
        n_asked=len(reduce(np.union1d, (own for own in items if len(own) > len(shared)), shared)),
        settings=settings,
        findings=[
            *notes,
            *_keys_differ(keys),
            *identical_answers(runs, names, rows),
            *health,
            *joined.findings,
        ],
    )


def _positions(own: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> NDArray[np.intp]:
    order = np.argsort(own)
    return order[np.searchsorted(own, wanted, sorter=order)]


def _side_by_side(
    columns: Sequence[NDArray[Any]], rows: Sequence[NDArray[np.intp]]
) -> NDArray[Any]:
    return np.stack([column[where] for column, where in zip(columns, rows, strict=True)])


def _keys_differ(keys: NDArray[np.intp]) -> Iterator[Finding]:
    if count := int((keys != keys[0]).any(axis=0).sum()):
        yield warning(
            "key_mismatch",
            f"The runs have different keys for {counted(count, 'shared question')}, so some of the "
            "difference is not the models'. Run them on one revision of the data set.",
        )


def _distinct_names(runs: Sequence[CheckedRun]) -> list[str]:
    """Runs of one model are named by the fewest settings that tell them apart."""
    names = [checked.info.name for checked in runs]
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name].append(index)
    for name, group in namesakes.items():
        if len(group) > 1:
            marks = _marks([runs[index].run for index in group])
            for index, mark in zip(group, marks, strict=True):
                names[index] = f"{name} ({mark})" if mark else name
    return names


def _marks(runs: Sequence[Run]) -> list[str]:
    depth = max(len(run.model_folders) for run in runs)
    facts = [
        {f"folder {i}": "".join(run.model_folders[i : i + 1]) for i in range(depth)}
        | own
        | {"date": (run.info.settings.date or "")[:19], "id": run.run_id[:8]}
        for run, own in zip(
            runs, distinguishing_facts([r.info.settings for r in runs]), strict=True
        )
    ]
    marks: list[tuple[str | None, ...]] = [()] * len(facts)
    for key in facts[0]:
        alike = Counter(marks)
        extended = [
            (*mark, own[key]) if alike[mark] > 1 else mark
            for mark, own in zip(marks, facts, strict=True)
        ]
        if len(set(extended)) > len(alike):
            marks = extended
    return [", ".join(filter(None, mark)) for mark in marks]
