"""Give a stored run what the release that wrote it did not record."""

from msgspec.structs import replace

from mmlu_post.catalogue.metrics import is_not_run
from mmlu_post.core.findings import warning
from mmlu_post.core.run import Kinship, RunInfo
from mmlu_post.readers.dead_scores import with_dead_twins_marked

# Up to 0.3.0, nothing but `why_no_redux` told how a benchmark was made from MMLU. These are the
# very texts in those files, so they stay as they are if the catalogue's are reworded.
_KINSHIP_UP_TO_0_3: dict[str | None, Kinship] = {
    "MMLU-Pro has its own questions": "reworked",
    "MMMLU has its own text of them": "translated",
    "Global-MMLU has its own text of them": "translated",
    "Global-MMLU-Lite has its own text of them": "translated",
}


def migrated(info: RunInfo) -> RunInfo:
    return with_dead_twins_marked(_without_lengths_not_run(_with_kinship(info)))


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
