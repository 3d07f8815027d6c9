"""What the JSON files of all commands share."""

from typing import Any

import msgspec

from mmlu_post.analysis.health.scope import signature
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.core.run import RunInfo
from mmlu_post.version import FILE_HEADER

Document = dict[str, Any]


def document(**fields: Any) -> Document:
    """Plain data, as it will read back: NaN and infinity become null."""
    plain: Document = msgspec.json.decode(msgspec.json.encode(FILE_HEADER | fields))
    return plain


def json_text(content: Document) -> str:
    return msgspec.json.format(msgspec.json.encode(content), indent=2).decode() + "\n"


def run_fields(info: RunInfo, name: str) -> Document:
    return {
        "run_id": info.run_id,
        "name": name,
        "benchmark": info.benchmark.title,
        **msgspec.structs.asdict(info.settings),
        "dataset": info.dataset and info.dataset.name,
        "n_runs": len(info.pool.scores) if info.pool else 1,
    }


def paired_runs(pairing: Pairing) -> list[Document]:
    labels = pairing.review.origin
    return [
        run_fields(run.info, name)
        | {"signature": signature(run.info.settings, run.scope, len(run), labels)}
        for run, name in zip(pairing.runs, pairing.names, strict=True)
    ]


def mismatches(pairing: Pairing) -> list[Document]:
    """Only allowed ones get this far."""
    return [
        {"setting": row.setting, "values": row.values, "allowed": True}
        for row in pairing.settings
        if row.status == "allowed"
    ]


def pairing_fields(pairing: Pairing) -> Document:
    return {
        "paired": pairing.paired,
        "complete": pairing.complete,
        "scope": pairing.phrase,
        "labels": pairing.review.origin,
        "labels_status": pairing.review.status,
        "mismatches": mismatches(pairing),
        "settings": pairing.settings,
    }
