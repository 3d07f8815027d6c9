"""Checks on generated answers."""

from collections.abc import Iterator

from mmlu_post.analysis.health.evidence import Evidence, graded
from mmlu_post.analysis.letters import unanswered_rows
from mmlu_post.model.findings import Finding
from mmlu_post.model.samples import NO_OPTION

MAX_UNANSWERED = 0.02
MAX_MISREAD = 0.01


def unanswered(evidence: Evidence) -> Iterator[Finding]:
    count = int(unanswered_rows(evidence.run.samples).sum())
    if count and evidence.run.info.picks_known:
        yield graded(
            "unanswered",
            f"{evidence.share(count)} replies hold no letter to be found, and score as wrong. "
            "Read them in samples.parquet; more tokens or a chat template often help.",
            serious=count > MAX_UNANSWERED * evidence.overall.n,
        )


def extraction_loss(evidence: Evidence) -> Iterator[Finding]:
    samples = evidence.run.samples
    read, key = samples.reextracted_pick, samples.key
    lost = int((~samples.correct & (read == key) & (read != NO_OPTION)).sum())
    other = samples.without("reply").where(samples.correct & (read != key) & (read != NO_OPTION))
    # An option with the key's very text is no wrong answer.
    texts = zip(other.values("choices"), other.reextracted_pick, other.key, strict=True)
    gifted = sum(choices[picked] != choices[right] for choices, picked, right in texts)
    if lost or gifted:
        facts = (
            [f"{evidence.share(lost)} replies give the right letter but scored 0"] if lost else []
        )
        facts += (
            [f"{evidence.share(gifted)} replies give a wrong letter but scored 1"] if gifted else []
        )
        yield graded(
            "extraction_loss",
            f"{', and '.join(facts)}. See the reextracted score, and mend the task's filter.",
            serious=lost + gifted > MAX_MISREAD * evidence.overall.n,
        )
