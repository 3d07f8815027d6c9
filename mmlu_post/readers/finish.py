"""The steps that every reader takes with its samples, whatever the format."""

from mmlu_post.core.findings import note
from mmlu_post.core.run import Run, RunInfo, build_run
from mmlu_post.core.samples import Samples
from mmlu_post.replies.reasoning import without_cut_off_readings


def finished(
    info: RunInfo, samples: Samples, repeats: int = 0, model_folders: tuple[str, ...] = ()
) -> Run:
    samples = without_cut_off_readings(samples, info.settings)
    run = build_run(info, samples, model_folders)
    findings = []
    if repeats:
        message = f"Rows that repeat another exactly: {repeats:,}. Each counts once."
        findings.append(note("duplicate_rows", message))
    return run.with_findings(findings)
