"""A review of questions: MMLU-Redux 2.0, or anything else in its terms."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct

from mmlu_post.catalogue.subjects import SIZES
from mmlu_post.core.findings import Finding

REDUX_REPOSITORY = "edinburgh-dawg/mmlu-redux-2.0"
REDUX_REVISION = "372ea425445d51e1ba1188c56e5e893f8138621f"
REDUX_SIZE = 5700
REDUX_DIGEST = "aee00080b09846ae2235d60b3ba2f00429f1784fc1a9ee161b7f632d2af6a25c"
REDUX_AUTHORS = "MMLU-Redux 2.0 (Gema et al., CC BY 4.0)"  # Exported files hold this text.

OK = "ok"
WRONG_KEY = "wrong_groundtruth"
SEVERAL_CORRECT = "multiple_correct_answers"
ERROR_TYPES = {
    OK: "ok",
    WRONG_KEY: "wrong key",
    "no_correct_answer": "no correct answer",
    SEVERAL_CORRECT: "several correct",
    "bad_question_clarity": "unclear question",
    "bad_options_clarity": "unclear options",
    "expert": "needs an expert",
}
_NO_ERRORS = (OK, "expert")


class Label(Struct, frozen=True, gc=False):
    subject: str
    question_id: str
    question: str
    choices: tuple[str, ...]
    key: int | None
    error_type: str
    correction: str | None  # As it was written.
    corrected_keys: tuple[int, ...] | None  # None unless the correction is usable.
    note: str | None
    source: str | None
    origin: Literal["direct", "inherited", "added"] = "direct"
    labelled_by: str | None = None

    @property
    def verdict(self) -> tuple[object, ...]:
        return self.error_type, self.corrected_keys

    @property
    def flagged(self) -> bool:
        return self.error_type != OK

    @property
    def is_error(self) -> bool:
        """As in the Redux paper, a question that only needs an expert is flagged but no error."""
        return self.error_type not in _NO_ERRORS


class Addition(Struct, frozen=True):
    """One source of the labels that lie over the others."""

    labelled_by: str  # Or else the name of their file.
    n: int


class LabelOrigin(Struct, frozen=True):
    official: bool
    revision: str | None
    digest: str
    n: int
    labelled_by: str | None  # From a custom file's column of that name.
    added: tuple[Addition, ...] = ()


@dataclass(frozen=True, repr=False)
class Labels:
    rows: tuple[Label, ...]
    added: tuple[Label, ...] = ()  # Not drawn at random, so they feed no score. Later ones win.
    findings: tuple[Finding, ...] = field(default=(), compare=False)  # Of how they were read.

    @cached_property
    def labelled_by(self) -> str | None:
        if self.official:
            return REDUX_AUTHORS
        authors = {row.labelled_by for row in self.rows}
        return authors.pop() if len(authors) == 1 else None

    @cached_property
    def digest(self) -> str:
        """Of all that decides a score, so not of the file's format, row order or notes."""
        lines = (f"{r.question_id} {r.key} {r.error_type} {r.corrected_keys}" for r in self.rows)
        return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()

    @cached_property
    def index(self) -> Mapping[str, Label]:
        """By question. Repeats agree on the verdict but may differ in the note, so one wins."""
        rows = sorted(self.rows, key=lambda row: (row.note or "", row.source or ""))
        return {row.question_id: row for row in reversed(rows)}

    @property
    def official(self) -> bool:
        return self.digest == REDUX_DIGEST

    @property
    def origin(self) -> LabelOrigin:
        sources = Counter(str(row.labelled_by) for row in self.added)
        added = tuple(Addition(labelled_by, n) for labelled_by, n in sources.items())
        if self.official:
            return LabelOrigin(
                official=True,
                revision=REDUX_REVISION,
                digest=self.digest,
                n=len(self),
                labelled_by=None,
                added=added,
            )
        # An export that was edited is custom, and still mostly Redux's work.
        from_redux = any(row.labelled_by == REDUX_AUTHORS for row in self.rows)
        author = REDUX_AUTHORS if from_redux else self.labelled_by
        return LabelOrigin(
            official=False,
            revision=None,
            digest=self.digest,
            n=len(self),
            labelled_by=author,
            added=added,
        )

    def counts(self) -> dict[str, int]:
        counts = Counter(row.error_type for row in self.rows)
        return {error_type: counts[error_type] for error_type in ERROR_TYPES}

    def weighted_error_rates(self) -> dict[str, float]:
        """Each error's share of the reviewed MMLU subjects, weighting each by its size."""
        reviewed = Counter(row.subject for row in self.rows)
        if not reviewed or not reviewed.keys() <= SIZES.keys():
            return {}
        total = sum(SIZES[subject] for subject in reviewed)
        stands_for = {subject: SIZES[subject] / n for subject, n in reviewed.items()}
        rates = {}
        for error_type in ERROR_TYPES:
            if error_type not in _NO_ERRORS:
                weights = [
                    stands_for[row.subject] for row in self.rows if row.error_type == error_type
                ]
                rates[error_type] = math.fsum(weights) / total
        return rates

    def __len__(self) -> int:
        return len(self.rows)

    def __bool__(self) -> bool:
        return bool(self.rows or self.added)

    def __repr__(self) -> str:
        return f"<Labels: {len(self):,}, {'MMLU-Redux 2.0' if self.official else 'custom'}>"
