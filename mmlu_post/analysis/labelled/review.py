"""A run's samples with their labels."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from mmlu_post.analysis.labelled.label_checks import (
    added_astray,
    few_joined,
    not_random,
    other_keys,
)
from mmlu_post.catalogue.translations import ENGLISH
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import Benchmark, Kinship
from mmlu_post.core.samples import Groups, Samples
from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.inherit import inherit_by_row, inherit_by_text
from mmlu_post.labels.join import join
from mmlu_post.labels.label import Label, LabelOrigin, Labels
from mmlu_post.phrases import counted, listed
from mmlu_post.stats.outcomes import Mask

Joined = Sequence[Label | None]  # One for each sample.
NOT_FROM_MMLU = ""  # The stratum of questions that the review could not have drawn.


class Review(Struct, frozen=True, dict=True):
    status: str
    origin: LabelOrigin | None
    labels: Joined  # Without the added ones, so only these feed scores.
    strata: Groups  # Within which the reviewed questions were drawn.
    findings: list[Finding]
    random: bool = True  # False if the reviewed questions seem chosen. They then feed no score.
    inherited: Kinship | None = None
    added: dict[int, Label] = {}  # By row.

    @cached_property
    def reviewed(self) -> Mask:
        return _has_label(self.labels)

    @cached_property
    def flagged(self) -> Mask:
        return np.array([label is not None and label.flagged for label in self.labels], dtype=bool)

    @property
    def sound(self) -> Mask:
        """Those that are labelled ok."""
        return self.reviewed & ~self.flagged

    @property
    def for_scores(self) -> tuple[Mask, Mask]:
        """The reviewed rows and the sound ones among them; none, unless the review was random."""
        return self.reviewed & self.random, self.sound & self.random

    @cached_property
    def marks(self) -> "Review":
        """With the added labels laid over the others: for showing and counting, not for scores."""
        if not self.added:
            return self
        labels = list(self.labels)
        for row in self.added:
            labels[row] = self._ranked(row)[0]
        return Review(self.status, self.origin, labels, self.strata, [], random=False)

    def dissent(self, row: int) -> Label | None:
        """The label that contradicts the one which marks this row."""
        both = self._ranked(row) if row in self.added else []
        return both[1] if len({label.verdict for label in both}) > 1 else None

    def _ranked(self, row: int) -> list[Label]:
        """The added one leads, unless it agrees or would hide a flag."""
        base, added = self.labels[row], self.added[row]
        if base is None:
            return [added]
        return [added, base] if added.flagged and added.verdict != base.verdict else [base, added]

    def of(self, rows: Mask) -> list[Label]:
        """The labels of those of these rows that have one."""
        return [label for row in np.flatnonzero(rows).tolist() if (label := self.labels[row])]


def review(
    samples: Samples, hits: Iterable[Mask], benchmark: Benchmark, labelling: Labelling
) -> Review:
    """`hits` are those of each run that answered these samples' questions."""
    labels, strata, findings = labelling.labels, samples.subjects, []
    if samples and (labels is None or labelling.status == "unavailable"):
        code = "labels_unavailable" if labelling.status == "unavailable" else "no_labels"
        findings.append(note(code, f"No label audit. {labelling.reason}"))
    if labels is None:
        return Review(labelling.status, None, [None] * len(samples), strata, findings)
    findings += labels.findings
    joined = join(samples, labels, as_published=benchmark.dataset is not None)
    kin = benchmark.kinship
    # English rows join by their text, and so do labels that were made for this very benchmark.
    is_own = any(joined) and not labels.official
    if is_own or not labels.rows or benchmark.title.endswith(f"({ENGLISH})"):
        kin = None
    if kin:
        joined, said = _inherit(samples, labels, benchmark, kin)
        findings += said
    elif labels.rows:
        findings += [*few_joined(samples, joined, labels, benchmark), *other_keys(samples, joined)]
    if kin == "reworked":
        strata = Groups.of([subject or NOT_FROM_MMLU for subject in samples.values("mmlu_subject")])
    added = {}
    if labels.added:
        latest = Labels(tuple({label.question_id: label for label in labels.added}.values()))
        layer = join(samples, latest)
        added = {row: label for row, label in enumerate(layer) if label}
        findings += [*added_astray(layer, latest), *other_keys(samples, layer)]
    if kin and not any(joined) and not added:
        return Review("not_applicable", None, joined, strata, findings)
    bias = list(not_random(strata, hits, _has_label(joined)))
    random = bool(labels.rows) and not bias
    return Review(
        labelling.status, labels.origin, joined, strata, findings + bias, random, kin, added
    )


def _has_label(joined: Joined) -> Mask:
    return np.array([label is not None for label in joined], dtype=bool)


def _inherit(
    samples: Samples, labels: Labels, benchmark: Benchmark, kin: Kinship
) -> tuple[list[Label | None], list[Finding]]:
    findings = []
    if kin == "reworked":
        joined = inherit_by_text(samples, labels)
        limits = "They do not cover the options that MMLU-Pro added, nor its other questions."
    else:
        joined, distrusted = inherit_by_row(samples, labels)
        limits = "Each is about the English question, not about its translation."
        if benchmark.title.startswith("MMMLU"):
            limits += " MMMLU's rows go by their position, which was tested on stand-in rows only."
        if distrusted:
            message = (
                f"The keys in {listed(distrusted)} differ from MMLU's, so the ids there may not be "
                "those of the English questions. No label is carried over to them."
            )
            findings.append(warning("key_mismatch", message))
    if count := sum(map(bool, joined)):
        said = f"The labels of {counted(count, 'question')} are inherited from MMLU. {limits}"
        return joined, [*findings, note("labels_inherited", said)]
    why = "None of these questions leads back to one of MMLU's that has a label."
    if not (samples.has("mmlu_subject") | samples.has("mmlu_row")).any():
        why = "These samples do not say which of MMLU's questions they come from, as logs may."
    return joined, [*findings, note("no_labels", f"No label audit. {why}")]


def picked_corrections(samples: Samples, joined: Review) -> list[bool | None]:
    """Whether each pick is right by its label's correction; None without a usable one."""
    # If the harness saw the key and still scored a miss, a correction does not overrule it.
    open_to_it = (samples.correct | (samples.pick != samples.key)).tolist()
    return [
        (counts and pick in label.corrected_keys) if label and label.corrected_keys else None
        for label, pick, counts in zip(
            joined.labels, samples.pick.tolist(), open_to_it, strict=True
        )
    ]
