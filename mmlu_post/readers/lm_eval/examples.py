"""What one prompt shows of its question and its examples."""

import re
from typing import NamedTuple

from mmlu_post.readers.lm_eval.any_task import question_and_options
from mmlu_post.readers.lm_eval.records import Record
from mmlu_post.readers.lm_eval.requests import prompt_of

_SHORTEST_EXAMPLE, _USUAL_EXAMPLE = 4, 300  # Characters.
_CUE_START = re.compile(r"\s*\S{1,7}")
# A blank line or the end of the turn, perhaps after what a data set has in place of hidden keys.
_NO_ANSWER = re.compile(r"[ \t]*(?:None|nan|-1)?(?:\n[ \t]*\n|\s*(?:<\||</s>|<end_of_turn>))")


class Prompt(NamedTuple):
    text: str
    question: str
    options: tuple[str, ...]  # Empty if they are not known.
    target: str

    @classmethod
    def of(cls, record: Record) -> "Prompt | None":
        question, options = question_and_options(record.doc)
        text, asked = prompt_of(record), (question or "").strip()
        stripped = tuple(option.strip() for option in options or ())
        return cls(text, asked, stripped, str(record.target).strip()) if text and asked else None

    def split(self) -> tuple[str, str, str] | None:
        """What precedes the question, the question with any options, and the cue to answer."""
        start = self.text.rfind(self.question)
        # A short question may recur in its own options.
        while start >= 0 and (end := self._end_of_options(start)) is None:
            start = self.text.rfind(self.question, 0, start)
        if start < 0:
            start = self.text.rfind(self.question)
            end = start + len(self.question)
        return None if start < 0 else (self.text[:start], self.text[start:end], self.text[end:])

    def _end_of_options(self, start: int) -> int | None:
        end = start + len(self.question)
        for option in self.options:
            if (found := self.text.find(option, end)) < 0:
                return None
            end = found + len(option)
        return end

    def has_examples(self, shots: int) -> bool | None:
        """Examples are laid out like the question, so its layout must show before it too."""
        before, found, after = self.text.rpartition(self.question)
        if not found or len(self.options) < 2:
            return None
        first, second = (option or "\0" for option in self.options[:2])
        # What stands between the first two options, such as "B.", or else all after the question.
        between, has_options, _ = after.partition(first)[2].partition(second)
        if cue := (between if has_options else after).strip():
            # A long text without the cue may be examples in a layout of their own.
            return cue in before or (None if len(before) > _USUAL_EXAMPLE * shots else False)
        return None if len(before) >= _SHORTEST_EXAMPLE * shots else False

    @property
    def examples_are_answered(self) -> bool | None:
        before, _, cue = self.split() or ("", "", "")
        answers = before.split(cue.rstrip())[1:] if cue.strip() else []
        # A chat template ends its cue with the line break that opens the answer.
        opening = cue[len(cue.rstrip()) :]
        blank = [_NO_ANSWER.match(answer.removeprefix(opening)) for answer in answers]
        return not all(blank) if answers else None

    @property
    def leaks(self) -> bool:
        """A template may repeat the question, but then without the cue to answer."""
        before, asked, cue = self.split() or ("", "", "")
        if not (start := _CUE_START.match(cue)):
            return False
        answers = before.split(asked + start[0])[1:]
        if asked != self.question:
            return bool(answers)
        # Many questions share their words, such as "Which of these is true?".
        is_index = self.target.isdecimal() and int(self.target[:9]) < len(self.options)
        key = self.options[int(self.target)] if is_index else self.target
        return any(key in answer[: len(key) + len(cue) + 20] for answer in answers)

    @property
    def is_foreign(self) -> bool:
        """Templates mend white space and punctuation, so only the letters count."""
        if self.question in self.text:
            return False
        text = _letters(self.text)
        has_options = self.options and all(_letters(option) in text for option in self.options)
        return _letters(self.question)[-60:] not in text and not has_options


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
