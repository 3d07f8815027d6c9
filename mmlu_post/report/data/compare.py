"""A comparison's JSON and tables, for one candidate or several."""

from collections.abc import Sequence

import pyarrow as pa
from msgspec.structs import asdict

from mmlu_post.analysis.compare.detail import CompareResult, Flips, Group
from mmlu_post.analysis.compare.fidelity import Fidelity
from mmlu_post.analysis.compare.figures import Figures
from mmlu_post.analysis.compare.result import SuiteCandidates, SuiteComparison
from mmlu_post.analysis.tasks import model_ids
from mmlu_post.core.run import Benchmark, RunInfo, of_all_tasks
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.phrases import counted
from mmlu_post.report.data.documents import (
    Document,
    document,
    mismatches,
    paired_runs,
    pairing_fields,
    run_fields,
)
from mmlu_post.report.data.parquet import (
    BOOL,
    FLOAT,
    INT,
    TEXT,
    ArrowTable,
    from_rows,
    with_provenance,
)
from mmlu_post.report.data.tables import (
    TESTED_DIFFERENCE,
    Row,
    Tables,
    copied,
    label_columns,
    paired_provenance,
    probabilities,
    subject_columns,
    typed,
    with_bounds,
)
from mmlu_post.report.data.tasks import compared_tables, suite_fields

_ROLES = ("baseline_", "candidate_")


def _fidelity(fidelity: Fidelity) -> Document:
    return {
        **asdict(fidelity),
        **with_bounds("changed", fidelity.changed),
        **with_bounds("kl_mean", fidelity.kl_mean),
        **with_bounds("kl_median", fidelity.kl_median),
        "recovery": fidelity.recovery,
    }


def _group(group: Group) -> Document:
    figures = asdict(group.figures)
    # A verdict for each of many groups would invite the false alarms that Holm's test prevents.
    for name in ("verdict", "within_tie_margin", "thin_evidence"):
        del figures[name]
    return {
        **figures,
        "p_holm": group.p_holm,
        "significant": group.significant,
        "fidelity": _fidelity(group.fidelity),
    }


def compare_document(result: SuiteComparison) -> Document:
    fields = _lead_fields(result.lead) if result.lead else _leadless_fields(result)
    return document(**fields, suite=suite_fields(result), findings=result.findings)


def _leadless_fields(result: SuiteComparison) -> Document:
    """The figures are those of the tasks' mean."""
    suite, pairings = result.suite, [task.pairing for task in result.suite.tasks]
    title = f"the mean of {counted(sum(task.in_means for task in suite.tasks), 'task')}"
    runs = {}
    for role, own, name, run_id in zip(
        ("baseline", "candidate"),
        result.grid.models,
        result.names,
        model_ids(result.grid),
        strict=True,
    ):
        settings = of_all_tasks([checked.info.settings for checked in own.runs.values()])
        info = RunInfo(run_id=run_id, settings=settings, benchmark=Benchmark(title, None, None))
        runs[role] = run_fields(info, name)
    return {
        **(asdict(suite.mean) if suite.mean else {"difference": None}),
        "verdict": suite.verdict,
        "tie": result.tie,
        "confidence": result.confidence,
        "gate": result.gate,
        **runs,
        "paired": all(pairing.paired for pairing in pairings),
        "complete": all(pairing.complete for pairing in pairings),
        "planned": any(pairing.planned for pairing in pairings),
        "scope": title,
    }


def _whole(figures: Figures) -> Document:
    scores = {name: getattr(figures, name) for name in ("baseline_score", "candidate_score")}
    return {**asdict(figures.difference), "verdict": figures.verdict, **scores}


def _lead_fields(result: CompareResult) -> Document:
    baseline, candidate = paired_runs(result.pairing)
    lacking, extra = result.unpaired
    return dict(
        **asdict(result.overall),
        tie=result.tie,
        confidence=result.confidence,
        gate=result.gate,
        whole=result.whole and _whole(result.whole),
        planned=result.pairing.planned,
        fidelity=_fidelity(result.fidelity),
        reviewed=result.reviewed,
        clean=result.clean,
        adjusted=result.adjusted,
        flagged_flips=result.flagged_flips,
        categories={group.name: _group(group) for group in result.categories},
        unpaired={"baseline": lacking.total(), "candidate": extra.total()},
        unpaired_by_subject={"baseline": lacking, "candidate": extra},
        baseline=baseline,
        candidate=candidate,
        **pairing_fields(result.pairing),
    )


_FIDELITY = {
    **{
        name + bound: FLOAT
        for name in ("recovery", "changed", "kl_mean", "kl_median")
        for bound in ("", "_low", "_high")
    },
    **typed(INT, "n_changed", "n_near_ties", "n_changes_of_mind"),
}
_SUBJECTS = {
    **typed(TEXT, "subject", "category"),
    **typed(INT, "n", "both", "only_baseline", "only_candidate", "neither"),
    **typed(FLOAT, "baseline_accuracy", "candidate_accuracy"),
    **TESTED_DIFFERENCE,
    **_FIDELITY,
}


def _figures_row(figures: Figures, fidelity: Fidelity) -> Row:
    return {
        **asdict(figures),
        **asdict(figures.difference),
        **_fidelity(fidelity),
        **with_bounds("recovery", fidelity.recovery),
        "baseline_accuracy": figures.baseline_score.accuracy,
        "candidate_accuracy": figures.candidate_score.accuracy,
        "difference": figures.difference.value,
    }


def _subject_row(group: Group, category: str) -> Row:
    row = _figures_row(group.figures, group.fidelity)
    return asdict(group) | row | {"subject": group.name, "category": category}


