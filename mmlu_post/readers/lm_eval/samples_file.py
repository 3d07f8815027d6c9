"""Read an lm-eval run's samples under one metric and one filter."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.catalogue.subjects import subject_id
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import question_id
from mmlu_post.core.samples import NO_SAMPLES, Sample, SampleBuffer, Samples
from mmlu_post.errors import COPY_AGAIN, bad_file
from mmlu_post.io.location import Location
from mmlu_post.io.opening import decode_text
from mmlu_post.readers.ancestry import ancestry
from mmlu_post.readers.lm_eval.aggregation import Rule
from mmlu_post.readers.lm_eval.answers import read_answer, target_differs
from mmlu_post.readers.lm_eval.any_task import Asked, read_any
from mmlu_post.readers.lm_eval.bulk import read_in_bulk
from mmlu_post.readers.lm_eval.records import (
    Record,
    decode_leniently,
    decode_strictly,
    record_decoder,
    records,
    scores_of,
)
from mmlu_post.readers.lm_eval.requests import hash_prompt, prompt_of
from mmlu_post.readers.lm_eval.results_file import Scoring
from mmlu_post.readers.lm_eval.shapes import Document, read_document
from mmlu_post.readers.repeats import Repeats, RowId
from mmlu_post.stats.outcomes import Tally

UNSCORED = "bypass"  # lm-eval's name for the metric of a --predict_only run.
_FIX = (
    "Copy the file again or, if the task is your own, have it keep question, choices and answer "
    "in its documents and score 0 or 1."
)
_NOT_FINITE = "The model's output overflowed. Run it again, perhaps with another dtype."
_PLAIN = Scoring("acc", "none")


class SamplesFile(NamedTuple):
    path: Location
    tasks: dict[str | None, Task]  # By the name that the file gives each; under None if it doesn't.
    inside_results: bool = False


Tallies = dict[str | None, Tally | None]  # By task; None where the scores do not add up.


class Scorings(NamedTuple):
    chosen: Scoring
    rules: dict[Scoring, Rule]  # Of all that are logged, in their order.


class Harvest(Struct):
    """What some of a run's files hold."""

    samples: Samples = NO_SAMPLES
    tallies: dict[Scoring, Tallies] = {}
    repeats: int = 0  # Rows that repeat another exactly, and count once.
    not_utf8: bool = False
    reordered: bool = False  # Whether the task showed the options in another order.
    too_long: list[tuple[str, bool]] = []  # The subject and hit of each overlong prompt.
    picks_unknown: bool = False  # Some question has no options, or a pick that was not scored.
    uneven: Location | None = None  # A file whose filters have different numbers of samples.


def independent_groups(files: Sequence[SamplesFile]) -> list[list[SamplesFile]]:
    """The files in groups that can be read apart, since no row can repeat one of another group."""
    if any(len(file.tasks) > 1 or not all(t.name for t in file.tasks.values()) for file in files):
        return [list(files)]
    groups: dict[str | None, list[SamplesFile]] = defaultdict(list)
    for file in files:
        groups[next(iter(file.tasks.values())).name].append(file)
    # The largest go first, so that no worker is left with one at the end.
    return sorted(groups.values(), key=lambda group: -sum(file.path.size() for file in group))


def read_samples(
    scorings: Scorings,
    tasks: Sequence[Task],
    longest_prompt: float | None,
    files: Sequence[SamplesFile],
) -> Harvest:
    """`longest_prompt` is in characters, and None if any prompt fits."""
    task = files[0].tasks.get(None)
    # A task of somebody's own may reorder the options, which only the general reader notices.
    ordinary = len(files) == 1 and list(scorings.rules) == [_PLAIN] and not longest_prompt
    is_stock = task and task.benchmark.dataset and not task.benchmark.why_no_redux
    if ordinary and task and is_stock and (bulk := read_in_bulk(files[0].path, task)):
        return Harvest(bulk, {_PLAIN: {task.name: bulk.outcomes("share").tally()}})
    reader = _SampleReader(scorings, tasks, longest_prompt)
    for file in files:
        reader.read(file)
    return reader.harvest()


