"""The judged files of Humanity's Last Exam: a verdict and a confidence for each question's id."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import msgspec

from mmlu_post.core.findings import warning
from mmlu_post.core.ids import question_id
from mmlu_post.core.run import Benchmark, OtherScore, Run, RunInfo, Settings
from mmlu_post.core.samples import ALL_SUBJECTS, Sample, Samples
from mmlu_post.errors import bad_file
from mmlu_post.io.jsonstream import JsonStream, open_json
from mmlu_post.io.location import Location
from mmlu_post.phrases import percent, share_of
from mmlu_post.privacy import public_name
from mmlu_post.readers.finish import finished
from mmlu_post.readers.repeats import Repeats
from mmlu_post.readers.scan import FileKind, Found
from mmlu_post.readers.source import Format, Source, Wanted, check_already_read

_JUDGED = FileKind(
    json_holding=rb'"(?:judged_predictions|judge_response)"\s*:',
    damaged_if_named=r"judged_hle.*\.json",
)
_ID = re.compile("[0-9a-f]{24}")
_WHOLE_SIZE, _TEXT_SIZE = 2500, 2158
_WHOLE = Benchmark("Humanity's Last Exam", _WHOLE_SIZE, 1, None, "this exam has its own", options=0)
_TEXT_ONLY = msgspec.structs.replace(
    _WHOLE, title="Humanity's Last Exam, text only", size=_TEXT_SIZE
)
_MAX_FAILED = 0.05  # With more, the score is as much the server's as the model's.


class _Verdict(msgspec.Struct):
    correct: str
    confidence: float | None = None


class _Prediction(msgspec.Struct):
    model: str | None = None
    response: Any = None
    judge_response: _Verdict | None = None


def _sources(found: Found) -> list[Source]:
    sources = []
    for file in found.files[_JUDGED]:
        with closing(_predictions(file)) as predictions:
            model = next(
                (entry.model for _, _, entry in predictions if entry.model), file.path.stem
            )
        settings = Settings(
            model=public_name(model), harness="hle", task="hle", num_fewshot=0, metric="acc"
        )
        sources.append(
            Source(file, settings, (), True, partial(_read, file, settings), files=(file,))
        )
    return sources


def _predictions(file: Location) -> Generator[tuple[int, str, _Prediction], None, None]:
    with open_json(file) as stream:
        yield from _members(stream, file)


def _members(stream: JsonStream, file: Location) -> Iterator[tuple[int, str, _Prediction]]:
    for name in stream.members():
        if name == "judged_predictions":
            yield from _members(stream, file)
            continue
        line, value = stream.line, stream.value()
        if isinstance(value, dict) and value.keys() & {"response", "judge_response", "error"}:
            try:
                yield line, name, msgspec.convert(value, _Prediction, strict=False)
            except msgspec.ValidationError as error:
                raise bad_file(file, f"the prediction is unusable: {error}", line=line) from error
        elif _ID.fullmatch(name):
            raise bad_file(file, "the prediction holds neither a reply nor a verdict", line=line)


def _read(file: Location, settings: Settings, wanted: Wanted) -> Run:
    check_already_read(file, settings, wanted)
    samples: dict[str, Sample] = {}
    failed, repeats = 0, Repeats()
    for line, name, prediction in _predictions(file):
        verdict = prediction.judge_response or _Verdict("no")
        said, confidence = verdict.correct.strip().lower(), verdict.confidence
        if said not in ("yes", "no") or not 0 <= (confidence or 0) <= 100:
            problem = "each id needs a verdict of yes or no, and a confidence from 0 to 100"
            raise bad_file(file, problem, line=line)
        if not repeats.is_new((name, 0, name), prediction, file, line):
            continue
        failed += prediction.judge_response is None
        samples[name] = Sample(
            subject=ALL_SUBJECTS,
            doc_id=None,
            question_id=question_id("hle", name, ()),
            task="hle",
            question=None,
            choices=(),
            key=None,
            pick=None,
            correct=said == "yes",
            reply=prediction.response if isinstance(prediction.response, str) else None,
            stated_confidence=None if confidence is None else confidence / 100,
        )
    if not samples:
        raise bad_file(file, "the file holds no predictions")
    n, hits = len(samples), sum(sample.correct is True for sample in samples.values())
    judged = (
        f" The other {n - failed:,} score {percent(hits / (n - failed))}." if failed < n else ""
    )
    doubt = warning(
        "requests_failed",
        f"There is no verdict on {share_of(failed, n)} requests, which count as "
        f"misses, as in the benchmark's script.{judged} Ask and judge the failed ones again.",
        voids_score=failed > _MAX_FAILED * n,
    )
    info = RunInfo(
        settings=settings,
        benchmark=_TEXT_ONLY if n == _TEXT_SIZE else _WHOLE,
        picks_known=False,
        findings=(doubt,) if failed else (),
    )
    return finished(_with_absent(info, hits, n), Samples.of(samples.values()), repeats.count)


def _with_absent(info: RunInfo, hits: int, n: int) -> RunInfo:
    """The benchmark's judge leaves failed questions out, and divides by the data set's size."""
    sizes = {"text": _TEXT_SIZE, "all": _WHOLE_SIZE}
    sizes = {} if n == _TEXT_SIZE else {name: size for name, size in sizes.items() if n < size}
    if not sizes:
        return info
    scores = (
        f"{percent(hits / size)} of {'all' if name == 'all' else 'the text-only'} {size:,}"
        for name, size in sizes.items()
    )
    said = (
        f"The file holds {n:,} questions, on which the score is {percent(hits / n)}. The "
        "benchmark's script leaves failed requests out of the file and counts them as misses, "
        f"which gives {' or '.join(scores)}. Ask and judge the missing ones."
    )
    others = (OtherScore(f"acc_of_{name}_questions", None, hits, sizes[name]) for name in sizes)
    shown = msgspec.structs.replace(info, other_scores=tuple(others))
    return shown.noting(warning("requests_failed", said))


FORMAT = Format((_JUDGED,), _sources)
