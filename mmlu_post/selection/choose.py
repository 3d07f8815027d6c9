"""One set of rules for --run, --task and --name: which of a place's runs the user means."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from mmlu_post.core.findings import Finding, note
from mmlu_post.core.run import default_name
from mmlu_post.errors import InputError
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.heads import anchors_among, joining, leads_among
from mmlu_post.selection.menu import matching, menu
from mmlu_post.selection.reruns import (
    Reruns,
    arms_of,
    choice_among,
    disagreement,
    for_pooling,
    merged,
    reruns_in,
)
from mmlu_post.selection.tasks import as_logged, names_of_suite, narrowed, with_list, with_tasks


class Pick(NamedTuple):
    """The run that heads a model's suite, and where the user's words put it."""

    arm: Reruns
    chosen: Chosen
    place: int  # Which RUN holds it.
    texts: list[int]  # Which --run texts fit it.
    root: Location  # That RUN.
    leads: bool  # If not, it only stands for its suite.
    others: Sequence[Source]  # What may join it.
    asked: Sequence[str]  # The names in --task, if that asks for a suite.


class Selection(NamedTuple):
    picks: list[Pick]
    findings: list[Finding]  # What was left out that is no run's.


def select(
    places: Sequence[Place], filters: Filters, marked: Callable[[Source], Source] = lambda s: s
) -> Selection:
    """A pick for each arm in these places that fits the filters. Each call is `marked` first."""
    places = [place._replace(sources=list(map(marked, place.sources))) for place in places]
    if filters.pool:
        places = _pooled(places)
    filters = filters._replace(tasks=as_logged(places, filters.tasks))
    offer = _Offer.of(places, filters)
    picks, used = [], set()
    findings = [finding for place in places for finding in place.findings]
    for index, (place, calls) in enumerate(zip(places, offer.heads, strict=True)):
        fits = [set(map(id, matching(calls, text, place.root))) for text in filters.texts]
        used |= {text for text, fit in zip(filters.texts, fits, strict=True) if fit}
        runs = merged([call for call in calls if not fits or any(id(call) in f for f in fits)])
        for arm in arms_of(runs):
            texts = [i for i, fit in enumerate(fits) if fit & set(map(id, arm.preferred.parts))]
            parts = [id(part) for run in arm.runs for part in run.parts]
            others = {id(s): s for part in parts for s in offer.joining.get(part, ())}
            leads = parts[0] in offer.leads
            chosen = _chosen(arm, filters, offer.asked)
            picks.append(
                Pick(arm, chosen, index, texts, place.root, leads, [*others.values()], offer.asked)
            )
    if unused := [text for text in filters.texts if text not in used]:
        everyone = _Offer.of(places, filters._replace(texts=()))
        choices = "\n".join(
            menu(calls, place.root, by_task=id(calls[0]) in everyone.leads)
            for calls, place in zip(everyone.heads, places, strict=True)
            if calls
        )
        raise InputError(f"No run fits --run '{unused[0]}'. These are there:\n{choices}")
    return Selection(picks, findings + _left_out(places, picks, offer, filters))


def _pooled(places: Sequence[Place]) -> list[Place]:
    """A model's reruns go to the first place that has one of them."""
    homes: dict[object, int] = {}
    held: list[list[Source]] = [[] for _ in places]
    for index, place in enumerate(places):
        for source in map(for_pooling, place.sources):
            held[homes.setdefault(source.rerun_key or id(source), index)].append(source)
    findings = tuple(finding for place in places for finding in place.findings)
    first, *rest = (
        p._replace(sources=own, findings=()) for p, own in zip(places, held, strict=True) if own
    )
    return [first._replace(findings=findings), *rest]


