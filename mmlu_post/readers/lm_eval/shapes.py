"""The shapes in which data sets hold a question, its options and its key."""

import re
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct

from mmlu_post.catalogue.subjects import subject_id
from mmlu_post.catalogue.variants import GLOBAL, MMLU, MMMLU, PRO
from mmlu_post.core.run import Benchmark
from mmlu_post.core.samples import LETTERS

Doc = dict[str, Any]


class Shape(NamedTuple):
    marker: str  # With the question, the field by which the shape is known.
    question: str
    choices: Callable[[Doc], Any]
    key: Callable[[Doc], Any]
    subject: str
    benchmark: Benchmark  # Whose documents look like this.


def _answer(doc: Doc) -> Any:
    return doc["gold"] if "answer" not in doc and "gold" in doc else doc["answer"]


def _llama_choices(doc: Doc) -> list[Any]:
    by_letter = dict(doc["input_choice_list"])
    return [text for _, text in sorted(by_letter.items()) if text]


def _llama_answer(doc: Doc) -> Any:
    return doc["gold"] if "gold" in doc else doc["input_correct_responses"][0]


_SHAPES = (
    Shape("choices", "question", itemgetter("choices"), _answer, "subject", MMLU),
    Shape("choices", "query", itemgetter("choices"), _answer, "subject", MMLU),
    Shape("options", "question", itemgetter("options"), _answer, "category", PRO),
    Shape(
        "option_a",
        "question",
        itemgetter("option_a", "option_b", "option_c", "option_d"),
        _answer,
        "subject",
        GLOBAL,
    ),
    Shape("Question", "Question", itemgetter(*"ABCD"), itemgetter("Answer"), "Subject", MMMLU),
    Shape(
        "input_question",
        "input_question",
        _llama_choices,
        _llama_answer,
        "subtask_name",
        MMMLU,
    ),
)


class Document(Struct, frozen=True, gc=False):
    subject: str | None
    question: str
    choices: tuple[str, ...]
    key: int
    benchmark: Benchmark


def read_document(doc: Doc) -> Document:
    """Raises ValueError, with the reason, for a document that is no multiple-choice question."""
    for shape in _SHAPES:
        if shape.marker in doc and shape.question in doc:
            break
    else:
        raise ValueError("its document lacks a question or its options")
    try:
        question = doc[shape.question]
        choices = shape.choices(doc)
        key = shape.key(doc)
    except (LookupError, TypeError) as error:
        raise ValueError(f"its document lacks a field ({error})") from error
    subject = doc.get(shape.subject)
    if not isinstance(question, str) or not (subject is None or isinstance(subject, str)):
        raise ValueError("its question or subject is not text")
    if type(choices) not in (list, tuple) or not 2 <= len(choices) <= len(LETTERS):
        raise ValueError("its options are not a list of two or more")
    # Sets that went through pandas have null for the option "None".
    options = tuple([choice if type(choice) is str else str(choice) for choice in choices])
    index = key if type(key) is int else _key_index(str(key))
    if not 0 <= index < len(options):
        raise ValueError(f"its key ({str(key)[:20]}) is none of its options")
    return Document(
        _subject(subject) if subject else None, question, options, index, shape.benchmark
    )


def _key_index(key: str) -> int:
    text = key.strip("() ").upper().removesuffix(".0")
    if text.isdecimal():
        return int(text)
    return LETTERS.find(text) if len(text) == 1 else -1


@cache
def _subject(text: str) -> str:
    # MMMLU has "anatomy_test.csv_sw-KE.csv", and Llama's sets "mmlu_de_chat.anatomy".
    return subject_id(re.sub(r"_test[.-].*|^mmlu_\w+\.", "", text))
