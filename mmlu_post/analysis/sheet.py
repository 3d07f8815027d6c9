"""A run reduced to what pairing needs, so that a hundred of them fit in memory."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mmlu_post.analysis.health import Evidence, check_health
from mmlu_post.analysis.scope import Scope
from mmlu_post.analysis.scores import check_confidence
from mmlu_post.errors import InputError
from mmlu_post.model.run import Finding, Run, RunInfo, Sample


@dataclass(frozen=True)
class Sheet:
    """The four columns have an entry for each of the run's samples, in their order."""

    run: Run  # Without replies; and without samples, unless they were asked for.
    scope: Scope
    findings: Sequence[Finding]
    items: "array[int]"  # The question and, if its subject repeats it, which repeat.
    correct: bytes
    keys: bytes
    prompts: "array[int]"  # 0 where not recorded.

    @property
    def info(self) -> RunInfo:
        return self.run.info

    def __len__(self) -> int:
        return len(self.correct)


def answer_sheet(run: Run, confidence: float, *, keep_samples: bool) -> Sheet:
    check_confidence(confidence)
    samples = run.samples
    if not samples:
        raise InputError(
            f"{run.name} has scores but no samples, so its answers cannot be paired.\n"
            "Run lm_eval with --log_samples, or give the bare scores to `mmlu-post margin`."
        )
    evidence = Evidence(run, confidence)
    hashes = [sample.prompt_hash for sample in samples]
    kept = [replace(s, reply="") if s.reply else s for s in samples] if keep_samples else []
    return Sheet(
        Run(run.info, tuple(kept), run.model_folders),
        evidence.scope,
        check_health(evidence),
        _items(samples),
        bytes([sample.correct for sample in samples]),
        bytes([sample.key for sample in samples]),
        array("Q", [zlib.crc32(digest.encode()) + 1 if digest else 0 for digest in hashes]),
    )


def _items(samples: Sequence[Sample]) -> "array[int]":
    items = array("Q", [int(sample.question_id, 16) for sample in samples])
    repeated = {item for item, count in Counter(items).items() if count > 1}
    repeats: dict[int, list[int]] = defaultdict(list)
    for row, item in enumerate(items):
        if item in repeated:
            repeats[item].append(row)
    for item, rows in repeats.items():
        for turn, row in enumerate(sorted(rows, key=lambda row: _content(samples[row]))):
            items[row] = item ^ turn
    return items


def _content(sample: Sample) -> tuple[object, ...]:
    """Orders repeats by what they hold, since neither file order nor doc_id can be trusted."""
    asked = (sample.question, sample.choices, sample.key, sample.prompt_hash or "")
    return (*asked, sample.correct, str(sample.pick), str(sample.loglikelihoods))
