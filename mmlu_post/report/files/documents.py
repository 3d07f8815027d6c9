"""Results as JSON."""

from typing import Any

import msgspec

from mmlu_post.analysis.audit import AuditResult
from mmlu_post.analysis.compare import CompareResult, Group
from mmlu_post.analysis.figures import Figures, Paired
from mmlu_post.analysis.pairing import Pairing
from mmlu_post.analysis.rank import Entry, RankResult, Standing
from mmlu_post.analysis.scope import signature
from mmlu_post.model.run import RunInfo
from mmlu_post.version import FILE_HEADER

Document = dict[str, Any]


def document(**fields: Any) -> Document:
    """Plain data, as it will read back: NaN and infinity become null."""
    plain: Document = msgspec.json.decode(msgspec.json.encode(FILE_HEADER | fields))
    return plain


def json_text(content: Document) -> str:
    return msgspec.json.format(msgspec.json.encode(content), indent=2).decode() + "\n"


def _run(info: RunInfo, name: str) -> Document:
    settings = msgspec.structs.asdict(info.settings)
    return {
        "run_id": info.run_id,
        "name": name,
        "benchmark": info.benchmark.title,
        **settings,
        "dataset": info.dataset and info.dataset.name,
    }


def audit_document(result: AuditResult) -> Document:
    calibration = result.calibration and {
        **msgspec.structs.asdict(result.calibration),
        "reliability": [band._asdict() for band in result.calibration.reliability],
    }
    return document(
        signature=result.signature,
        run=_run(result.run.info, result.run.name),
        complete=result.scope.complete,
        scope=result.scope.phrase,
        confidence=result.confidence,
        labels=result.review.origin,
        labels_status=result.review.status,
        scores=result.scores,
        reextraction=None
        if result.unread_replies is None
        else {"unread": result.unread_replies, "lower_bound": result.reextracted_is_lower_bound},
        omitted_scores=result.omitted_scores,
        other_scores=[
            {"metric": metric, "filter": filter_name, **msgspec.structs.asdict(score)}
            for metric, filter_name, score in result.other_scores
        ],
        categories=result.categories,
        misses=result.misses,
        letters=result.letters,
        calibration=calibration,
        findings=result.findings,
    )


def paired_runs(pairing: Pairing) -> list[Document]:
    return [
        _run(checked.info, name)
        | {
            "signature": signature(
                checked.info.settings, checked.scope, len(checked), pairing.review.origin
            )
        }
        for checked, name in zip(pairing.runs, pairing.names, strict=True)
    ]


def mismatches(pairing: Pairing) -> list[Document]:
    """Only allowed ones get this far."""
    return [
        {"setting": row.setting, "values": row.values, "allowed": True}
        for row in pairing.settings
        if row.status == "allowed"
    ]


def _pairing(pairing: Pairing) -> Document:
    return {
        "paired": pairing.paired,
        "complete": pairing.complete,
        "scope": pairing.phrase,
        "labels": pairing.review.origin,
        "labels_status": pairing.review.status,
        "mismatches": mismatches(pairing),
        "settings": pairing.settings,
    }


def _figures(figures: Figures) -> Document:
    return dict.fromkeys(Paired.__struct_fields__) | msgspec.structs.asdict(figures)


def _group(group: Group) -> Document:
    figures = _figures(group.figures)
    # A verdict for each of many groups would invite the false alarms that Holm's test prevents.
    for name in ("verdict", "within_tie_margin", "thin_evidence"):
        del figures[name]
    return {**figures, "p_holm": group.p_holm, "significant": group.significant}


def compare_document(result: CompareResult) -> Document:
    baseline, candidate = paired_runs(result.pairing)
    lacking, extra = result.unpaired
    return document(
        **_figures(result.overall),
        tie=result.tie,
        confidence=result.confidence,
        gate=result.gate,
        reviewed=result.reviewed,
        clean=result.clean,
        adjusted=result.adjusted,
        flagged_flips=result.flagged_flips,
        categories={group.name: _group(group) for group in result.categories},
        unpaired={"baseline": lacking.total(), "candidate": extra.total()},
        unpaired_by_subject={"baseline": lacking, "candidate": extra},
        baseline=baseline,
        candidate=candidate,
        **_pairing(result.pairing),
        findings=result.findings,
    )


STANDING_FIELDS = ("n", "accuracy", "low", "high", "rank_ub", "rank_best", "rank_worst")


def _standing(standing: Standing | None, prefix: str) -> Document:
    values: tuple[object, ...] = (None,) * len(STANDING_FIELDS)
    if standing:
        score = standing.score
        values = (score.n, score.accuracy, score.low, score.high, *standing.ranks)
    return {prefix + name: value for name, value in zip(STANDING_FIELDS, values, strict=True)}


def rank_row(entry: Entry, *, paired: bool) -> Document:
    return {
        "run_id": entry.info.run_id,
        "name": entry.name,
        "model": entry.info.settings.model,
        **_standing(entry.overall, ""),
        **_standing(entry.clean, "clean_"),
        "n_answered": entry.n_answered,
        "moved": entry.moved,
        **_standing(entry.reviewed, "reviewed_"),
        **{
            f"adjusted_{name}": getattr(entry.adjusted, name, None)
            for name in ("accuracy", "low", "high")
        },
        "paired": paired,
    }


def rank_document(result: RankResult) -> Document:
    return document(
        n=result.pairing.n,
        n_left_out=result.pairing.n_asked - result.pairing.n,
        confidence=result.confidence,
        ranks=[rank_row(entry, paired=result.pairing.paired) for entry in result.entries],
        runs=paired_runs(result.pairing),
        **_pairing(result.pairing),
        findings=result.findings,
    )
