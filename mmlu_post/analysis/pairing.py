"""Line several runs up on the questions that they all answered."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mmlu_post.analysis.comparability import SettingRow, check_comparable
from mmlu_post.analysis.review import Review, review
from mmlu_post.analysis.sheet import Sheet
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import LabelsFor
from mmlu_post.model.naming import distinguishing_facts
from mmlu_post.model.run import Benchmark, Finding, Run, Sample, warning
from mmlu_post.phrases import counted, listed


@dataclass(frozen=True)
class Pairing:
    sheets: Sequence[Sheet]
    names: Sequence[str]
    rows: Sequence[NDArray[np.intp]]  # For each run, where it has each shared question.
    correct: NDArray[np.bool_]  # Runs by shared questions.
    questions: Sequence[Sample]  # The first run's samples of the shared questions.
    review: Review
    sound: NDArray[np.bool_]  # Which shared questions are labelled ok.
    n_asked: int  # By any of the runs.
    settings: Sequence[SettingRow]
    findings: Sequence[Finding]

    @property
    def n(self) -> int:
        return len(self.questions)

    @property
    def _covered(self) -> list[Benchmark]:
        """The benchmarks all of whose questions are shared."""
        return [s.info.benchmark for s in self.sheets if s.scope.complete and len(s) == self.n]

    @property
    def complete(self) -> bool:
        return bool(self._covered)

    @property
    def phrase(self) -> str:
        """Completes "... on ...", and never calls a part the whole."""
        if self._covered:
            return f"{self._covered[0].title} (n = {self.n:,})"
        title = self.sheets[0].info.benchmark.title
        return f"{counted(self.n, 'shared question')} (a partial comparison, not all of {title})"


def pair(
    sheets: Sequence[Sheet],
    given_names: Sequence[str | None],
    labels_for: LabelsFor,
    allowed: Collection[str],
) -> Pairing:
    """The first sheet must have kept its samples."""
    names = _distinct_names(sheets, given_names)
    items = [np.frombuffer(sheet.items, dtype=np.uint64) for sheet in sheets]
    shared = reduce(lambda a, b: a[np.isin(a, b, assume_unique=True)], items)
    rows = [_positions(own, shared) for own in items]
    prompts = [
        np.frombuffer(s.prompts, dtype=np.uint64)[r] for s, r in zip(sheets, rows, strict=True)
    ]
    settings, notes = check_comparable([sheet.info for sheet in sheets], names, prompts, allowed)
    if not len(shared):
        raise InputError(
            f"These runs have no question in common: {listed(names, 5)}.\n"
            "They must be of the same subjects, split and language; --task and --run choose."
        )
    questions = [sheets[0].run.samples[row] for row in rows[0].tolist()]
    benchmarks = [sheet.info.benchmark for sheet in sheets]
    joined = review(questions, benchmarks[0], labels_for(benchmarks))
    keys = _aligned([sheet.keys for sheet in sheets], rows)
    health = [
        replace(finding, run=name)
        for sheet, name in zip(sheets, names, strict=True)
        for finding in sheet.findings
    ]
    return Pairing(
        sheets=sheets,
        names=names,
        rows=rows,
        correct=_aligned([sheet.correct for sheet in sheets], rows).astype(bool),
        questions=questions,
        review=joined,
        sound=np.array([label is not None and not label.flagged for label in joined.labels]),
        n_asked=len(reduce(np.union1d, (own for own in items if len(own) > len(shared)), shared)),
        settings=settings,
        findings=[*notes, *_keys_differ(keys), *health, *joined.findings],
    )


def _positions(own: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> NDArray[np.intp]:
    order = np.argsort(own)
    return order[np.searchsorted(own, wanted, sorter=order)]


def _aligned(columns: Sequence[bytes], rows: Sequence[NDArray[np.intp]]) -> NDArray[np.uint8]:
    pairs = zip(columns, rows, strict=True)
    return np.stack([np.frombuffer(column, dtype=np.uint8)[where] for column, where in pairs])


def _keys_differ(keys: NDArray[np.uint8]) -> Iterator[Finding]:
    if count := int((keys != keys[0]).any(axis=0).sum()):
        yield warning(
            "key_mismatch",
            f"The runs have different keys for {counted(count, 'shared question')}, so some of the "
            "difference is not the models'. Run them on one revision of the data set.",
        )


def _distinct_names(sheets: Sequence[Sheet], given: Sequence[str | None]) -> list[str]:
    """Runs of one model are named by the fewest settings that tell them apart."""
    names = [
        given[index] or sheet.info.name if index < len(given) else sheet.info.name
        for index, sheet in enumerate(sheets)
    ]
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name].append(index)
    for name, group in namesakes.items():
        if len(group) > 1:
            marks = _marks([sheets[index].run for index in group])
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
