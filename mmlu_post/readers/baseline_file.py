"""The rows of a file from `audit --baseline-file`. Its columns are a stored format."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mmlu_post.core.ids import CHECKSUM_MARK
from mmlu_post.core.samples import SCHEMA as SAMPLES
from mmlu_post.core.samples import Samples
from mmlu_post.stats.outcomes import Integers

TABLE = "baseline"
COPIED = (
    *("subject", "task", "doc_id", "key", "pick", "correct", "reextracted_pick", "loglikelihoods"),
    *("mmlu_subject", "mmlu_row", "culturally_sensitive"),
    *("value", "denominator", "weight", "stratum"),
)
SCHEMA = pa.schema(
    {
        **{name: SAMPLES.field(name).type for name in COPIED},
        **dict.fromkeys(("question_id", "other_question_id"), pa.binary(8)),
        "prompt_checksum": pa.uint32(),
        "n_options": pa.int32(),
        "turn": pa.int32(),  # Among the repeats of one question, in the order of their texts.
        "plan_stratum": pa.int32(),  # 0 and 1 without bands, and from 2 with them.
    }
)


class StoredRows(NamedTuple):
    samples: Samples
    plan_strata: Integers | None = None  # Only a baseline file has them.


def samples_in(table: Any) -> StoredRows:
    """The samples have options that are blank."""
    columns = {name: table[name].to_pylist() for name in SCHEMA.names}
    for name in ("question_id", "other_question_id"):
        columns[name] = [None if digest is None else digest.hex() for digest in columns[name]]
    columns["prompt_hash"] = [
        None if checksum is None else f"{CHECKSUM_MARK}{checksum}"
        for checksum in columns.pop("prompt_checksum")
    ]
    columns["choices"] = [
        _blank_options(n_options, turn)
        for n_options, turn in zip(columns.pop("n_options"), columns.pop("turn"), strict=True)
    ]
    plan_strata = columns.pop("plan_stratum")
    return StoredRows(Samples.from_columns(**columns), np.array(plan_strata, np.intp))


def _blank_options(n_options: int, turn: int) -> tuple[str, ...]:
    """Their width is the turn, so that the repeats of a question sort as their texts did."""
    blank = " " * turn
    return (blank,) * n_options
