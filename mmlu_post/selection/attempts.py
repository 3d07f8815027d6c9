"""Samples without their results file, which a later call has made good."""

from collections import defaultdict
from collections.abc import Sequence

from mmlu_post.core.findings import note
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.texts import Matcher


def without_failed_attempts(place: Place, texts: Sequence[str]) -> Place:
    """One stays if --run singles it out."""
    failed = set()
    for attempt, calls in calls_beside_attempts(place).items():
        is_one_model = len({call.model_key for call in calls}) == 1
        is_redone = any(call.has_samples and call.time > attempt.time for call in calls)
        matcher = Matcher([attempt, *calls], place.root)
        is_chosen = any(matcher.fitting(text) == [attempt] for text in texts)
        if is_one_model and is_redone and not is_chosen:
            failed.add(attempt)
    if not failed:
        return place
    times = listed(sorted({attempt.time for attempt in failed}))
    message = f"Left out the samples of {times}: they have no results file, and were run again."
    return place._replace(
        sources=[source for source in place.sources if source not in failed],
        findings=[*place.findings, note("runs_left_out", message)],
    )


def calls_beside_attempts(place: Place) -> dict[Source, list[Source]]:
    """For each run that lacks its results file, the whole calls of that task in its folder."""
    attempts = [source for source in place.sources if source.lacks_results and source.time]
    if not attempts:
        return {}
    calls = defaultdict(list)
    for source in place.sources:
        if not source.lacks_results:
            for task in source.tasks:
                calls[source.path.parent, task].append(source)
    beside = {}
    for attempt in attempts:
        of_its_tasks = [call for task in attempt.tasks for call in calls[attempt.path, task]]
        if of_its_tasks:
            beside[attempt] = list(dict.fromkeys(of_its_tasks))
    return beside