class _SampleReader:
    """Gathers the samples of some files, each once, and tallies every scoring."""

    def __init__(
        self, scorings: Scorings, tasks: Sequence[Task], longest_prompt: float | None
    ) -> None:
        self._longest_prompt = longest_prompt
        self._chosen, self._rules = scorings
        self._rule = self._rules[self._chosen]
        self._metrics = tuple(
            dict.fromkeys(scoring.metric for scoring in (self._chosen, *self._rules))
        )
        self._task_of = {task.subject: task for task in tasks}
        # By filter, then by task.
        self._scores: dict[str | None, dict[str | None, list[tuple[object, ...]]]] = {
            scoring.filter: defaultdict(list) for scoring in self._rules
        }
        self._repeats = {name: Repeats() for name in self._scores}
        self._buffer, self._found = SampleBuffer(), Harvest()

    def read(self, file: SamplesFile) -> None:
        decoder = record_decoder(self._metrics)
        times_seen: Counter[object] = Counter()
        for section, line, content in records(file.path, inside_results=file.inside_results):
            if (task := file.tasks.get(section)) is None:
                continue
            record = decode_strictly(decoder, content)
            if record is None:
                record = decode_leniently(decoder, content, file.path, line)
                self._found.not_utf8 |= decode_text(content)[1]
            try:
                self._add(record, task, times_seen, file.path, line)
            except (ValueError, RecursionError) as error:
                fix = _FIX if task.known else COPY_AGAIN
                fix = _NOT_FINITE if re.search(r"is \W*(?:nan|inf)\b", str(error)) else fix
                raise bad_file(file.path, f"the sample is unusable: {error}", fix, line) from error
        if len({sum(map(len, kept.values())) for kept in self._scores.values()}) > 1:
            self._found.uneven = self._found.uneven or file.path

    def harvest(self) -> Harvest:
        found = self._found
        found.samples = self._buffer.samples().ordered()
        found.repeats = self._repeats[self._chosen.filter].count
        for scoring, rule in self._rules.items():
            column = self._metrics.index(scoring.metric)
            found.tallies[scoring] = {
                task: rule.tally([row[column] for row in rows])
                for task, rows in self._scores[scoring.filter].items()
            }
        return found

    def _add(
        self, record: Record, task: Task, times_seen: Counter[object], path: Location, line: int
    ) -> None:
        task, asked = self._asked(record, task)
        identity = RowId(task.name or asked.subject, record.doc_id, asked.question_id)
        filter_name = record.filter
        if filter_name is None:
            # Before 0.4.7 each filter logs every question again, in order and unlabelled.
            filter_name = list(self._scores)[min(times_seen[identity], len(self._scores) - 1)]
            times_seen[identity] += 1
        elif filter_name not in self._scores:
            raise ValueError(f"its filter, '{filter_name}', is not one of the run's")
        scores = scores_of(record)
        sample = None
        if filter_name == self._chosen.filter:
            sample = self._sample(record, task, asked, scores[0])
        if not self._repeats[filter_name].is_new(identity, (scores, sample), path, line):
            return
        self._scores[filter_name][task.name].append(scores)
        if sample:
            self._buffer.append(sample)
            if self._is_too_long(record):
                self._found.too_long.append((asked.subject, bool(sample.correct)))

    def _sample(self, record: Record, task: Task, asked: Asked, score: object) -> Sample:
        metric, key, choices, found = self._chosen.metric, asked.key, asked.choices, self._found
        pick = loglikelihoods = reply = reextracted = repeats = None
        value, denominator = self._outcome(score, task)
        if choices or (asked.generated and self._rule.metric.kind != "ratio"):
            answer = read_answer(record, choices, metric, asked.continuations)
            pick, loglikelihoods, reply, reextracted, repeats = answer
        if key is None:
            found.picks_unknown = True
        elif not task.known:
            found.picks_unknown |= bool(loglikelihoods) and score == (pick != key)
        elif task.benchmark.dataset is None and str(record.target) not in choices:
            found.reordered |= target_differs(record, key, len(choices))
        if metric == UNSCORED:
            pick = pick if reply is None else reextracted
        elif pick is None and score == 1:  # Whatever the filter extracted, it matched the key.
            pick = key
        return Sample(
            asked.subject,
            record.doc_id,
            asked.question_id,
            task.name,
            asked.question,
            choices,
            key,
            pick,
            pick == key if metric == UNSCORED else score == 1,
            record.prompt_hash or hash_prompt(record),
            loglikelihoods,
            reply,
            reextracted,
            None,
            *ancestry(record.doc),
            repeats,
            asked.other_id,
            value,
            denominator,
        )

    def _outcome(self, score: object, task: Task) -> tuple[float | None, float | None]:
        """The numerator and the denominator, unless the score is right or wrong."""
        metric, rule = self._chosen.metric, self._rule
        if metric == UNSCORED or (rule.metric.unit == "share" and score in (0, 1)):
            return None, None
        must_be_a_hit = task.known and metric in ACCURACIES
        if not must_be_a_hit and ((parts := rule.parts(score)) or rule.is_guess):
            return parts or (None, None)
        shown = "missing" if score is None else repr(score)[:20]
        wanted = "only 0 and 1 make an accuracy" if must_be_a_hit else "the task adds up numbers"
        raise ValueError(f"its {metric} is {shown}, where {wanted}")

    def _asked(self, record: Record, task: Task) -> tuple[Task, Asked]:
        if not task.known:
            return task, read_any(record, task)
        document = read_document(record.doc)
        if task.name is None:
            task = self._place(task, document, record)
        subject = document.subject or task.subject
        if subject is None:
            raise ValueError("neither its document nor its task names a subject")
        identity = question_id(subject, document.question, document.choices)
        return task, Asked(subject, identity, document.question, document.choices, document.key)

    def _is_too_long(self, record: Record) -> bool:
        most = self._longest_prompt
        return bool(most and len(record.arguments) > most and len(prompt_of(record) or "") > most)

    def _place(self, unnamed: Task, document: Document, record: Record) -> Task:
        """The task of a row in a file whose name does not tell."""
        category = subject_id(str(record.doc.get("subject_category")))
        places = (document.subject or unnamed.subject, category, None)
        return next((self._task_of[p] for p in places if p in self._task_of), unnamed)
