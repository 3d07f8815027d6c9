"""Each pick's suite: a run for each of its model's benchmarks, under names that all share."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from mmlu_post.core.findings import Finding, note
from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.readers.source import Source
from mmlu_post.selection.choose import Pick
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.reruns import arms_of, choice_among, merged
from mmlu_post.selection.tasks import narrowed


def without_others(pick: Pick) -> Pick:
    """For what takes one benchmark only."""
    others = sorted({source.title for source in pick.others if source.counts} - {_title(pick)})
    if others and not pick.leads:
        names = sorted([_title(pick), *others])
        flags = "".join(f"\n  --task {shlex.quote(name)}" for name in names[:20])
        flags += f"\n  ... and {len(names) - 20:,} more; mmlu-post runs lists them" * bool(
            names[20:]
        )
        raise InputError(
            f"{pick.root} holds no MMLU run. Choose one of its {len(names)} tasks:{flags}"
        )
    said = f"Passed over {listed(others, 5)}; --task reads such a task."
    chosen = pick.chosen.noting([note("tasks_left_out", said)] * bool(others))
    return pick._replace(chosen=chosen, others=(), asked=())


def grid_of(picks: Sequence[Pick]) -> Grid[Chosen]:
    """Where a model has a task in several settings, the first suite's is preferred."""
    names, models, focuses = _Names(picks), [], []
    first: dict[str, Source] = {}
    for pick in picks:
        head, own = names.of_head(pick), _calls_of(pick)
        # One run's call is no part of another's suite.
        foreign = set().union(*map(_calls_of, picks)) - own
        offered = defaultdict(list)
        for source in merged([source for source in pick.others if source.path not in foreign]):
            offered[names.of(source)].append(source)
        offered.pop(head, None)
        runs = {head: pick.chosen}
        runs |= {name: _one_of(offered[name], pick, first.get(name)) for name in offered}
        first = {name: chosen.source for name, chosen in runs.items()} | first
        model, focus = _model(pick, runs, head)
        models.append(model)
        focuses.append(focus)
    scorings = _stored_scorings(models)
    return Grid(
        [_as_wanted(model, scorings) for model in models], focuses[0], tuple(picks[0].asked)
    )


def _calls_of(pick: Pick) -> set[Location]:
    return {part.path for run in (pick.chosen.source, *pick.chosen.reruns) for part in run.parts}


class _Names:
    """A benchmark keeps the first name that it had, whatever group it ran in later."""

    def __init__(self, picks: Sequence[Pick]) -> None:
        self._by_task: dict[str, str] = {}
        self._first = _title(picks[0])
        # Leads stand against each other whatever they are, and so do runs of a single task.
        self._leads_meet = picks[0].leads and not picks[0].asked
        self._all_meet = not any(pick.others or pick.asked for pick in picks)

    def of_head(self, pick: Pick) -> str:
        name = self.of(pick.chosen.source, _title(pick))
        return self._first if self._all_meet or (self._leads_meet and pick.leads) else name

    def of(self, source: Source, title: str = "") -> str:
        if not source.counts:
            return source.title
        known = (self._by_task[task] for task in source.tasks if task in self._by_task)
        name = next(known, title or source.title)
        for task in source.tasks:
            self._by_task.setdefault(task, name)
        return name


def _title(pick: Pick) -> str:
    source, tasks = pick.chosen.source, pick.chosen.wanted.tasks
    return tasks[0] if len(tasks) == 1 else source.title or source.settings.task or "the run"


def _one_of(sources: Sequence[Source], pick: Pick, model: Source | None) -> Chosen:
    """That of the head's own call, or else the newest that is whole."""
    own = {part.path for part in pick.chosen.source.parts}

    def preference(source: Source) -> tuple[object, ...]:
        like_model = model is not None and _protocol(source) == _protocol(model)
        whole = not source.settings.limit
        return like_model, source.path in own, whole, source.has_samples, source.time

    best = max(sources, key=preference)
    findings: list[Finding] = []
    arms = arms_of(sources)
    arm = next(arm for arm in arms if best in arm.runs)
    if best.path not in own or best.pooled:
        findings += choice_among(arm)
    if arms[1:]:
        shots, limit = best.settings.num_fewshot, best.settings.limit
        cut = f" (--limit {limit:g})" if limit else ""
        said = (
            f"{default_name(best.settings)} has {best.title} in {len(arms)} settings. Using the "
            f"{'' if shots is None else f'{shots}-shot '}one of {best.time or best.path.name}"
            f"{cut}; --task {best.title} with --run chooses another."
        )
        findings.append(note("rerun_chosen", said))
    wanted = pick.chosen.wanted._replace(
        tasks=narrowed(best, pick.asked), scores_only=not best.counts
    )
    reruns = tuple(source for source in arm.runs if source is not best and best.pooled)
    return Chosen(best, wanted, tuple(findings), pick.chosen.name, reruns)


def _protocol(source: Source) -> tuple[object, ...]:
    s = source.settings
    return s.num_fewshot, bool(s.chat_template), s.generation, s.limit


def _model(pick: Pick, runs: dict[str, Chosen], head: str) -> tuple[Model[Chosen], str | None]:
    aside = frozenset(name for name, run in runs.items() if not run.source.counts) - {head}
    lead = head if pick.leads or len(runs) - len(aside) == 1 else None
    runs[head] = runs[head]._replace(wanted=runs[head].wanted._replace(published=not pick.leads))
    order = sorted(runs, key=lambda name: (name != lead, name in aside, name))
    calls = {run.source.path for run in runs.values() if not run.source.settings.metric}
    said = f"The tasks come from {len(calls)} calls of lm_eval."
    findings = (note("merged_calls", said),) * (len(calls) > 1)
    others = {
        name: run if name == head else run._replace(wanted=run.wanted._replace(published=True))
        for name, run in runs.items()
    }
    return Model({name: others[name] for name in order}, aside, findings), lead


def _stored_scorings(suites: Sequence[Model[Chosen]]) -> dict[str, tuple[str | None, str | None]]:
    """A run that was read before has one filter and one metric, and the logs can follow it."""
    return {
        name: (run.source.settings.filter, run.source.settings.metric)
        for suite in reversed(suites)
        for name, run in suite.runs.items()
        if run.source.settings.metric
    }


def _as_wanted(
    suite: Model[Chosen], scorings: dict[str, tuple[str | None, str | None]]
) -> Model[Chosen]:
    runs = {}
    for name, run in suite.runs.items():
        wanted = run.wanted._replace(lenient=len(suite.runs) > 1)
        if wanted.published and name in scorings and not (wanted.filter or wanted.metric):
            wanted = wanted._replace(
                filter=scorings[name][0], metric=scorings[name][1], lenient=True
            )
        runs[name] = run._replace(wanted=wanted)
    return suite.with_runs(runs)


def within_baseline(grid: Grid[Chosen]) -> Grid[Chosen]:
    """Less what cannot be compared, and so need not be read. The baseline is first."""
    tasks, kept = grid.models[0].counted, []
    for suite in grid.models:
        runs = {name: suite.counted[name] for name in tasks if name in suite.counted}
        who = suite.first.name or default_name(suite.first.source.settings)
        if not runs:
            raise InputError(
                f"{who} has none of the baseline's tasks ({listed(tasks, 5)}), but "
                f"{listed(suite.counted, 5)}.\nRun both on the same tasks."
            )
        extra = [name for name in suite.counted if name not in tasks]
        said = note("tasks_left_out", f"Only {who} has {listed(extra, 5)}, not the baseline.")
        kept.append(suite.with_runs(runs, *[said] * bool(extra)))
    return grid.with_models(kept)
