"""Line several suites up, task by task."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.comparability import Incomparable, who_has_what
from mmlu_post.analysis.pairing.lineup import Pairing, Terms
from mmlu_post.analysis.tasks import unlabelled
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.grid import Model
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed


class Lined(NamedTuple):
    pairings: dict[str, Pairing]  # By task, each on the suites that have it.
    missing: list[str]  # The tasks that some suite lacks, or has in another form.
    findings: list[Finding]


def pair_tasks(
    suites: Sequence[Model[CheckedRun]],
    names: Sequence[str],
    terms: Terms,
    without: Collection[str | None],
    line_up: Callable[..., Pairing],  # Such as `pair`.
) -> Lined:
    """A task that cannot be lined up stops no other, unless none is left."""
    counted = [suite.counted for suite in suites]
    tasks = [t for t in dict.fromkeys(t for runs in counted for t in runs) if t not in without]
    pairings, missing, problems = {}, [], []
    findings = [
        replace(finding, run=name)
        for suite, name in zip(suites, names, strict=True)
        for finding in suite.findings
    ]
    unreadable = {(finding.run, finding.task) for finding in findings}
    for task in tasks:
        held = {name: runs[task] for name, runs in zip(names, counted, strict=True) if task in runs}
        lacking = [name for name in names if name not in held]
        missing += [task] * bool(lacking)
        said = f"There is no run of {task}. Run it too, or choose the tasks with --task."
        findings += [
            replace(warning("task_missing", said), run=name, task=task)
            for name in lacking
            if (name, task) not in unreadable
        ]
        if len({checked.info.run_id for checked in held.values()}) < 2:
            said = f"Left out {task}: one call of it stands for {listed(held)} alike."
            findings += [note("tasks_left_out", said)] * (len(held) > 1)
            continue
        try:
            runs, quiet = list(held.values()), terms._replace(findings=())
            pairings[task] = line_up(runs, unlabelled, quiet, names=list(held))
        except (Incomparable, InputError) as problem:
            problems.append(problem)
            missing += [task] * (not lacking)
            findings.append(replace(warning("task_missing", _why(task, problem)), task=task))
    if problems and not pairings and not any(without):
        raise problems[0]
    return Lined(pairings, missing, findings)


def _why(task: str, problem: Incomparable | InputError) -> str:
    if isinstance(problem, InputError):
        return f"Left out {task}. {' '.join(str(problem).splitlines())}"
    facts = (
        f"{row.setting} ({who_has_what(row.values, problem.names)})"
        for row in problem.rows
        if row.status == "mismatch" and row.setting in problem.to_allow
    )
    flags = " ".join(f"--allow-mismatch {setting}" for setting in problem.to_allow)
    return (
        f"Left out {task}, whose runs differ in {listed(facts)}. Run them alike, or pass {flags}."
    )


def no_shared_task(suites: Mapping[str, Model[CheckedRun]]) -> InputError:
    facts = (f"{name} has {listed(suite.counted)}" for name, suite in suites.items())
    return InputError(
        f"No task is in all of these runs: {'; '.join(facts)}.\nChoose the runs with --run."
    )