def _flips_table(result: CompareResult, flips: Flips) -> ArrowTable:
    questions = flips.samples[0]
    columns = subject_columns(questions, result.pairing.categories)
    columns |= copied(questions, "question_id", "question", "choices", "key")
    for role, samples, shares in zip(_ROLES, flips.samples, flips.probabilities, strict=True):
        columns |= copied(samples, "pick", "correct", prefix=role)
        columns[f"{role}probability"] = probabilities(shares)
        columns |= copied(samples, "loglikelihoods", prefix=role)
    labels = result.pairing.review.marks.labels
    return pa.table(columns | label_columns([labels[row] for row in flips.rows]))


def _answers_table(result: CompareResult) -> ArrowTable:
    pairing, changes = result.pairing, result.changes
    run_id = pa.scalar(pairing.runs[1].info.run_id, TEXT)
    columns = {"run_id": pa.repeat(run_id, len(pairing.questions))}
    columns |= copied(pairing.questions, "subject", "question_id")
    picks = pairing.side_by_side(lambda samples: samples.pick)
    for role, picked, scored in zip(_ROLES, picks, pairing.outcomes, strict=True):
        columns[f"{role}pick"] = pa.array(picked, INT, mask=picked == NO_OPTION)
        are_hits = scored.values.dtype == bool
        columns[f"{role}correct"] = pa.array(
            scored.values if are_hits else [None] * len(scored), BOOL
        )
    unknown = ~(changes.near_tie | changes.change_of_mind)
    columns["kl"] = probabilities(changes.kl)
    return pa.table(columns | {"near_tie": pa.array(changes.near_tie, BOOL, mask=unknown)})


_COMPARISONS = {
    **typed(TEXT, "name", "run_id"),
    **typed(FLOAT, "accuracy", "difference", "low", "high", "p_holm"),
    "verdict": TEXT,
    **_FIDELITY,
    "gate_passed": BOOL,
    "n": INT,
    "baseline_accuracy": FLOAT,
    "paired": BOOL,
}


def _candidate_row(result: CompareResult, p_holm: float) -> Row:
    return {
        **_figures_row(result.overall, result.fidelity),
        "name": result.pairing.names[1],
        "run_id": result.pairing.runs[1].info.run_id,
        "accuracy": result.overall.candidate_score.accuracy,
        "p_holm": p_holm,
        "gate_passed": None if result.gate is None else result.gate.passed,
        "paired": result.pairing.paired,
    }


def _leadless_row(result: SuiteComparison, p_holm: float, *, with_mean: bool) -> Row:
    """Beside candidates that have the lead, a mean would be taken for that."""
    suite, row = result.suite, {"name": result.names[1], "run_id": model_ids(result.grid)[1]}
    figures: Row = {"gate_passed": None if result.gate is None else result.gate.passed}
    if with_mean:
        paired = all(task.pairing.paired for task in suite.tasks)
        figures |= {"verdict": suite.verdict, "p_holm": p_holm, "paired": paired}
        figures |= with_bounds("recovery", suite.recovery)
    if with_mean and (mean := suite.mean):
        figures |= asdict(mean.difference) | {"difference": mean.difference.value, "n": mean.n}
        figures["accuracy"] = mean.candidate_score.value
        figures["baseline_accuracy"] = mean.baseline_score.value
    return figures | row


def _over_candidates(results: Sequence[SuiteComparison], p_holm: Sequence[float]) -> Tables:
    leads = [result.lead for result in results if result.lead]
    rows = [
        _candidate_row(result.lead, p)
        if result.lead
        else _leadless_row(result, p, with_mean=not leads)
        for result, p in zip(results, p_holm, strict=True)
    ]
    tables = {"comparisons": from_rows(_COMPARISONS, rows)}
    if answers := [_answers_table(lead) for lead in leads if lead.pairing.paired]:
        tables["answers"] = pa.concat_tables(answers)
    return tables


def compare_tables(result: SuiteComparison) -> Tables:
    tables, lead = _over_candidates([result], [result.p_exact]), result.lead
    if lead:
        categories = lead.pairing.categories
        subjects = [_subject_row(group, categories[group.name]) for group in lead.subjects]
        tables["subjects"] = from_rows(_SUBJECTS, subjects)
    if lead and lead.flips is not None:
        tables["flips"] = _flips_table(lead, lead.flips)
    provenance = paired_provenance(result.suite.tasks[0].pairing, result.confidence)
    return with_provenance(tables, provenance) | compared_tables([result], result.confidence)


def candidates_tables(result: SuiteCandidates) -> Tables:
    pairings = [pair.suite.tasks[0].pairing for pair in result.comparisons]
    confidence, runs = result.comparisons[0].confidence, list(map(paired_runs, pairings))
    provenance = paired_provenance(pairings[0], confidence) | {
        "runs": [runs[0][0], *(pair[1] for pair in runs)],
        "mismatches": [row for pairing in pairings for row in mismatches(pairing)],
    }
    tables = with_provenance(_over_candidates(result.comparisons, result.p_holm), provenance)
    return tables | compared_tables(result.comparisons, confidence)


def candidates_document(result: SuiteCandidates) -> Document:
    pairs = zip(result.comparisons, result.p_holm, strict=True)
    return document(
        confidence=result.comparisons[0].confidence,
        gate_passed=None if result.comparisons[0].gate is None else not result.gate_failed,
        comparisons=[compare_document(pair) | {"p_holm": p_holm} for pair, p_holm in pairs],
        findings=result.findings,
    )
