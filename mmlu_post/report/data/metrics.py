"""A result's figures as one flat dictionary, for an experiment tracker."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mmlu_post.report.data.documents import Document
from mmlu_post.report.data.tables import Tables

Metrics = dict[str, float]

_BOUNDS = ("low", "high")
_COMPARED = ("n", "accuracy", "baseline_accuracy", "p_holm", "gate_passed", "difference")
_FIDELITY = ("recovery", "changed", "kl_mean", "kl_median")


def _flat(summary: Document, figures: Mapping[str, Any]) -> Metrics:
    """What is unknown is left out. Names keep to the characters that MLflow allows."""
    warnings = sum(finding["severity"] == "warning" for finding in summary["findings"])
    metrics: Metrics = {}
    for name, value in _leaves({**figures, "warnings": warnings}):
        key = re.sub(r"[^\w./-]+|\.(?=\.)", "_", name)
        while key in metrics:
            key += "_"
        metrics[key] = float(value)
    return metrics


def _leaves(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}/")
        elif value is not None:
            yield prefix + name, value


def _bounded(name: str, row: Mapping[str, Any] | None, field: str) -> dict[str, Any]:
    if not row:
        return {}
    return {name: row[field]} | {f"{name}_{bound}": row[bound] for bound in _BOUNDS}


def audit_metrics(summary: Document, tables: Tables) -> Metrics:
    by_task = {row["task"]: row["value"] for row in summary["tasks"] if row["leads"]}
    scores, misses = summary["scores"], summary.get("misses", {})
    if not scores:
        return _flat(summary, {"task": by_task})
    figures = {"n": scores["all"]["n"]}
    for name, score in scores.items():
        figures |= _bounded("accuracy" if name == "all" else name, score, "accuracy")
    figures |= {
        "misses": {name: misses[name] for name in ("total", "flagged", "unanswered")},
        "calibration_error": (summary["calibration"] or {}).get("rms_error"),
        "category": {name: score["accuracy"] for name, score in summary["categories"].items()},
        "subject": {row["subject"]: row["accuracy"] for row in tables["margins"].to_pylist()},
    }
    if len(by_task) > 1:
        figures["task"] = by_task
    return _flat(summary, figures)


def _candidate(row: Mapping[str, Any]) -> dict[str, Any]:
    figures = {name: row[name] for name in (*_COMPARED, *_FIDELITY)}
    return figures | _bounded("difference", row, "difference")


def compare_metrics(summary: Document, tables: Tables) -> Metrics:
    (row,) = tables["comparisons"].to_pylist()
    figures = _candidate(row) | _bounded("adjusted", summary.get("adjusted"), "value")
    suite = summary["suite"]
    if len(suite["tasks"]) > 1:
        figures["task"] = {task["task"]: task["difference"] for task in suite["tasks"]}
        figures["suite"] = _bounded("recovery", suite["recovery"], "value")
        figures["suite"] |= _bounded("difference", suite["difference"], "value")
    return _flat(summary, figures)


def candidates_metrics(summary: Document, tables: Tables) -> Metrics:
    candidates = {row["name"]: _candidate(row) for row in tables["comparisons"].to_pylist()}
    return _flat(summary, {"candidate": candidates, "gate_passed": summary["gate_passed"]})


def rank_metrics(summary: Document, tables: Tables) -> Metrics:
    kept = ("rank_best", "rank_worst", "gap_to_english")
    runs = {
        row["name"]: _bounded("accuracy", row, "accuracy") | {name: row[name] for name in kept}
        for row in summary["ranks"]
    }
    mean = _bounded("language_mean", summary["language_mean"], "accuracy")
    return _flat(summary, {"n": summary["n"], "run": runs, **mean})


def trend_metrics(summary: Document, tables: Tables) -> Metrics:
    ends = {"best": summary["best"], "last": summary["checkpoints"][-1]}
    kept = ("step", "accuracy", "key_probability")
    figures = {end: {name: row[name] for name in kept} for end, row in ends.items()}
    return _flat(summary, _bounded("change", summary["change"], "value") | figures)


def suspects_metrics(summary: Document, tables: Tables) -> Metrics:
    return _flat(
        summary, {**(summary["validation"] or {}), "n_unreviewed": summary["n_unreviewed"]}
    )
