"""A run's samples with their labels, and the checks on how well the two fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mmlu_post.labels.choose import Labelling
from mmlu_post.labels.join import join
from mmlu_post.labels.label import Label, LabelOrigin, Labels
from mmlu_post.model.run import Benchmark, Finding, Sample, note, warning
from mmlu_post.model.subjects import SIZES, TEST_SIZE
from mmlu_post.phrases import counted, listed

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
    asked = Counter([sample.subject for sample in samples])
    labelled = Counter([row.subject for row in labels.rows])
    sizes = SIZES if benchmark.size == TEST_SIZE else {}
    expected = sum(n * min(1, labelled[s] / max(n, sizes.get(s, 0))) for s, n in asked.items())
    used = {label.question_id for label in joined if label}
    found = sum(label is not None for label in joined)
    too_few = expected >= _MIN_EXPECTED and found + 1 < _MIN_JOINED_SHARE * expected
    # Where the run has a whole subject, every label of that subject must find its question.
    whole = {subject for subject, n in asked.items() if n == sizes.get(subject)}
    stray = [
        row.subject for row in labels.rows if row.question_id not in used and row.subject in whole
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
