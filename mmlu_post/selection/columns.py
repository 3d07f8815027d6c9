"""A column of the grid for each model, or each setting of one, that is on offer and fits --run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mmlu_post.core.findings import Finding, note
from mmlu_post.io.location import Location
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Source
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.offer import Offer
from mmlu_post.selection.parts import joined
from mmlu_post.selection.reruns import Reruns, disagreement, findings_of_choice, grouped_reruns
from mmlu_post.selection.tasks import narrowed
from mmlu_post.selection.texts import Matcher


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    """A model of which only one run is chosen so far: the one that stands for it."""

    chosen: Chosen
    reruns: Reruns  # The chosen run is among them.
    is_focus: bool  # If not, the chosen run is only a stand-in.
    companions: Sequence[Source]  # What may fill the other cells.
    asked: Sequence[str]  # The names in --task, if that asks for several tasks.
    root: Location  # The RUN that holds it.
    place_index: int  # Which of the RUNs that is.
    text_indexes: tuple[int, ...]  # Which of the --run texts fit it.

    @property
    def source(self) -> Source:
        return self.chosen.source

    def noting(self, findings: Sequence[Finding]) -> "Column":
        return replace(self, chosen=self.chosen.noting(findings))


def columns_in(offer: Offer, filters: Filters) -> list[Column]:
    columns = []
    for place_index, place in enumerate(offer.places):
        fits = _fits_of_texts(place, filters.texts)
        calls = [call for call in place.sources if not fits or any(call in fit for fit in fits)]
        for reruns in grouped_reruns(joined(calls)):
            used = reruns.preferred.parts
            column = Column(
                chosen=_chosen(reruns, filters, offer.asked),
                reruns=reruns,
                is_focus=used[0] in offer.focuses,
                companions=offer.companions.of(reruns.calls),
                asked=offer.asked,
                root=place.root,
                place_index=place_index,
                text_indexes=tuple(i for i, fit in enumerate(fits) if not fit.isdisjoint(used)),
            )
            columns.append(column)
    return columns


def unused_texts(offer: Offer, texts: Sequence[str]) -> list[str]:
    """Those that fit nothing on offer."""
    used = set()
    for place in offer.places:
        fits = _fits_of_texts(place, texts)
        used |= {text for text, fit in zip(texts, fits, strict=True) if fit}
    return [text for text in texts if text not in used]


def _fits_of_texts(place: Place, texts: Sequence[str]) -> list[set[Source]]:
    if not texts:
        return []
    matcher = Matcher(place.sources, place.root)
    return [set(matcher.fitting(text)) for text in texts]


def _chosen(reruns: Reruns, filters: Filters, asked: Sequence[str]) -> Chosen:
    """A --task that named the variant has done its job; one that names a task narrows the run."""
    source, findings = reruns.preferred, findings_of_choice(reruns)
    if asked:
        tasks = narrowed(source, asked)
    else:
        fitting = [task for task in filters.tasks if task in source.tasks]
        tasks = tuple(fitting[-1:])
        if len(fitting) > 1:
            message = (
                f"--task narrows a run to one task: here, {fitting[-1]}. "
                "A comma list takes several."
            )
            findings.append(note("option_repeated", message))
    wanted = filters.wanted._replace(tasks=tasks)
    return Chosen(source, wanted, tuple(findings), reruns=reruns.pooled_with(source))


def with_disagreeing_apart(columns: Sequence[Column]) -> list[Column]:
    """Reruns that disagree may be different models, so each gets a column."""
    separate = []
    for column in columns:
        if doubt := disagreement(column.reruns):
            for run in column.reruns.runs:
                chosen = column.chosen._replace(source=run, findings=(doubt,))
                separate.append(replace(column, chosen=chosen))
        else:
            separate.append(column)
    return separate