class _Offer(NamedTuple):
    heads: list[list[Source]]  # For each place.
    leads: set[int]  # The `id` of each head that leads its suite.
    joining: dict[int, list[Source]]
    asked: list[str]
    spare: list[Source]  # Of models that have no head.

    @classmethod
    def of(cls, places: Sequence[Place], filters: Filters) -> "_Offer":
        asked = names_of_suite(places, filters.tasks)
        if filters.tasks and not asked:
            heads = with_tasks(places, filters.tasks)
            return cls(heads, {id(source) for own in heads for source in own}, {}, [], [])
        pools = [place.sources for place in places]
        pools = with_list(places, asked, may_lack=filters.may_lack) if asked else pools
        leads = [leads_among(pool, one_a_model=bool(asked)) for pool in pools]
        is_lead = {id(source) for own in leads for source in own}
        led = {source.model_key for own in leads for source in own} - {None}
        # A text that fits no lead may fit a call without one.
        strays = [
            text
            for text in filters.texts
            if not any(matching(own, text, p.root) for own, p in zip(leads, places, strict=True))
        ]
        loose: list[Source] = []
        for pool, own, place in zip(pools, leads, places, strict=True):
            rest = [source for source in pool if id(source) not in is_lead]
            if filters.texts:
                loose += {
                    id(s): s for text in strays for s in matching(rest, text, place.root)
                }.values()
            elif asked or filters.every_model or not own:
                loose += [source for source in rest if source.model_key not in led]
        is_head = is_lead | set(map(id, anchors_among(loose)))
        heads = [[source for source in pool if id(source) in is_head] for pool in pools]
        everything = [source for pool in pools for source in pool]
        # Also those that --run left out, since they keep their own calls.
        titles = {(s.model_key, s.title) for s in everything if id(s) in is_head - is_lead}
        rivals = [s for s in everything if id(s) in is_head or (s.model_key, s.title) in titles]
        joined = joining(rivals, everything)
        # A call that a lead heads is not torn apart for one that --run chose in its place.
        led_calls = {source.path for source in everything if id(source) in is_lead}
        for head in (source for source in loose if filters.texts and id(source) in joined):
            joined[id(head)] = [
                s for s in joined[id(head)] if s.path not in led_calls - {head.path}
            ]
        taken = {*map(id, rivals), *(id(source) for own in joined.values() for source in own)}
        spare = [source for source in everything if id(source) not in taken and source.counts]
        return cls(heads, is_lead, joined, asked, spare)


def _left_out(
    places: Sequence[Place], picks: Sequence[Pick], offer: _Offer, filters: Filters
) -> list[Finding]:
    used = {source.path for pick in picks for source in pick.others}
    with_picks, findings = {pick.place for pick in picks}, []
    for index, place in enumerate(places):
        if index not in with_picks and not any(source.path in used for source in place.sources):
            flag = (
                "--run" if filters.texts and (offer.heads[index] or not filters.tasks) else "--task"
            )
            said = f"Left out {public_path(place.root.name)}: no run in it fits {flag}."
            findings.append(note("runs_left_out", said))
    alone = {pick.chosen.source.model_key for pick in picks if not pick.leads}
    alone -= {None, *(pick.chosen.source.model_key for pick in picks if pick.leads)}
    leads = (s for own in offer.heads for s in own if id(s) in offer.leads and s.model_key in alone)
    if passed := listed(dict.fromkeys(source.title for source in leads)):
        said = f"Left out {passed}, and any task of the same call: it does not fit --run."
        findings.append(note("tasks_left_out", said))
    if offer.spare and not filters.texts:
        names = dict.fromkeys(f"{s.title} of {default_name(s.settings)}" for s in offer.spare)
        said = f"Passed over {listed(names)}, which go with no MMLU run; --run chooses such a call."
        findings.append(note("tasks_left_out", said))
    return findings


def _chosen(arm: Reruns, filters: Filters, asked: Sequence[str]) -> Chosen:
    """A --task that named the variant has done its job; one that names a task narrows the run."""
    source, findings = arm.preferred, choice_among(arm)
    fitting = [task for task in filters.tasks if task in source.tasks]
    if fitting[1:] and not asked:
        said = f"--task narrows a run to one task: here, {fitting[-1]}. A comma list takes several."
        findings.append(note("option_repeated", said))
    tasks = narrowed(source, asked) if asked else tuple(fitting[-1:])
    wanted = filters.wanted._replace(tasks=tasks)
    return Chosen(source, wanted, tuple(findings), reruns=reruns_in(arm))


