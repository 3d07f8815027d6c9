"""Join the calls that did different questions of one run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mmlu_post.readers.source import Source


def joined(calls: Sequence[Source]) -> list[Source]:
    """The runs that these calls make, each where its first call stood."""
    groups: dict[str | Source, list[Source]] = defaultdict(list)
    for call in calls:
        groups[call.part.key if call.part else call].append(call)
    runs = []
    for group in groups.values():
        if whole := _as_one_run(group):
            runs.append(whole)
        else:
            runs += group
    position = {call: index for index, call in enumerate(calls)}
    return sorted(runs, key=lambda run: position[run.parts[0]])


def _as_one_run(calls: Sequence[Source]) -> Source | None:
    """None where the format keeps them apart, as it does reruns."""
    oldest_first = sorted(calls, key=lambda call: call.time)
    parts = [call.part for call in oldest_first if call.part]
    if len(parts) < 2:
        return None
    whole = parts[0].join([part.call for part in parts])
    if whole is None:
        return None
    return replace(whole, calls=tuple(calls), rerun_key=None, model_key=calls[0].model_key)
