"""Every finding's code: those that the checks declare, and those that are raised elsewhere."""

from collections.abc import Sequence

from mmlu_post.analysis.health import CHECKS
from mmlu_post.core.vocabulary import OTHER_NOTE_CODES, OTHER_WARNING_CODES


def _codes(severity: str, raised_elsewhere: Sequence[str]) -> tuple[str, ...]:
    declared = (code.name for check in CHECKS for code in check.codes if code.severity == severity)
    return tuple(sorted({*declared, *raised_elsewhere}))


WARNING_CODES = _codes("warning", OTHER_WARNING_CODES)
NOTE_CODES = _codes("note", OTHER_NOTE_CODES)
