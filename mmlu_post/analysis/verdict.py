"""What a difference comes to, once all that was looked at is allowed for."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.stats.paired import holm

Kind = Literal["better", "worse", "tie", "inconclusive"]
Test = Literal["mcnemar", "fisher", "student"]


def kind_of(sign: int, *, is_close: bool) -> Kind:
    """`sign` is that of a gain which is beyond chance, and else 0."""
    if sign > 0:
        return "better"
    if sign < 0:
        return "worse"
    return "tie" if is_close else "inconclusive"


class Verdict(Struct, frozen=True, kw_only=True):
    kind: Kind  # After every correction.
    # Had no other candidate been looked at. The files hold this one, so that a candidate's figures
    # there do not depend on its company.
    for_pair: Kind
    test: Test
    p: float  # Of that test, before any correction; NaN if there is none.
    is_close: bool = False  # The interval lies within the margin of a tie.
    is_thin: bool = False  # The interval excludes 0, but the exact test dissents.
    has_interval: bool = True
    void: bool = False  # A score cannot be trusted, so the kind says nothing of the models.

    @property
    def has_moved(self) -> bool:
        return self.for_pair in ("better", "worse") and not self.void

    @property
    def could_be_chance(self) -> bool:
        """Whether it has moved by itself, but not by the exact test or among all candidates."""
        return self.has_moved and (self.is_thin or self.kind != self.for_pair)

    @property
    def stands_out(self) -> bool:
        """Whether it is better or worse after every correction."""
        return self.has_moved and not self.could_be_chance

    @property
    def shows_worse(self) -> bool:
        """For its pair alone, which is what a gate goes by."""
        return self.for_pair == "worse" and not self.is_thin and not self.void

    @property
    def unmoved(self) -> Kind:
        return kind_of(0, is_close=self.is_close)


def among_tasks(verdicts: Sequence[Verdict], confidence: float) -> list[Verdict]:
    """One candidate's verdicts, after Holm's correction for the number of its tasks."""
    if len(verdicts) == 1:
        return list(verdicts)
    kinds = _after_holm(verdicts, confidence)
    return [
        replace(verdict, kind=kind, for_pair=kind, is_thin=False)
        for verdict, kind in zip(verdicts, kinds, strict=True)
    ]


def among_candidates(verdicts: Sequence[Verdict], confidence: float) -> list[Verdict]:
    """The verdicts on several candidates, after Holm's correction for the number of them all."""
    kinds = _after_holm(verdicts, confidence)
    return [replace(verdict, kind=kind) for verdict, kind in zip(verdicts, kinds, strict=True)]


def _after_holm(verdicts: Sequence[Verdict], confidence: float) -> list[Kind]:
    adjusted = holm([verdict.p for verdict in verdicts])
    return [
        verdict.unmoved if p >= 1 - confidence else verdict.kind
        for verdict, p in zip(verdicts, adjusted, strict=True)
    ]
