"""Choose a baseline, and the candidates to hold against it."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from mmlu_post.formats.choose import (
    Chosen,
    Filters,
    Pick,
    SeveralRunsError,
    choose_one,
    named,
    pick_all,
)
from mmlu_post.io.location import Location
from mmlu_post.model.run import Run
from mmlu_post.phrases import listed

_log = logging.getLogger(__name__)


def choose_candidates(
    baseline: Chosen, places: Sequence[Location | Run], filters: Filters, names: Sequence[str]
) -> list[Chosen]:
    """The first text and task chose the baseline. The others, or else those, choose among these."""
    later = Filters(filters.texts[1:], filters.tasks[1:], filters.wanted)
    own = Filters(later.texts or filters.texts, later.tasks or filters.tasks, filters.wanted)
    if len(places) == 1 and len(own.texts) < 2 and len(own.tasks) < 2:
        with suppress(SeveralRunsError):  # Reruns that disagree still stand for one run here.
            wanted = own.wanted._replace(task=next(iter(own.tasks), None))
            one = choose_one(places[0], "".join(own.texts), wanted)
            if not _is(one, baseline) and len(names) < 2:
                return [one._replace(name=next(iter(names), None))]
    # What fits nothing but the baseline was meant for it alone.
    for wider in (own, own._replace(texts=later.texts), later):
        picks = [p for p in pick_all(places, wider, unpaired=True) if not _is(p.chosen, baseline)]
        if picks:
            picks = picks if wider.tasks else _of_its_variant(picks, baseline)
            return [pick.chosen for pick in named(picks, names)]
    return [baseline]


def _is(run: Chosen, other: Chosen) -> bool:
    first, second = ((c.source.path, c.source.settings, c.wanted.task) for c in (run, other))
    return first == second


def _of_its_variant(picks: Sequence[Pick], baseline: Chosen) -> list[Pick]:
    """A folder that holds runs of the baseline's task stands for those."""
    task = baseline.source.settings.task
    with_it = {pick.place for pick in picks if pick.chosen.source.settings.task == task}
    kept = [p for p in picks if p.place not in with_it or p.chosen.source.settings.task == task]
    if others := {str(pick.chosen.source.settings.task) for pick in picks if pick not in kept}:
        _log.warning(
            "Left out the runs of %s, since the baseline is of %s.", listed(sorted(others)), task
        )
    return kept
