"""Give a stored run what the release that wrote it did not record."""

from msgspec.structs import replace

from mmlu_post.core.run import Kinship, RunInfo

# Up to 0.3.0, nothing but `why_no_redux` told how a benchmark was made from MMLU. These are the
# very texts in those files, so they stay as they are if the catalogue's are reworded.
_KINSHIP_UP_TO_0_3: dict[str | None, Kinship] = {
    "MMLU-Pro has its own questions": "reworked",
    "MMMLU has its own text of them": "translated",
    "Global-MMLU has its own text of them": "translated",
    "Global-MMLU-Lite has its own text of them": "translated",
}


def with_kinship(info: RunInfo) -> RunInfo:
    kinship = _KINSHIP_UP_TO_0_3.get(info.benchmark.why_no_redux)
    if kinship is None:
        return info
    return replace(info, benchmark=replace(info.benchmark, made_from_mmlu=kinship))
