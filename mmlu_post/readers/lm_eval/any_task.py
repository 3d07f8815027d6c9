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
_whole = json.JSONEncoder(sort_keys=True, check_circular=False).encode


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
    doc, asked = record.doc, continuations(record)
    scored = [text.strip() for text in asked if type(text) is str]
    if len(scored) > 2 and scored[: len(scored) // 2] == scored[len(scored) // 2 :]:
        scored = scored[: len(scored) // 2]  # acc_mutual_info asks for each twice.
    question, listed = question_and_options(doc)
    content = (_whole(doc), ()) if question is None or listed is None else (question, listed)
    choices = tuple(scored)
    # Letters stand for the document's options; any other continuations are the options.
    if all(bare_letter(text, len(LETTERS)) == i for i, text in enumerate(scored)):
        listed = listed or _listed_options(doc)
        choices = listed if len(scored) in (0, len(listed)) else choices
    key = _key(record.target, scored, choices) if 2 <= len(choices) <= len(LETTERS) else None
    named = _first_text(doc, ("subject", "category"))
    own = subject_id(named or "") or ALL_SUBJECTS
    subject, other = task.subject or own, task.other_subject
    identity, choices = question_id(subject, *content), () if key is None else choices
    other_id = None if other is None else question_id(other or own, *content)
    return Asked(subject, identity, question, choices, key, not scored, other_id, asked)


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
    found = doc.get("choices") or doc.get("options")
    if isinstance(found, dict):
        found = found.get("text")
    if not isinstance(found, list):
        found = [doc[name] for name in sorted(doc) if _OPTION_FIELD.fullmatch(name)]
    return tuple(str(option) for option in found if option is not None)


def _key(target: object, scored: list[str], choices: tuple[str, ...]) -> int | None:
    """lm-eval logs an index as text too, so one that is also an option may be either."""
    text = str(target).strip()
    if scored and text.isdecimal() and len(text) < 3 and int(text) < len(choices):
        return int(text)
    return scored.index(text) if scored.count(text) == 1 else bare_letter(text, len(choices))
