"""Every finding's code: those that the checks declare, and those that are raised elsewhere."""

from mmlu_post.analysis.health import CHECKS
from mmlu_post.analysis.health.check import Code
from mmlu_post.core.vocabulary import OTHER_NOTE_CODES, OTHER_WARNING_CODES


def _all_codes() -> list[Code]:
    codes = [Code(name, "warning") for name in OTHER_WARNING_CODES]
    codes += [Code(name, "note") for name in OTHER_NOTE_CODES]
    # Two checks may share a code.
    declared = dict.fromkeys(code for check in CHECKS for code in check.codes)
    by_place = {code.place: code for code in declared if code.place is not None}
    for place in sorted(by_place):
        codes.insert(place, by_place[place])
    return codes + [code for code in declared if code.place is None]


_CODES = _all_codes()
WARNING_CODES = tuple(code.name for code in _CODES if code.severity == "warning")
NOTE_CODES = tuple(code.name for code in _CODES if code.severity == "note")
