"""A run's samples with their labels, and the checks on how well the two fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.join import join
from mmlu_post.labels.label import Label, LabelOrigin, Labels
from mmlu_post.phrases import counted, listed
from mmlu_post.run import Benchmark, Finding, Sample, note, warning
from mmlu_post.subjects import SIZES, TEST_SIZE

# How few joins are too few, as a share of the number expected and given that many are expected.
_MIN_JOINED_SHARE = 0.25
_MIN_EXPECTED = 5


class Review(NamedTuple):
    status: str
    origin: LabelOrigin | None
    labels: Sequence[Label | None]  # One for each sample.
    findings: list[Finding]


def review(samples: Sequence[Sample], benchmark: Benchmark, labelling: Labelling) -> Review:
    if labelling.labels is None:
        code = "labels_unavailable" if labelling.status == "unavailable" else "no_labels"
        said = [note(code, f"No label audit. {labelling.reason}")] if samples else []
        return Review(labelling.status, None, [None] * len(samples), said)
    joined = join(samples, labelling.labels)
    findings = [
        *_few_joined(samples, joined, labelling.labels, benchmark),
        *_other_keys(samples, joined),
    ]
    return Review(labelling.status, labelling.labels.origin, joined, findings)


def picked_correction(sample: Sample, label: Label | None) -> bool | None:
    """Whether the pick is right by the label's correction; None without a usable one."""
    if label is None or label.corrected_keys is None:
        return None
    # If the harness saw the key and still scored a miss, a correction does not overrule it.
    return sample.pick in label.corrected_keys and (sample.correct or sample.pick != sample.key)


def _few_joined(
    samples: Sequence[Sample], joined: Sequence[Label | None], labels: Labels, benchmark: Benchmark
) -> Iterator[Finding]:
    labelled = Counter([row.subject for row in labels.rows])
    sizes = SIZES if benchmark.size == TEST_SIZE else {}
    expected = sum(
        n * min(1, labelled[subject] / max(n, sizes.get(subject, 0)))
        for subject, n in Counter([sample.subject for sample in samples]).items()
    )
    found = len(joined) - joined.count(None)
    too_few = expected >= _MIN_EXPECTED and found + 1 < _MIN_JOINED_SHARE * expected
    if too_few or not found:
        usual = f", where about {expected:,.0f} should" if too_few else ""
        yield (warning if too_few else note)(
            "few_labels_joined",
            f"{found:,} of {counted(len(samples), 'sample')} match a label{usual}. Labels match by "
            "subject, question and options: check that they are for these questions, and that the "
            "task does not reword or shuffle them.",
        )


def _other_keys(samples: Sequence[Sample], joined: Sequence[Label | None]) -> Iterator[Finding]:
    subjects = [
        sample.subject
        for sample, label in zip(samples, joined, strict=True)
        if label and label.key not in (None, sample.key)
    ]
    if subjects:
        yield warning(
            "key_mismatch",
            f"The run's key differs from the one that was reviewed on "
            f"{counted(len(subjects), 'question')}, in {listed(dict.fromkeys(subjects))}. Those "
            "labels may not hold; check the data set's revision.",
        )
