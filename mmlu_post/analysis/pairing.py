"""Line several runs up on the questions that they all answered, or failing that the subjects."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mmlu_post.analysis.checked import CheckedRun
from mmlu_post.analysis.comparability import Prompts, SettingRow, check_comparable
from mmlu_post.analysis.names import distinct_names
from mmlu_post.analysis.review import Review, review
from mmlu_post.analysis.scores import Tally, total
from mmlu_post.analysis.twins import identical_answers
from mmlu_post.analysis.unpaired import Tallies, alike, shared_tallies
from mmlu_post.errors import InputError
from mmlu_post.labels.choose import Labelling, LabelsFor
from mmlu_post.model.findings import Finding, note, warning
from mmlu_post.model.run import Benchmark
from mmlu_post.model.samples import NO_SAMPLES, Samples
from mmlu_post.model.subjects import categories_of
from mmlu_post.phrases import counted, listed


@dataclass(frozen=True)
class Pairing:
    runs: Sequence[CheckedRun]
    names: Sequence[str]
    paired: bool  # If not, there are no rows and no questions, and the tallies are all there is.
    tallies: Sequence[Tallies]  # For each run, on what is shared.
    rows: Sequence[NDArray[np.intp]]  # For each run, where it has each shared question.
    questions: Samples  # The first run's samples of the shared questions.
    review: Review
    n_asked: int  # By any of the runs.
    settings: Sequence[SettingRow]
    findings: Sequence[Finding]

    @cached_property
    def totals(self) -> list[Tally]:
        return [total(own.values()) for own in self.tallies]

    @property
    def n(self) -> int:
        return min(tally.n for tally in self.totals)

    @property
    def uneven(self) -> bool:
        """Whether the runs' scores are on different numbers of questions."""
        return any(tally.n != self.n for tally in self.totals)

    @cached_property
    def categories(self) -> dict[str, str]:
        return categories_of(self.tallies[0])

    @property
    def left_out(self) -> list[Counter[str]]:
        """For each run, by subject, its questions that are not shared."""
        shared = Counter({s: min(own[s].n for own in self.tallies) for s in self.tallies[0]})
        whole = [checked.tallies for checked in self.runs]
        return [
            Counter({subject: tally.n for subject, tally in own.items()}) - shared
            for own in (whole if self.paired else alike(whole))
        ]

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
    *,
    unpaired: bool = False,
) -> Pairing:
    """The first run must have kept its questions."""
    names = distinct_names(runs)
    if unpaired or not all(checked.run.samples for checked in runs):
        return _by_subject(runs, names, allowed)
    items = [checked.items for checked in runs]
    shared = reduce(lambda a, b: a[np.isin(a, b, assume_unique=True)], items)
    rows = [_positions(own, shared) for own in items]
    questions = runs[0].run.samples.take(rows[0])
    prompts = Prompts(
        _side_by_side([checked.prompts for checked in runs], rows), questions.subjects
    )
    settings, notes = _comparable(runs, names, prompts, allowed, len(shared))
    benchmarks = [checked.info.benchmark for checked in runs]
    correct = _side_by_side([checked.run.samples.correct for checked in runs], rows)
    joined = review(questions, correct, benchmarks[0], labels_for(benchmarks))
    keys = _side_by_side([checked.run.samples.key for checked in runs], rows)
    sizes, count = questions.subjects.count(), questions.subjects.count
    return Pairing(
        runs=runs,
        names=names,
        paired=True,
        tallies=[{s: Tally(hits, sizes[s]) for s, hits in count(own).items()} for own in correct],
        rows=rows,
        questions=questions,
        review=joined,
        n_asked=len(reduce(np.union1d, (own for own in items if len(own) > len(shared)), shared)),
        settings=settings,
        findings=[
            *notes,
            *_keys_differ(keys),
            *identical_answers(runs, names, rows),
            *_health(runs, names),
            *joined.findings,
        ],
    )


def _by_subject(
    runs: Sequence[CheckedRun], names: Sequence[str], allowed: Collection[str]
) -> Pairing:
    whole = alike([checked.tallies for checked in runs])
    settings, notes = _comparable(
        runs, names, None, allowed, len(set.intersection(*map(set, whole)))
    )
    lacking = [name for checked, name in zip(runs, names, strict=True) if not checked.run.samples]
    cause = "Pairing the answers would give a sharper test."
    if lacking:
        who = listed(lacking) if len(lacking) < len(runs) else "the runs"
        cause = f"There are no samples of {who}; lm_eval --log_samples would give a sharper test."
    message = f"This goes by the scores alone, unpaired, so the intervals are wide. {cause}"
    sizes = (Counter({subject: tally.n for subject, tally in own.items()}) for own in whole)
    no_labels = Labelling("not_applicable")
    return Pairing(
        runs=runs,
        names=names,
        paired=False,
        tallies=shared_tallies(whole, names),
        rows=[np.zeros(0, np.intp)] * len(runs),
        questions=NO_SAMPLES,
        review=review(NO_SAMPLES, [], runs[0].info.benchmark, no_labels),
        n_asked=reduce(Counter.__or__, sizes).total(),
        settings=settings,
        findings=[
            note("not_paired", message),
            *notes,
            *(finding for finding in _health(runs, names) if finding.code != "no_samples"),
        ],
    )


def _comparable(
    runs: Sequence[CheckedRun],
    names: Sequence[str],
    prompts: Prompts | None,
    allowed: Collection[str],
    n_shared: int,
) -> tuple[list[SettingRow], list[Finding]]:
    infos = [checked.info for checked in runs]
    settings = check_comparable(infos, names, prompts, allowed, n_shared)
    if not n_shared:
        raise InputError(
            f"These runs have no question in common: {listed(names, 5)}.\n"
            "They must be of the same subjects, split and language; --task and --run choose."
        )
    return settings


def _health(runs: Sequence[CheckedRun], names: Sequence[str]) -> list[Finding]:
    return [
        replace(finding, run=name)
        for checked, name in zip(runs, names, strict=True)
        for finding in checked.findings
    ]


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
