"""What one prompt shows of its question and its examples."""

import re
from typing import NamedTuple

from msgspec import Struct

from mmlu_post.readers.lm_eval.any_task import question_and_options
from mmlu_post.readers.lm_eval.records import Record
from mmlu_post.readers.lm_eval.requests import prompt_of

_SHORTEST_EXAMPLE = 4  # Characters.
_USUAL_EXAMPLE = 300
_IN_NO_PROMPT = "\0"  # Stands for an empty option, which would be found anywhere.
_CUE_START = re.compile(r"\s*\S{1,7}")
# A blank line or the end of the turn, perhaps after what a data set has in place of hidden keys.
_NO_ANSWER = re.compile(r"[ \t]*(?:None|nan|-1)?(?:\n[ \t]*\n|\s*(?:<\||</s>|<end_of_turn>))")


class PromptParts(Struct, gc=False):
    before: str  # Any instructions and examples.
    asked: str  # The question, with any options.
    cue: str  # To answer.


class Prompt(NamedTuple):
    text: str
    question: str
    options: tuple[str, ...]  # Empty if they are not known.
    target: str

    @classmethod
    def of(cls, record: Record) -> "Prompt | None":
        question, options = question_and_options(record.doc)
        question = (question or "").strip()
        text = prompt_of(record)
        if not (text and question):
            return None
        stripped_options = tuple(option.strip() for option in options or ())
        return cls(text, question, stripped_options, str(record.target).strip())

    def split(self) -> PromptParts | None:
        """None if the question is not in the text."""
        last_mention = self.text.rfind(self.question)
        if last_mention < 0:
            return None
        # A short question may recur in its own options, so look for a mention that all follow.
        start = last_mention
        while start >= 0:
            end = self._end_of_options(start)
            if end is not None:
                return self._cut(start, end)
            start = self.text.rfind(self.question, 0, start)
        return self._cut(last_mention, last_mention + len(self.question))

    def _cut(self, start: int, end: int) -> PromptParts:
        return PromptParts(self.text[:start], self.text[start:end], self.text[end:])

    def _end_of_options(self, start: int) -> int | None:
        end = start + len(self.question)
        for option in self.options:
            position = self.text.find(option, end)
            if position < 0:
                return None
            end = position + len(option)
        return end

    def has_examples(self, shots: int, delimiter: str) -> bool | None:
        """Examples are laid out like the question, so its layout must show before it too."""
        before, question, after = self.text.rpartition(self.question)
        if not question or len(self.options) < 2:
            return None
        between_options = self._between_options(after)
        mark = (after if between_options is None else between_options).strip()
        if not mark:
            return None if len(before) >= _SHORTEST_EXAMPLE * shots else False
        if mark in before:
            return True
        if between_options is None:
            # A chat template ends the last question unlike the examples. These still leave a
            # delimiter each or, as turns of their own, the first line of that ending.
            separators = (delimiter, mark.splitlines()[0])
            if any(before.count(separator) >= shots for separator in separators):
                return None
        # A long text without the mark may be examples in a layout of their own.
        return None if len(before) > _USUAL_EXAMPLE * shots else False

    def _between_options(self, after_question: str) -> str | None:
        """What stands between the first two, such as "B."; None if the prompt lists none."""
        first, second = (option or _IN_NO_PROMPT for option in self.options[:2])
        _, _, after_first = after_question.partition(first)
        between, has_second, _ = after_first.partition(second)
        return between if has_second else None

    @property
    def examples_are_answered(self) -> bool | None:
        parts = self.split()
        if parts is None or not parts.cue.strip():
            return None
        cue = parts.cue.rstrip()
        answers = _texts_after(cue, parts.before)
        if not answers:
            return None
        # A chat template ends its cue with the line break that opens the answer.
        opening = parts.cue.removeprefix(cue)
        return not all(_NO_ANSWER.match(answer.removeprefix(opening)) for answer in answers)

    @property
    def leaks(self) -> bool:
        """A template may repeat the question, but then without the cue to answer."""
        parts = self.split()
        if parts is None or not (cue_start := _CUE_START.match(parts.cue)):
            return False
        answers = _texts_after(parts.asked + cue_start.group(), parts.before)
        shows_options = parts.asked != self.question
        if shows_options:
            return bool(answers)
        # Many questions share their words, such as "Which of these is true?".
        is_index = self.target.isdecimal() and int(self.target[:9]) < len(self.options)
        key = self.options[int(self.target)] if is_index else self.target
        reach = len(key) + len(parts.cue) + 20
        return any(key in answer[:reach] for answer in answers)

    @property
    def is_foreign(self) -> bool:
        """Templates mend white space and punctuation, so only the letters count."""
        if self.question in self.text:
            return False
        text = _letters(self.text)
        has_options = self.options and all(_letters(option) in text for option in self.options)
        return _letters(self.question)[-60:] not in text and not has_options


def _texts_after(mark: str, text: str) -> list[str]:
    """What follows each mention of the mark, up to the next."""
    return text.split(mark)[1:]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
