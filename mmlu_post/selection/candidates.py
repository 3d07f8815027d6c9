"""Choose a baseline, and the candidates to hold against it."""

from collections.abc import Sequence

from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.phrases import listed
from mmlu_post.readers.find import Place
from mmlu_post.selection.choose import (
    Pick,
    Selection,
    apart,
    audits_left_out,
    named,
    one_run,
    select,
)
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.menu import matching


def with_candidates(places: Sequence[Place], filters: Filters) -> Selection:
    """The baseline, from the first place; then its candidates, from the others."""
    if len(places) < 2:
        raise InputError("No candidate was named.\nName one or more.")
    first, others = filters.split()
    baseline = _baseline_in(places[0], first, is_shared=len(filters.texts) == 1)
    # What fits nothing but the baseline was meant for it alone.
    without_text = others._replace(texts=filters.texts[1:])
    for wider in (others, without_text, without_text._replace(tasks=filters.tasks[1:])):
        picks, findings = select(places[1:], wider)
        # Reruns that disagree still stand for one run, if they are all that was named.
        if len(picks) != 1 or len(others.names) > 1 or _is(picks[0].chosen, baseline.chosen):
            picks = [pick for pick in apart(picks) if not _is(pick.chosen, baseline.chosen)]
        if picks:
            kept, left_out = (picks, []) if wider.tasks else _of_its_variant(baseline, picks)
            findings = [found for found in findings if found not in baseline.chosen.findings]
            findings += audits_left_out(places[1:]) if picks[1:] else []
            return Selection([baseline, *named(kept, others.names)], findings + left_out)
    if not select(places[1:], others._replace(texts=())).picks:
        tasks = listed(filters.tasks)
        raise InputError(f"No candidate has any of the tasks {tasks}.\nChoose others with --task.")
    return Selection([baseline, baseline], [])


def run_and_baseline(places: Sequence[Place], filters: Filters) -> list[Pick]:
    """Here the baseline comes second, in the places as in the options."""
    first, second = filters.split()
    is_shared = len(filters.texts) == 1
    return [one_run(places[0], first), _baseline_in(places[1], second, is_shared=is_shared)]


def _baseline_in(place: Place, filters: Filters, *, is_shared: bool) -> Pick:
    """A --run that `is_shared` with the other runs, and fits nothing here, was meant for those."""
    if not is_shared or matching(place.sources, filters.texts[0], place.root):
        return one_run(place, filters)
    pick = one_run(place, filters._replace(texts=()))
    said = "The text of --run does not fit the baseline, so it chose among the other runs only."
    return pick._replace(chosen=pick.chosen.noting([note("runs_left_out", said)]))


def _is(run: Chosen, other: Chosen) -> bool:
    first, second = ((c.source.path, c.source.settings, c.wanted.tasks) for c in (run, other))
    return first == second


def _of_its_variant(baseline: Pick, picks: Sequence[Pick]) -> tuple[list[Pick], list[Finding]]:
    """A folder that holds runs of the baseline's task stands for those."""
    task = baseline.chosen.source.settings.task
    fitting = [pick for pick in picks if pick.chosen.source.settings.task == task]
    with_it = {pick.place for pick in fitting} if baseline.leads else set()
    own = {source.title for source in (baseline.chosen.source, *baseline.others)}
    kept = [
        pick
        for pick in picks
        if pick.place not in with_it
        or pick in fitting
        or (not pick.leads and own & {s.title for s in (pick.chosen.source, *pick.others)})
    ]
    others = [pick.chosen.source.settings for pick in picks if pick not in kept]
    which = listed(f"{default_name(settings)} ({settings.task})" for settings in others)
    said = f"Not compared, being of another task than {task}: {which}."
    return kept, [warning("candidates_left_out", said)] if others else []
