"""A run's samples with their labels, and the checks on how well the two fit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.join import join
from mmlu_post.labels.label import Label, LabelOrigin, Labels
from mmlu_post.model.findings import Finding, note, warning
from mmlu_post.model.run import Benchmark
from mmlu_post.model.samples import Mask, Samples
from mmlu_post.model.subjects import SIZES, TEST_SIZE
from mmlu_post.phrases import counted, listed, percent
from mmlu_post.stats.association import mantel_haenszel_z

# How few joins are too few, as a share of the number expected and given that many are expected.
_MIN_JOINED_SHARE = 0.25
_MIN_EXPECTED = 5
MAX_SELECTION_Z = 3.5  # A random review passes it once in 2,000 runs.


@dataclass(frozen=True)
class Review:
    status: str
    origin: LabelOrigin | None
    labels: Sequence[Label | None]  # One for each sample.
    findings: list[Finding]
    random: bool = True  # False if the reviewed questions seem chosen. They then feed no score.

    @cached_property
    def reviewed(self) -> Mask:
        return np.array([label is not None for label in self.labels], dtype=bool)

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

    def of(self, rows: Mask) -> list[Label]:
        """The labels of those of these rows that have one."""
        return [label for row in np.flatnonzero(rows).tolist() if (label := self.labels[row])]


def review(
    samples: Samples, hits: Iterable[Mask], benchmark: Benchmark, labelling: Labelling
) -> Review:
    """`hits` are those of each run that answered these samples' questions."""
    if labelling.labels is None:
        code = "labels_unavailable" if labelling.status == "unavailable" else "no_labels"
        said = [note(code, f"No label audit. {labelling.reason}")] if samples else []
        return Review(labelling.status, None, [None] * len(samples), said)
    joined = join(samples, labelling.labels)
    findings = [
        *_few_joined(samples, joined, labelling.labels, benchmark),
        *_other_keys(samples, joined),
    ]
    bias = list(_not_random(samples, hits, joined))
    return Review(labelling.status, labelling.labels.origin, joined, findings + bias, not bias)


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


def _few_joined(
    samples: Samples, joined: Sequence[Label | None], labels: Labels, benchmark: Benchmark
) -> Iterator[Finding]:
    asked = samples.subjects.count()
    labelled = Counter([row.subject for row in labels.rows])
    sizes = SIZES if benchmark.size == TEST_SIZE else {}
    expected = sum(n * min(1, labelled[s] / max(n, sizes.get(s, 0))) for s, n in asked.items())
    used = {label.question_id for label in joined if label}
    found = sum(label is not None for label in joined)
    too_few = expected >= _MIN_EXPECTED and found + 1 < _MIN_JOINED_SHARE * expected
    # Where the run has a whole subject, every label of that subject must find its question.
    whole = {subject for subject, n in asked.items() if n == sizes.get(subject)}
    unused = [row for row in labels.rows if row.question_id not in used]
    if not labels.official:
        whole |= asked.keys() if len(samples) == benchmark.size else set()
    near = set() if labels.official or not unused else _gists(samples, joined)
    stray = [
        row.subject
        for row in unused
        if row.subject in whole or (near and _gist(row.subject, row.question, row.choices) in near)
    ]
    if too_few or not found:
        facts = f"{found:,} of {counted(len(samples), 'sample')} match a label"
        facts += f", where about {expected:,.0f} should" if too_few else ""
    elif stray:
        facts = (
            f"No question matches {counted(len(stray), 'label')}, in {listed(dict.fromkeys(stray))}"
        )
    else:
        return
    yield (warning if too_few or stray else note)(
        "few_labels_joined",
        f"{facts}. Labels match by subject, question and options: check that they are for these "
        "questions and saved as UTF-8, and that the task does not reword or shuffle them.",
    )


def _gists(samples: Samples, joined: Sequence[Label | None]) -> set[str]:
    """Of the questions without a label, for telling a label that was meant for one of them."""
    rows = zip(*map(samples.values, ("subject", "question", "choices")), joined, strict=True)
    return {
        _gist(subject, text, choices)
        for subject, text, choices, label in rows
        if text and not label
    }


def _gist(subject: str, question: str, choices: Sequence[str]) -> str:
    return re.sub(r"[\W_]+", "", "".join((subject, question, *choices))).lower()


def _not_random(
    samples: Samples, hits: Iterable[Mask], joined: Sequence[Label | None]
) -> Iterator[Finding]:
    count, reviewed = samples.subjects.count, np.array([label is not None for label in joined])
    for own in hits:
        columns = (count(), count(own), count(reviewed), count(reviewed & own))
        z = mantel_haenszel_z(zip(*(column.values() for column in columns), strict=True))
        if abs(z) > MAX_SELECTION_Z:
            yield warning(
                "labels_not_random",
                f"The reviewed questions do not look like a random sample: within their subjects "
                f"they are {'easier' if z > 0 else 'harder'} than the rest (in all, "
                f"{percent(own[reviewed].mean())} right against {percent(own[~reviewed].mean())}). "
                "The labels mark questions, but no score is made from them. For that, review a "
                "random sample of each subject.",
            )
            return


def _other_keys(samples: Samples, joined: Sequence[Label | None]) -> Iterator[Finding]:
    rows = zip(samples.subjects.index.tolist(), samples.key.tolist(), joined, strict=True)
    subjects = [
        samples.subjects.names[subject]
        for subject, key, label in rows
        if label and label.key not in (None, key)
    ]
    if subjects:
        yield warning(
            "key_mismatch",
            f"The run's key differs from the one that was reviewed on "
            f"{counted(len(subjects), 'question')}, in {listed(dict.fromkeys(subjects))}. Those "
            "labels may not hold; check the data set's revision.",
        )
