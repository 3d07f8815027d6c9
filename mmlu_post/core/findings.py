"""What a check or a reader has to say of a run."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """Something the reader of a report should know, with its evidence and what to do."""

    code: str
    severity: Literal["note", "warning"]
    message: str
    run: str | None = None  # Whose finding it is, in a report on several runs.
    voids_score: bool = False  # The score then says nothing of the model, and no gate may pass.
    task: str | None = None  # Whose finding it is in a suite, unless it is the leading task's.


def note(code: str, message: str) -> Finding:
    return Finding(code, "note", message)


def warning(code: str, message: str, *, voids_score: bool = False) -> Finding:
    return Finding(code, "warning", message, voids_score=voids_score)


def graded(code: str, message: str, *, serious: bool, voids_score: bool = False) -> Finding:
    """A warning if it is serious, and else a note, which voids nothing."""
    return warning(code, message, voids_score=voids_score) if serious else note(code, message)


def not_utf8(what: str) -> Finding:
    return note("not_utf8", f"{what} is not UTF-8, so it was read as Windows-1252.")


def voiding(findings: Iterable[Finding], ignored: Collection[str]) -> list[Finding]:
    return [finding for finding in findings if finding.voids_score and finding.code not in ignored]
