"""Checks that no stretch of the run went otherwise than the rest."""

from collections.abc import Iterator

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.core.findings import Finding, warning
from mmlu_post.phrases import listed, percent

MAX_LOST = 0.05  # With more, the score is as much the server's as the model's.


def outage(evidence: Evidence) -> Iterator[Finding]:
    lost = evidence.outage
    if not lost.any():
        return
    subjects = evidence.run.samples.subjects
    where = ""
    if len(subjects.names) > 1:
        affected = [name for name, n_lost in subjects.count(lost).items() if n_lost]
        where = f", in {listed(affected)}"
    rest = evidence.run.info.metric.text(evidence.outcomes.take(~lost).tally().value)
    yield warning(
        "outage",
        f"{evidence.share(int(lost.sum()))} replies are empty one after another{where}, as "
        f"when a server is down. They score as wrong, and the others score {rest}. Ask those "
        "questions again, without the cache if you used one.",
        voids_score=bool(lost.mean() > MAX_LOST),
    )


def score_shifts(evidence: Evidence) -> Iterator[Finding]:
    if shift := evidence.shift:
        where = " of each subject" if len(evidence.subjects) > 1 else ""
        yield warning(
            "score_shifts",
            f"The first {shift.cut:,} answers{where} score {percent(shift.earlier.value)}, and the "
            f"other {shift.later.n:,} score {percent(shift.later.value)}. The run used "
            "--use_cache, which does not know whose answers it holds, so some may be another "
            "model's or backend's. Run it again with a cache of its own.",
        )


CHECKS = (
    Check(outage, [Code("outage", "warning")], needs=["replies"]),
    Check(
        score_shifts,
        [Code("score_shifts", "warning")],
        needs=["samples"],
        misled_by_a_plan=True,
    ),
)
