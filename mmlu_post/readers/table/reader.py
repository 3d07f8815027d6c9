"""Turn a table's rows into a run."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mmlu_post.catalogue.mmlu_ids import are_mmlus
from mmlu_post.catalogue.subjects import subject_id
from mmlu_post.catalogue.variants import MMLU
from mmlu_post.core.cells import cell_text, choices_of, parse_option
from mmlu_post.core.findings import Finding
from mmlu_post.core.ids import as_typed, question_id
from mmlu_post.core.run import Benchmark, Run, RunInfo, Settings
from mmlu_post.core.samples import ALL_SUBJECTS, Sample, Samples
from mmlu_post.errors import bad_file
from mmlu_post.io.location import Location
from mmlu_post.io.tables import Row
from mmlu_post.readers.already_read import check_already_read
from mmlu_post.readers.finish import finished
from mmlu_post.readers.source import Wanted
from mmlu_post.readers.table.columns import CORRECT, KEY, PICK, REPLY, SUBJECT
from mmlu_post.replies.letters import bare_letter, reextract

_TRUTH = {
    **dict.fromkeys(("1", "true", "yes", "y", "right", "correct"), True),
    **dict.fromkeys(("0", "false", "no", "n", "wrong", "incorrect"), False),
}
_FIX = "Correct that row."


class _Cells(NamedTuple):
    line: int
    subject: str
    question: str
    choices: tuple[str, ...]
    key: str
    pick: str | None
    correct: bool | None
    reply: str | None


def read_table(
    file: Location,
    settings: Settings,
    rows: Sequence[tuple[int, Row]],
    findings: tuple[Finding, ...],
    wanted: Wanted,
) -> Run:
    """Each of the `rows` comes after its line's number."""
    check_already_read(file, settings, wanted)
    columns = {name for _, row in rows for name in row}
    table = []
    for line, row in rows:
        try:
            table.append(_cells(line, row, columns))
        except ValueError as error:
            raise bad_file(file, str(error), _FIX, line) from error
    has_picks = not columns.isdisjoint(PICK)
    samples = _samples(file, table, has_picks=has_picks)
    info = RunInfo(settings=settings, benchmark=_benchmark(samples), picks_known=has_picks)
    return finished(info, Samples.of(samples)).with_findings(findings)


def _cells(line: int, row: Row, columns: set[str]) -> _Cells:
    """Raises ValueError, with the reason, for a row that is no answer."""

    def cell(names: Sequence[str], *, optional: bool = False) -> str | None:
        """From the first of these columns that the table has."""
        for name in names:
            if name in columns:
                if name not in row and not optional:
                    raise ValueError(f"the row has no {name}")
                return cell_text(row.get(name))
        return None

    question = row.get("question")
    key = cell(KEY)
    correct = cell(CORRECT)
    if question in (None, "") or key is None:
        raise ValueError("the row has no question or no key")
    hit = _TRUTH.get(str(correct).lower().removesuffix(".0"))
    if hit is None and (correct is not None or columns.isdisjoint(PICK)):
        raise ValueError(f"`correct` is '{(correct or '')[:20]}', and must be true or false")
    return _Cells(
        line=line,
        subject=subject_id(cell(SUBJECT) or ALL_SUBJECTS).removeprefix("mmlu_"),
        question=str(question),
        choices=choices_of(row),
        key=key,
        pick=cell(PICK),
        correct=hit,
        reply=cell(REPLY, optional=True),
    )


def _samples(file: Location, table: Sequence[_Cells], *, has_picks: bool) -> list[Sample]:
    keys = _options([(cells.key, cells.choices) for cells in table])
    picks = _options([(cells.pick, cells.choices) for cells in table])
    # A pick that names no option is kept as a reply, so that the checks can report it.
    picks_are_replies = has_picks and None in picks
    samples = []
    for cells, key, pick in zip(table, keys, picks, strict=True):
        _check(file, cells, key, pick)
        samples.append(_sample(cells, key, pick, picks_are_replies=picks_are_replies))
    return samples


def _options(column: Sequence[tuple[str | None, tuple[str, ...]]]) -> list[int | None]:
    """A column is read in one way throughout: "2" may be an index or an option's text."""
    readings = []
    for option_of in (_by_letter, _by_index, _by_text):
        readings.append([option_of(cell, choices) if cell else None for cell, choices in column])
    return min(readings, key=lambda reading: reading.count(None))


def _by_letter(cell: str, choices: tuple[str, ...]) -> int | None:
    return bare_letter(cell, len(choices))


def _by_index(cell: str, choices: tuple[str, ...]) -> int | None:
    return parse_option(cell, len(choices)) if cell[0].isdecimal() else None


def _by_text(cell: str, choices: tuple[str, ...]) -> int | None:
    texts = [choice.strip() for choice in choices]
    return texts.index(cell) if cell in texts else None


def _check(file: Location, cells: _Cells, key: int | None, pick: int | None) -> None:
    if key is None:
        problem = f"the key '{cells.key[:20]}' is none of its options"
        fix = "Give every key as a letter, as an index from 0, or as its option's text."
        raise bad_file(file, problem, fix, cells.line)
    if pick is not None and cells.correct not in (None, pick == key):
        fix = "Count the options from 0, or leave out one of the two columns."
        raise bad_file(file, "the pick and the key contradict `correct`", fix, cells.line)
    if pick is None and cells.pick == str(len(cells.choices)):
        raise bad_file(file, "the pick is beyond the options", "Count them from 0.", cells.line)


def _sample(cells: _Cells, key: int | None, pick: int | None, *, picks_are_replies: bool) -> Sample:
    hit = pick == key if cells.correct is None else cells.correct
    reply = cells.reply
    our_reading = None
    if picks_are_replies and not reply:
        reply = cells.pick or ""
        our_reading = pick
    if our_reading is None and reply is not None:
        our_reading = reextract(reply, cells.choices)
    return Sample(
        subject=cells.subject,
        doc_id=None,
        question_id=question_id(cells.subject, cells.question, cells.choices),
        task=None,
        question=cells.question,
        choices=cells.choices,
        key=key,
        pick=key if hit else pick,
        correct=hit,
        reply=reply,
        reextracted_pick=our_reading,
    )


def _benchmark(samples: Sequence[Sample]) -> Benchmark:
    ids = [sample.question_id for sample in samples]
    if are_mmlus(ids) or are_mmlus([_id_as_typed(sample) for sample in samples]):
        return replace(MMLU, dataset=None)  # How they were asked is not recorded.
    mean_options = sum(len(sample.choices) for sample in samples) / len(samples)
    return Benchmark(
        "the table's questions",
        size=None,
        n_subjects=None,
        why_no_redux="these are others",
        options=round(mean_options),
    )


def _id_as_typed(sample: Sample) -> str:
    """A word processor or a spreadsheet may have curled its quotes."""
    text = "\0".join((sample.question or "", *sample.choices))
    return question_id(sample.subject, as_typed(text), ())
