"""A sample of any task, read from what all have: a document, requests, a target and a score."""

import json
import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from mmlu_post.catalogue.subjects import subject_id
from mmlu_post.catalogue.variants import Task
from mmlu_post.core.ids import question_id
from mmlu_post.core.samples import ALL_SUBJECTS, LETTERS
from mmlu_post.readers.lm_eval.records import Record
from mmlu_post.readers.lm_eval.requests import continuations
from mmlu_post.readers.lm_eval.shapes import read_document
from mmlu_post.replies.letters import bare_letter

_QUESTION_FIELDS = (
    *("question", "Question", "input_question", "query", "instruction", "problem", "input"),
    *("goal", "ctx", "sentence", "prompt", "text"),
)
_OPTION_FIELD = re.compile(r"(?:option|choice)_?[a-j\d]|[A-J]")
_as_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Asked(Struct, gc=False):
    subject: str
    question_id: str
    question: str | None
    choices: tuple[str, ...]  # Empty unless there are options, and the key is one of them.
    key: int | None
    generated: bool = False  # Whether the answer is a text, and not log-likelihoods.
    other_id: str | None = None
    continuations: list[Any] | None = None


def read_any(record: Record, task: Task) -> Asked:
    doc = record.doc
    asked = continuations(record)
    scored = _scored_texts(asked)
    question, options = question_and_options(doc)
    choices = _choices(scored, options, doc)
    key = _key(record.target, scored, choices) if 2 <= len(choices) <= len(LETTERS) else None

    # A document of a shape that we do not know goes into its id whole.
    identifying_text = _as_json(doc) if question is None or options is None else question
    subject_in_doc = subject_id(_first_text(doc, ("subject", "category")) or "") or ALL_SUBJECTS
    subject = task.subject or subject_in_doc
    other_id = None
    if task.other_subject is not None:
        other_subject = task.other_subject or subject_in_doc
        other_id = question_id(other_subject, identifying_text, options or ())
    return Asked(
        subject=subject,
        question_id=question_id(subject, identifying_text, options or ()),
        question=question,
        choices=() if key is None else choices,
        key=key,
        generated=not scored,
        other_id=other_id,
        continuations=asked,
    )


def _scored_texts(asked: list[Any]) -> list[str]:
    """The continuations whose log-likelihoods were taken; none for a generated answer."""
    texts = [text.strip() for text in asked if type(text) is str]
    half = len(texts) // 2
    if len(texts) > 2 and texts[:half] == texts[half:]:
        return texts[:half]  # acc_mutual_info asks for each twice.
    return texts


def _choices(
    scored: list[str], options: tuple[str, ...] | None, doc: Mapping[str, Any]
) -> tuple[str, ...]:
    """Letters stand for the document's options; any other continuations are the options."""
    for position, text in enumerate(scored):
        if bare_letter(text, len(LETTERS)) != position:
            return tuple(scored)
    options = options or _listed_options(doc)
    if scored and len(scored) != len(options):
        return tuple(scored)
    return options


def question_and_options(doc: dict[str, Any]) -> tuple[str | None, tuple[str, ...] | None]:
    """The options are None unless the document has a shape that we know."""
    try:
        document = read_document(doc)
    except ValueError:
        return _first_text(doc, _QUESTION_FIELDS), None
    return document.question, document.choices


def _first_text(doc: Mapping[str, Any], fields: tuple[str, ...]) -> str | None:
    for field in fields:
        if field in doc and type(text := doc[field]) is str:
            return text
    return None


def _listed_options(doc: Mapping[str, Any]) -> tuple[str, ...]:
    options = doc.get("choices") or doc.get("options")
    if isinstance(options, dict):
        options = options.get("text")
    if not isinstance(options, list):
        options = [doc[name] for name in sorted(doc) if _OPTION_FIELD.fullmatch(name)]
    return tuple(str(option) for option in options if option is not None)


def _key(target: object, scored: list[str], choices: tuple[str, ...]) -> int | None:
    """lm-eval logs an index as text too, so one that is also an option may be either."""
    text = str(target).strip()
    if scored and text.isdecimal() and len(text) < 3 and int(text) < len(choices):
        return int(text)
    if scored.count(text) == 1:
        return scored.index(text)
    return bare_letter(text, len(choices))
