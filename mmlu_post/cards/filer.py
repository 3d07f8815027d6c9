"""Where a section and its entries go among those that a card already has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from mmlu_post.cards.card import Card
from mmlu_post.cards.entry import (
    Entry,
    all_keys,
    index_entry,
    set_apart,
    uses_percent,
    why_not_indexed,
)
from mmlu_post.cards.readme import Filing, is_named, place_of
from mmlu_post.phrases import listed


class Filer:
    def __init__(self, card: Card, sections: Mapping[str, str], models: Sequence[Any]) -> None:
        """`sections` are our earlier ones by key, and `models` are those in `model-index`."""
        self.card, self.sections, self.models = card, sections, models
        self.identity = identity = card.identity
        self.results = [result for model in models for result in model.get("results") or []]
        self.key = identity.key_among(sections, crowded=self._is_held_by_a_table())
        of_this_model = [key for key, text in sections.items() if identity.is_of_this_model(text)]
        self.filing = Filing([identity.model_name, identity.model], of_this_model)
        self.home = place_of(models, self.filing)

    def _is_held_by_a_table(self) -> bool:
        """Whether the plain key is that of an entry which another model's table made."""
        return self.identity.key in all_keys(self.results) and any(
            self.identity.is_rival_table(key, text) for key, text in self.sections.items()
        )

    def entries_and_remarks(self) -> tuple[list[Entry], list[str]]:
        entries, left_out = self._entries()
        remarks = [*self._on_other_sections(), *self._on_other_scores(), *left_out]
        if entries and self.results and self.home is None:
            remarks.append(self._on_other_models())
            entries = {}
        else:
            remarks += self._on_the_index(entries)
        return list(entries.values()), list(dict.fromkeys(remarks))

    def _entries(self) -> tuple[dict[str, Entry], list[str]]:
        """By key, with remarks on the scores that get none."""
        entries: dict[str, Entry] = {}
        remarks = []
        in_percent = uses_percent(self.results)
        is_crowded = self.key != self.identity.key
        for listing in self.card.listings:
            # A task's entry has the key that its own section would, so neither repeats the other's.
            key = self.key
            if self.card.has_table:
                key = listing.identity.key_among(self.sections, crowded=is_crowded)
            if entry := index_entry(listing, key, in_percent=in_percent):
                entries[key] = set_apart(entry, [*self.results, *entries.values()])
                continue
            remarks.append(f"Not added to model-index: {why_not_indexed(listing)}.")
            if key in all_keys(self.results):
                remarks.append("An earlier entry for this setting is still there; check it.")
        return entries, remarks

    def _on_other_sections(self) -> Iterator[str]:
        identity = self.identity
        if self.key in self.sections:
            if lost := identity.scores_in_doubt(self.sections[self.key]):
                yield (
                    f"The section {self.key} had {listed(lost, 9)}, and is replaced. An older "
                    "release wrote it without the model's arguments: if that run had any, add it "
                    "to the card again."
                )
            return
        unclear = [key for key, text in self.sections.items() if identity.cannot_tell(text)]
        if identity.may_be_earlier(self.sections.get(identity.first_key)):
            yield (
                f"The section {identity.first_key} stays, since it may be of another setting. If "
                "it is of this very run, delete it and its entry."
            )
        elif unclear:
            yield (
                f"The section {unclear[0]} stays: it has another score, and nothing shows it to "
                "be of this run's model arguments. If it is out of date, delete it with its two "
                "markers, and its entry in model-index."
            )
        elif identity.key in self.sections:
            yield f"The section {identity.key} is of another model or setting, and stays."
        elif self.card.has_table and self.filing.own_keys:
            yield f"This model's other sections stay: {listed(self.filing.own_keys, 9)}."

    def _on_other_scores(self) -> Iterator[str]:
        """They may be there on purpose, so they stay."""
        indexed = all_keys(self.models[self.home].get("results")) if self.home is not None else ()
        for listing in self.card.listings:
            current = listing.identity
            for identity in current.by_other_scores:
                key = identity.key_among(self.sections)
                if identity.key == current.key:
                    continue
                score = identity.info.scoring.name_beside(current.info.scoring)
                if key in self.sections:
                    yield (
                        f"The section {key} scores this setting by {score}, and stays. Unless you "
                        "want both scores, delete it and its entry."
                    )
                elif key in indexed:
                    yield (
                        f"The entry {key} in model-index scores this setting by {score}, and "
                        "stays. Unless you want both scores, delete it."
                    )

    def _on_other_models(self) -> str:
        others = listed(str(model.get("name")) for model in self.models if model.get("results"))
        return (
            f"Not added to model-index: it holds the results of {others}, and the Hub reads them "
            f"all as one model's. If {self.identity.model_name} is that model, give that name with "
            "--name."
        )

    def _on_the_index(self, entry_keys: Collection[str]) -> Iterator[str]:
        for model in self.models:
            holds_ours = all_keys(model.get("results")) & {self.key, *entry_keys}
            if holds_ours and not is_named(model, self.filing):
                yield (
                    f"The entry is filed under {model.get('name')}. If that is not "
                    f"{self.identity.model_name}, delete the entry and run this again."
                )
        if self.home is None:
            return
        if entry_keys and self.home + 1 < len(self.models):
            yield (
                f"The Hub reads all of model-index as the results of {self.models[-1].get('name')}"
                ", its last model. Keep one model there."
            )
        earlier = all_keys(self.models[self.home].get("results"))
        stale = sorted(earlier - {*entry_keys, *self.sections})
        if stale and self.card.has_table and self.key in self.sections:
            yield f"model-index also holds {listed(stale, 9)}; delete what no longer holds."
