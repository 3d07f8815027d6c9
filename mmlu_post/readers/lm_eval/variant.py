"""One variant of a call of lm_eval, as a source."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.findings import Finding, note
from mmlu_post.phrases import listed
from mmlu_post.privacy import holds_secret
from mmlu_post.readers.agreement import scores_disagree
from mmlu_post.readers.lm_eval.call_keys import chosen_samples, merge_key, model_key, rerun_key
from mmlu_post.readers.lm_eval.joining import by_task, completed
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.prompts import find_prompt
from mmlu_post.readers.lm_eval.reader import LmEvalRun
from mmlu_post.readers.lm_eval.reports import reported_accuracy
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile
from mmlu_post.readers.lm_eval.settings import run_settings
from mmlu_post.readers.source import KNOWN, OTHER, RELATIVE, Part, Source


class Variant(Struct, frozen=True):
    """One variant of one call."""

    call: Call
    tasks: tuple[Task, ...]
    files: tuple[SamplesFile, ...]

    @property
    def results(self) -> Results | None:
        return self.call.results if self.tasks[0].family else None

    @property
    def has_secret(self) -> bool:
        in_names = any(holds_secret(file.path.name) for file in self.files)
        return in_names or (self.results is not None and self.results.holds_secret)

    def source(self, findings: tuple[Finding, ...] = (), *, secret: bool = False) -> Source:
        call, results, tasks, first = self.call, self.results, self.tasks, self.tasks[0]
        reruns = reported = part = group = None
        if results:
            settings = run_settings(results, tasks)
            reruns = rerun_key(call.path.parent, results, settings, tasks)
            reported = reported_accuracy(results, tasks)
            group = results.group_of(tasks)
            key = merge_key(results, settings, tasks)
            # A file that holds several tasks cannot give up just one of them.
            if key and all(
                len(f.tasks) == 1 and all(t.name for t in f.tasks.values()) for f in self.files
            ):
                kind = "+" if self.files else "-"
                is_chosen = bool(chosen_samples(results, settings, tasks))
                part = Part(
                    key + kind + "~" * is_chosen, self, _completed if is_chosen else _joined
                )
        else:
            settings = replace(call.settings_in_names, task=first.family, split=first.split)
        related = results.is_related(first) if results else "mmlu" in str(first.name).lower()
        run = LmEvalRun(
            call.path,
            results,
            tasks,
            self.files,
            settings,
            secret or self.has_secret,
            findings or call.findings,
        )
        return Source(
            path=call.path,
            settings=settings,
            tasks=tuple(task.name for task in tasks if task.name),
            has_samples=bool(self.files),
            read=run.read,
            time=call.stamp or settings.date or "",
            rerun_key=reruns,
            reported=reported,
            files=tuple(file.path for file in self.files),
            standing=KNOWN if first.known else RELATIVE if related else OTHER,
            part=part,
            title=group or (first.family if first.known or tasks[1:] else first.name) or "mmlu",
            model_key=model_key(results, settings) if results else str(call.path),
            find_prompt=partial(find_prompt, self.files),
        )


def _completed(calls: Sequence[Variant]) -> Source | None:
    """Calls made with --samples are one run if they have each question of a task just once."""
    results = completed([(call.results, call.files) for call in calls])
    if results is None:
        return None
    tasks = {str(task.name): task for call in calls for task in call.tasks}
    files = tuple(file for call in calls for file in call.files)
    said = f"This run is made of {len(calls)} calls of lm_eval whose --samples complete each other."
    return _as_one(calls, results, tasks, files, (note("merged_calls", said),))


def _as_one(
    calls: Sequence[Variant],
    results: Results,
    tasks: Mapping[str, Task],
    files: tuple[SamplesFile, ...],
    findings: tuple[Finding, ...],
) -> Source:
    folder, newest = os.path.commonpath([c.call.path.path.parent for c in calls]), calls[-1].call
    whole = Call(newest.path.at(PurePath(folder)), results, newest.stamp)
    variant = Variant(whole, tuple(tasks[name] for name in sorted(tasks)), files)
    return variant.source(findings, secret=any(call.has_secret for call in calls))


def _joined(calls: Sequence[Variant]) -> Source | None:
    """As if one call had done it all. They come oldest first, and a task takes its newest."""
    if len({tuple(task.name for task in call.tasks) for call in calls}) < 2:
        return None  # They are reruns.
    owner = {str(task.name): (task, call) for call in calls for task in call.tasks}
    newest = calls[-1]
    assert newest.results is not None
    owners = {name: call.results for name, (_, call) in owner.items() if call.results}
    results = by_task(owners, newest.results)
    files = tuple(
        file
        for call in calls
        for file in call.files
        if all(owner[str(task.name)][1] is call for task in file.tasks.values())
    )
    replaced = [
        (t, call) for call in calls for t in call.tasks if owner[str(t.name)][1] is not call
    ]
    message = f"This run is made of {len(calls)} calls of lm_eval with the same settings."
    if repeated := sorted({str(task.name) for task, _ in replaced}):
        message += f" Of those that repeat {listed(repeated)}, the newest counts."
    findings = (note("merged_calls", message), *_repeats_disagree(replaced, results, newest))
    return _as_one(calls, results, {name: own[0] for name, own in owner.items()}, files, findings)


def _repeats_disagree(
    replaced: Sequence[tuple[Task, Variant]], merged: Results, newest: Variant
) -> Iterator[Finding]:
    pairs = [
        (old, new)
        for task, call in replaced
        if call.results
        and (old := reported_accuracy(call.results, [task]))
        and (new := reported_accuracy(merged, [task]))
    ]
    if n := sum(old[1] for old, _ in pairs):
        earlier = sum(old[0] * old[1] for old, _ in pairs) / n
        later = sum(new[0] * old[1] for old, new in pairs) / n
        scores = [(earlier, "in the earlier calls"), (later, "in the later ones")]
        if doubt := scores_disagree(run_settings(merged, newest.tasks), scores, n):
            yield doubt
