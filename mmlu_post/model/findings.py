"""What a check or a reader has to say of a run."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """Something the reader of a report should know, with its evidence and what to do."""

    code: str
    severity: Literal["note", "warning"]
    message: str
    run: str | None = None  # Whose finding it is, in a report on several runs.


def note(code: str, message: str) -> Finding:
    return Finding(code, "note", message)


def warning(code: str, message: str) -> Finding:
    return Finding(code, "warning", message)
