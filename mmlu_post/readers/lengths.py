"""RULER counts the questions of all lengths together. A whole run has as many of each."""

from msgspec.structs import replace

from mmlu_post.core.run import TaskReport


def of_one_length(report: TaskReport, n_lengths: int) -> TaskReport:
    if n_lengths < 2:
        return report
    if not report.n or report.n != report.size or report.n % n_lengths:
        return replace(report, n=None, size=None)
    return replace(report, n=report.n // n_lengths, size=report.n // n_lengths)
