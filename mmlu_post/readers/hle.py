"""The judged files of Humanity's Last Exam: a verdict and a confidence for each question's id."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.ids import question_id
from mmlu_post.core.run import Benchmark, OtherScore, Run, RunInfo, Settings
from mmlu_post.core.samples import ALL_SUBJECTS, Sample, Samples
from mmlu_post.errors import bad_file
from mmlu_post.io.jsonstream import JsonStream, open_json
from mmlu_post.io.location import Location
from mmlu_post.phrases import percent, share_of
from mmlu_post.privacy import public_name
from mmlu_post.readers.already_read import check_already_read
from mmlu_post.readers.finish import finished
from mmlu_post.readers.repeats import Repeats, RowId
from mmlu_post.readers.scan import FileKind, Listing
from mmlu_post.readers.source import Format, Source, Wanted

_JUDGED = FileKind(
    json_holding=rb'"(?:judged_predictions|judge_response)"\s*:',
    damaged_if_named=r"judged_hle.*\.json",
)
_ID = re.compile("[0-9a-f]{24}")
_WHOLE_SIZE = 2500
_TEXT_SIZE = 2158
_WHOLE = Benchmark(
    "Humanity's Last Exam",
    size=_WHOLE_SIZE,
    n_subjects=1,
    why_no_redux="this exam has its own",
    options=0,
)
_TEXT_ONLY = replace(_WHOLE, title="Humanity's Last Exam, text only", size=_TEXT_SIZE)
_MAX_FAILED = 0.05  # With more, the score is as much the server's as the model's.


class _Divisor(NamedTuple):
    """A size that the benchmark's script may have divided by."""

    size: int
    metric: str
    phrase: str


_DIVISORS = (
    _Divisor(_TEXT_SIZE, "acc_of_text_questions", "the text-only"),
    _Divisor(_WHOLE_SIZE, "acc_of_all_questions", "all"),
)


class _Verdict(msgspec.Struct):
    correct: str
    confidence: float | None = None


class _Prediction(msgspec.Struct):
    model: str | None = None
    response: Any = None
    judge_response: _Verdict | None = None


class _Entry(NamedTuple):
    line: int
    hle_id: str
    prediction: _Prediction


def _sources(listing: Listing) -> list[Source]:
    sources = []
    for file in listing.files[_JUDGED]:
        model = public_name(_model_of(file))
        settings = Settings(model=model, harness="hle", task="hle", num_fewshot=0, metric="acc")
        read = partial(_read, file, settings)
        sources.append(Source(file, settings, tasks=(), has_samples=True, read=read, files=(file,)))
    return sources


def _model_of(file: Location) -> str:
    with closing(_entries(file)) as entries:
        for entry in entries:
            if entry.prediction.model:
                return entry.prediction.model
    return file.path.stem


def _entries(file: Location) -> Generator[_Entry, None, None]:
    with open_json(file) as stream:
        yield from _entries_of_object(stream, file)


def _entries_of_object(stream: JsonStream, file: Location) -> Iterator[_Entry]:
    for name in stream.members():
        if name == "judged_predictions":
            yield from _entries_of_object(stream, file)
            continue
        line = stream.line
        value = stream.value()
        if isinstance(value, dict) and value.keys() & {"response", "judge_response", "error"}:
            try:
                prediction = msgspec.convert(value, _Prediction, strict=False)
            except msgspec.ValidationError as error:
                raise bad_file(file, f"the prediction is unusable: {error}", line=line) from error
            yield _Entry(line, name, prediction)
        elif _ID.fullmatch(name):
            raise bad_file(file, "the prediction holds neither a reply nor a verdict", line=line)


def _read(file: Location, settings: Settings, wanted: Wanted) -> Run:
    check_already_read(file, settings, wanted)
    samples: dict[str, Sample] = {}
    n_failed = 0
    repeats = Repeats()
    for entry in _entries(file):
        sample = _sample(entry, file)
        row = RowId(task=entry.hle_id, doc_id=0, question_id=entry.hle_id)
        if repeats.is_new(row, entry.prediction, file, entry.line):
            samples[entry.hle_id] = sample
            if entry.prediction.judge_response is None:
                n_failed += 1
    if not samples:
        raise bad_file(file, "the file holds no predictions")
    n = len(samples)
    hits = sum(sample.correct is True for sample in samples.values())
    benchmark = _TEXT_ONLY if n == _TEXT_SIZE else _WHOLE
    info = RunInfo(settings=settings, benchmark=benchmark, picks_known=False)
    if n_failed:
        info = info.noting(_requests_failed(n_failed, hits, n))
    return finished(_with_absent(info, hits, n), Samples.of(samples.values()), repeats.count)


def _sample(entry: _Entry, file: Location) -> Sample:
    verdict = entry.prediction.judge_response or _Verdict("no")
    yes_or_no = verdict.correct.strip().lower()
    if yes_or_no not in ("yes", "no") or not 0 <= (verdict.confidence or 0) <= 100:
        problem = "each id needs a verdict of yes or no, and a confidence from 0 to 100"
        raise bad_file(file, problem, line=entry.line)
    response = entry.prediction.response
    return Sample(
        subject=ALL_SUBJECTS,
        doc_id=None,
        question_id=question_id("hle", entry.hle_id, ()),
        task="hle",
        question=None,
        choices=(),
        key=None,
        pick=None,
        correct=yes_or_no == "yes",
        reply=response if isinstance(response, str) else None,
        stated_confidence=None if verdict.confidence is None else verdict.confidence / 100,
    )


def _requests_failed(n_failed: int, hits: int, n: int) -> Finding:
    message = (
        f"There is no verdict on {share_of(n_failed, n)} requests, which count as misses, as in "
        "the benchmark's script."
    )
    if n_judged := n - n_failed:
        message += f" The other {n_judged:,} score {percent(hits / n_judged)}."
    message += " Ask and judge the failed ones again."
    return warning("requests_failed", message, voids_score=n_failed > _MAX_FAILED * n)


def _with_absent(info: RunInfo, hits: int, n: int) -> RunInfo:
    """The benchmark's judge leaves failed questions out, and divides by the data set's size."""
    if n == _TEXT_SIZE or n >= _WHOLE_SIZE:
        return info
    scores = []
    phrases = []
    for divisor in _DIVISORS:
        if n < divisor.size:
            scores.append(OtherScore(divisor.metric, filter=None, n_correct=hits, n=divisor.size))
            phrases.append(f"{percent(hits / divisor.size)} of {divisor.phrase} {divisor.size:,}")
    message = (
        f"The file holds {n:,} questions, on which the score is {percent(hits / n)}. The "
        "benchmark's script leaves failed requests out of the file and counts them as misses, "
        f"which gives {' or '.join(phrases)}. Ask and judge the missing ones."
    )
    return replace(info, other_scores=tuple(scores)).noting(warning("requests_failed", message))


FORMAT = Format((_JUDGED,), _sources)
