"""What a document says of the MMLU question that it was made from."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_SAMPLE_ID = re.compile(r"(?P<subject>\w+)/test/(?P<row>[0-9]{1,9})")
_SENSITIVE = {"CS": True, "CA": False}


class Ancestry(NamedTuple):
    """Three fields of a `Sample`."""

    mmlu_subject: str | None = None
    mmlu_row: int | None = None
    culturally_sensitive: bool | None = None


_UNKNOWN = Ancestry()


def ancestry(doc: Mapping[str, object]) -> Ancestry:
    """MMLU-Pro names the subject in `src`, and Global-MMLU the row in `sample_id`."""
    if "src" in doc and (source := str(doc["src"])).startswith("ori_mmlu-"):
        return Ancestry(mmlu_subject=source.removeprefix("ori_mmlu-"))
    if "sample_id" in doc and (match := _SAMPLE_ID.fullmatch(str(doc["sample_id"]))):
        sensitive = _SENSITIVE.get(str(doc.get("cultural_sensitivity_label")))
        return Ancestry(match["subject"], int(match["row"]), sensitive)
    return _UNKNOWN
