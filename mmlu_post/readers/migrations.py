"""Give a stored run what the release that wrote it did not record."""

from msgspec.structs import replace

from mmlu_post.catalogue.metrics import is_a_length, is_not_run
from mmlu_post.core.findings import warning
from mmlu_post.core.run import Kinship, OtherScore, RunInfo
from mmlu_post.readers.dead_scores import with_dead_twins_marked
from mmlu_post.readers.lengths import of_one_length
from mmlu_post.stats.outcomes import Tally

# Up to 0.3.0, nothing but `why_no_redux` told how a benchmark was made from MMLU. These are the
# very texts in those files, so they stay as they are if the catalogue's are reworded.
_KINSHIP_UP_TO_0_3: dict[str | None, Kinship] = {
    "MMLU-Pro has its own questions": "reworked",
    "MMMLU has its own text of them": "translated",
    "Global-MMLU has its own text of them": "translated",
    "Global-MMLU-Lite has its own text of them": "translated",
}


_UP_TO_0_3 = ("mmlu-post 0.1.", "mmlu-post 0.2.", "mmlu-post 0.3.")


def migrated(info: RunInfo, generator: str) -> RunInfo:
    """`generator` names the release that wrote the file."""
    info = with_dead_twins_marked(_without_lengths_not_run(_with_kinship(info)))
    if not generator.startswith(_UP_TO_0_3):
        return info
    return replace(_with_lengths_apart(info), by_older_rules=True)


def _with_lengths_apart(info: RunInfo) -> RunInfo:
    """Up to 0.3.0, each of RULER's lengths claimed the questions of all, and kept none."""
    n_lengths = len({scoring.metric for scoring in info.scorings})
    if not is_a_length(info.scoring.metric) or n_lengths < 2:
        return info
    reported = tuple(of_one_length(report, n_lengths) for report in info.reported)
    n = sum(report.n or 0 for report in reported)
    others = tuple(_on_questions(other, n) for other in info.other_scores)
    info = replace(info, reported=reported, other_scores=others)
    had_samples = any(finding.code == "other_aggregate" for finding in info.findings)
    if not had_samples:
        return info
    kind, fix = "audit", "Audit the logs again."
    if info.without_text:
        kind, fix = "baseline file", "Write it again from the logs, with audit --baseline-file."
    message = f"The {kind} is from an older release, which kept only each length's total. {fix}"
    return info.noting(warning("outdated_file", message))


def _on_questions(other: OtherScore, n: int) -> OtherScore:
    tally = Tally.of_stated(other.tally.value, None, n, other.about.scale)
    return replace(other, n_correct=None, n=n, summed=tally)


def _without_lengths_not_run(info: RunInfo) -> RunInfo:
    """Up to 0.3.0, RULER's mark for those was taken for a score."""
    others = [
        other for other in info.other_scores if not is_not_run(other.metric, other.tally.value)
    ]
    info = replace(info, other_scores=tuple(others))
    length = info.scoring.metric
    if not any(is_not_run(length, report.accuracy) for report in info.reported):
        return info
    message = f"The length {length} was not run, and its -1 is no score. Audit the logs again."
    return info.noting(warning("dead_score", message, voids_score=True))


def _with_kinship(info: RunInfo) -> RunInfo:
    kinship = _KINSHIP_UP_TO_0_3.get(info.benchmark.why_no_redux)
    if kinship is None:
        return info
    return replace(info, benchmark=replace(info.benchmark, made_from_mmlu=kinship))