def one_run(place: Place, filters: Filters) -> Pick:
    for flag, values in zip(("--run", "--task", "--name"), filters[:3], strict=False):
        if len(values) > 1:
            raise InputError(f"{flag} was given more often than there are runs.\nLeave one out.")
    picks, findings = select([place], filters)
    (pick,) = named(only_one(picks), filters.names)
    return pick._replace(chosen=pick.chosen.noting(findings))


def only_one(picks: list[Pick]) -> list[Pick]:
    if len(picks) > 1:
        variants = {pick.chosen.source.title for pick in picks}
        is_one_suite = len({pick.chosen.source.model_key for pick in picks}) == 1
        every = "\n  --task all" * (is_one_suite and len(variants) == len(picks))
        raise InputError(
            f"{picks[0].root} holds {len(picks)} runs. Choose one:\n{menu_of(picks)}{every}"
        )
    return picks


def apart(picks: Sequence[Pick]) -> list[Pick]:
    """With a pick for each of the reruns that disagree, since they may be different models."""
    separate = []
    for pick in picks:
        if doubt := disagreement(pick.arm):
            runs = (pick.chosen._replace(source=run, findings=(doubt,)) for run in pick.arm.runs)
            separate += [pick._replace(chosen=chosen) for chosen in runs]
        else:
            separate.append(pick)
    return separate


def every_run(
    places: Sequence[Place],
    filters: Filters,
    *,
    unpaired: bool,
    marked: Callable[[Source], Source] = lambda source: source,
) -> Selection:
    """Runs without samples are left out of a folder that has others, unless they are `unpaired`."""
    picks, findings = select(places, filters, marked)
    picks = apart(picks)
    logged = [pick for pick in picks if pick.chosen.source.has_samples]
    if not unpaired and len(logged) > 1 and {p.place for p in logged} == {p.place for p in picks}:
        findings += without_samples(picks, "--unpaired takes such a run")
        picks = logged
    return Selection(named(picks, filters.names), findings + audits_left_out(places))


def audits_left_out(places: Sequence[Place]) -> list[Finding]:
    said = "Earlier audits among the logs are left out; name one to include it."
    return [note("runs_left_out", said)] * any(place.holds_audits for place in places)


def without_samples(picks: Sequence[Pick], remedy: str) -> list[Finding]:
    sources = (pick.chosen.source for pick in picks)
    names = [default_name(source.settings) for source in sources if not source.has_samples]
    said = f"Left out {listed(names, 5)}, for having no samples; {remedy}."
    return [note("runs_left_out", said)] if names else []


def named(picks: Sequence[Pick], names: Sequence[str]) -> list[Pick]:
    ordered = in_typed_order(picks, len(names), "--name") if names else picks
    return [
        pick._replace(chosen=pick.chosen._replace(name=name))
        for pick, name in zip_longest(ordered, names)
    ]


def in_typed_order(picks: Sequence[Pick], n_values: int, flag: str) -> list[Pick]:
    """For an option with a value for each: by their RUNs or --run texts, if that is the same."""
    if n_values != len(picks):
        raise InputError(f"{len(picks)} runs take a {flag}.\nGive it once for each, or not at all.")
    by_place = sorted(picks, key=lambda pick: (pick.place, pick.texts))
    by_text = sorted(picks, key=lambda pick: (pick.texts, pick.place))
    unambiguous = len({(pick.place, *pick.texts) for pick in picks}) == len(picks)
    if unambiguous and by_place == by_text and all(len(pick.texts) < 2 for pick in picks):
        return by_place
    raise InputError(
        f"It is not clear which {flag} goes with which run.\nName each run's own folder, or "
        f"give a --run for each, in the same order:\n{menu_of(picks)}"
    )


def menu_of(picks: Sequence[Pick]) -> str:
    calls: dict[Location, list[Source]] = defaultdict(list)
    for pick in picks:
        calls[pick.root] += pick.chosen.source.parts
    return "\n".join(menu(sources, root, by_task=picks[0].leads) for root, sources in calls.items())
