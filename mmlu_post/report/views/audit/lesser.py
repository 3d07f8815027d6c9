"""The parts of an audit's report that few readers need: lesser scores, letters, settings."""

from typing import Any

from mmlu_post.analysis.audit.detail import AuditResult
from mmlu_post.analysis.health.scope import task_version
from mmlu_post.phrases import NOT_RECORDED, counted, listed, percent, points, yes_or_no
from mmlu_post.report.views.blocks import (
    NONE,
    Axis,
    Chart,
    Charts,
    Column,
    Mark,
    Point,
    Section,
    Table,
    Text,
    label,
)
from mmlu_post.report.views.wording import share_cells

SCORE_TITLES = {
    "macro": "Mean of the subjects",
    "whole": "On the whole benchmark",
    "reextracted": "As we read the replies",
    "reviewed": "On the reviewed questions",
    "clean": "On those that are not faulty",
    "corrected": "On those, and on corrected keys",
    "unflagged": "Without the known faults",
    "adjusted": "Without faulty questions",
}


def all_scores(result: AuditResult, interval: Column) -> Section:
    rows = [
        [SCORE_TITLES.get(name, "On all questions"), *share_cells(score), f"{score.n:,}", name]
        for name, score in result.scores.items()
    ]
    columns = [
        label(""),
        Column("Score"),
        interval,
        Column("Questions"),
        label("Name in the files"),
    ]
    reasons = result.omitted_scores
    omitted = (
        f"There is no {listed(names, 4, 'or')} score: {why}."
        for why in dict.fromkeys(reasons.values())
        for names in [[name for name in reasons if reasons[name] == why]]
    )
    mix = (
        "The reviewed questions have another mix of subjects than the whole, so hold the scores on "
        "them against each other only."
    )
    title, aside = (
        "Other ways to count",
        " ".join([mix] * ("clean" in result.scores) + list(omitted)),
    )
    return Section("all-scores", title, [Table(title, columns, rows), Text(aside, "aside")])


def memorisation(result: AuditResult, counts: str) -> Section:
    keys = result.wrong_keys
    meaning = keys and (
        "Guessing or a letter bias gives the key about "
        f"{counted(round(keys.expected_key), 'time')}, and a model that had learnt the test would "
        "pick it more often. A low count is no proof of a clean model."
    )
    blocks = [Text(counts), Text(meaning or "", "aside")]
    return Section("wrong-keys", "Does it repeat the wrong keys?", blocks)


def letters(result: AuditResult) -> Section:
    rows = [
        {
            label("Letter"): row.letter,
            "Is the key": percent(row.key_share),
            "Is picked": percent(row.pick_share),
            "Score where it is the key": NONE if row.recall is None else percent(row.recall),
        }
        for row in result.letters
    ]
    marks = [
        [Mark(0, row.key_share, row.key_share, "second"), Mark(0, row.pick_share, row.pick_share)]
        for row in result.letters
    ]
    legend = {"second": "Is the key, %", "main": "Is picked, %"}
    table = Table.of("Letters", rows, marks=marks, legend=legend)
    return Section("letters", "Does it favour a letter?", [table])


def calibration(result: AuditResult) -> Section:
    title, fit = "Is it as sure as it is right?", result.calibration
    if fit is None:
        return Section("calibration", title, [])
    lead = (
        f"On average it gives its pick {percent(fit.mean_confidence)}, and {percent(fit.accuracy)} "
        f"of the picks are right. Its RMS calibration error, the typical gap between the two, is "
        f"{points(fit.rms_error)} points. Chance alone can give a calibrated model about 5."
    )
    curve = [(b.confidence, Mark(b.accuracy, b.accuracy, b.accuracy)) for b in fit.reliability]
    dots = [Point(*pair) for pair in curve]
    axis, heading = Axis.over([0, 1]), "Right, % (dashed: as often as it is sure)"
    chart = Chart(heading, "Confidence, %", axis, axis, dots, curve, [(0, 0), (1, 1)])
    rows = (
        {
            label("Confidence"): f"{points(band.low, 0)} to {percent(band.high, 0)}",
            "Questions": f"{band.n:,}",
            "Mean confidence": percent(band.confidence),
            "Right": percent(band.accuracy),
        }
        for band in fit.reliability
    )
    return Section(
        "calibration", title, [Text(lead), Charts([chart]), Table.of("Calibration", rows)]
    )


def settings(result: AuditResult) -> Section:
    s = result.run.info.settings
    logged = s.backend is not None  # With a results file, what is absent was not used.
    unset = "none" if logged else None
    facts = {
        "Model": s.model,
        "Backend": s.backend,
        "Revision": " ".join(filter(None, [s.revision, s.commit])) or None,
        "dtype": s.dtype,
        "Quantisation": s.quantization or (unset and "none set"),
        "Adapter": s.adapter or unset,
        "Harness": f"{s.harness} {s.harness_version or f'(version {NOT_RECORDED})'}",
        "Task": s.task,
        "Task version": task_version(s),
        "Split": s.split,
        "Shots": s.num_fewshot,
        "Metric": s.metric,
        "Filter": s.filter,
        "Chat template": yes_or_no(s.chat_template),
        "System instruction": yes_or_no(s.system_instruction),
        "Generation": None if s.generation is None else _pairs(s.generation) or "none",
        "Limit": f"{s.limit:g}" if s.limit else unset,
        "Seeds": _pairs(s.seeds) or None,
        "Run id": result.run.run_id,
    }
    rows = [[name, NOT_RECORDED if value is None else str(value)] for name, value in facts.items()]
    table = Table("Settings", [label("Setting"), label("Value")], rows)
    aside = Text("This line says how the score was made. Paste it beside the score.", "aside")
    return Section("settings", "Settings", [table, aside, Text(result.signature, "code")])


def _pairs(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in settings.items())
