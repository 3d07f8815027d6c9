"""What a run's prompts show: whether they hold examples, ask for a letter, and fit the model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from mmlu_post.core.ids import prompt_checksum
from mmlu_post.core.run import Asking, PromptFacts, RunInfo, Settings
from mmlu_post.readers.lm_eval.examples import Prompt
from mmlu_post.readers.lm_eval.generation import not_applied
from mmlu_post.readers.lm_eval.records import Record, decode_strictly, record_decoder
from mmlu_post.readers.lm_eval.requests import hash_prompt, is_as_sent, prompt_of, requests
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import Harvest, SamplesFile

# Tokenizers average 3.5 to 4.5 characters a token on MMLU, so a longer prompt hardly ever fits.
CHARACTERS_A_TOKEN = 4.5
_ALWAYS_ENOUGH = 4096  # For MMLU's longest 5-shot prompt.
_FILES_LOOKED_AT = 3
_PROMPTS_LOOKED_AT = 30
_CHAT_MARKS = (
    *("<|im_start|>", "<|start_header_id|>", "<|header_start|>", "[INST]", "<start_of_turn>"),
    *("<|user|>", "<｜User｜>", "<|start|>user"),
)


class _Survey(NamedTuple):
    n_read: int
    n_leaking: int
    n_foreign: int

    @property
    def shows_faults(self) -> bool:
        return self.n_leaking > 0 or self.n_foreign > 0


def token_limit(results: Results | None, settings: Settings) -> int | None:
    """The model's context, if that is small enough to matter."""
    for stated in (
        settings.model_args.get("max_length"),
        settings.model_args.get("max_model_len"),
        results.max_length if results else None,
    ):
        if str(stated).isdecimal():
            limit = int(str(stated))
            return limit if 0 < limit < _ALWAYS_ENOUGH else None
    return None


def with_prompt_facts(
    info: RunInfo,
    configs: Mapping[str, dict[str, Any]],
    files: Sequence[SamplesFile],
    harvests: Sequence[Harvest],
    limit: int | None,
) -> RunInfo:
    """`configs` are those of the run's tasks, by name."""
    settings = info.settings
    config = next(iter(configs.values()))
    first_files = files[:_FILES_LOOKED_AT]
    looked_at: list[Record] = []
    first_records: list[Record] = []  # One of each file.
    contradictions: dict[str, str] = {}
    for file in first_files:
        of_file = list(distinct_records(file, _PROMPTS_LOOKED_AT // len(first_files)))
        looked_at += of_file
        first_records += of_file[:1]
        if of_file:
            contradictions |= _contradictions(of_file[0], settings, _config_of(file, configs))

    facts = _facts_of(first_records, settings, config)
    is_shortened = any(_is_shortened(record, settings, config) for record in looked_at)
    facts = replace(facts, not_applied=tuple(contradictions.values()), shortened=is_shortened)
    facts = _with_overlong(facts, harvests, limit)
    survey = _survey(looked_at, settings, config)
    if survey.shows_faults or _gives_cause(info, config):
        survey = _survey(_all_records(files), settings, config)
    if survey.shows_faults:
        facts = replace(facts, **survey._asdict())
    if settings.chat_template is None and any(map(_shows_a_chat, first_records)):
        settings = replace(settings, chat_template=True)
    return replace(info, settings=settings, prompts=facts)


def _config_of(file: SamplesFile, configs: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """The tasks of a group may each have their own settings. Empty unless the file's agree."""
    of_file = [configs.get(str(task.name), {}) for task in file.tasks.values()]
    generation = of_file[0].get("generation_kwargs")
    agree = all(config.get("generation_kwargs") == generation for config in of_file)
    return of_file[0] if agree else {}


def _contradictions(record: Record, settings: Settings, config: dict[str, Any]) -> dict[str, str]:
    contradictions: dict[str, str] = {}
    for request in requests(record):
        if isinstance(request.continuation, dict):
            contradictions |= not_applied(settings, config, request.continuation)
    return contradictions


def _facts_of(records: Sequence[Record], settings: Settings, config: dict[str, Any]) -> PromptFacts:
    """What a few prompts show of them all."""
    asked = [request.continuation for record in records for request in requests(record)]
    scored_texts = [text for text in asked if isinstance(text, str)]
    whole = [record for record in records if not _is_shortened(record, settings, config)]
    prompts = list(_prompts_of(whole))
    shots = settings.num_fewshot
    have_examples = None
    examples_answered = None
    if isinstance(shots, int):
        have_examples = _any_or_unknown(_has_examples(prompt, shots, config) for prompt in prompts)
        # An answer may well follow a blank line, if the task says so.
        if shots and "\n\n" not in str(config.get("target_delimiter")):
            examples_answered = _any_or_unknown(prompt.examples_are_answered for prompt in prompts)
    return PromptFacts(
        ask_for_letter=all(map(_is_letter, scored_texts)) if scored_texts else None,
        have_examples=have_examples,
        examples_answered=examples_answered,
    )


def _has_examples(prompt: Prompt, shots: int, config: dict[str, Any]) -> bool | None:
    return prompt.has_examples(shots, str(config.get("fewshot_delimiter", "\n\n")))


def _is_shortened(record: Record, settings: Settings, config: dict[str, Any]) -> bool:
    """Whether the prompt was edited after the run, and now lacks its question or its examples."""
    if is_as_sent(record) is not False:
        return False
    prompt = Prompt.of(record)
    if prompt is None:
        return not prompt_of(record)
    shots = settings.num_fewshot
    if isinstance(shots, int) and shots > 0 and _has_examples(prompt, shots, config) is False:
        return True
    return prompt.is_foreign


def _with_overlong(
    facts: PromptFacts, harvests: Sequence[Harvest], limit: int | None
) -> PromptFacts:
    overlong = [sample for harvest in harvests for sample in harvest.too_long]
    subjects = Counter(sorted(sample.subject for sample in overlong))
    return replace(
        facts,
        max_tokens=limit,
        n_too_long=len(overlong),
        n_too_long_correct=sum(sample.correct for sample in overlong),
        too_long_in=tuple(subject for subject, _ in subjects.most_common()),
    )


def find_prompt(files: Sequence[SamplesFile], subject: str, checksum: int) -> Asking | None:
    def lacks_subject(file: SamplesFile) -> bool:
        return all(task.subject != subject for task in file.tasks.values())

    for record in _all_records(sorted(files, key=lacks_subject)):
        if prompt_checksum(record.prompt_hash or hash_prompt(record)) == checksum:
            return _asking(record)
    return None


def _asking(record: Record) -> Asking:
    prompt = Prompt.of(record)
    parts = prompt.split() if prompt else None
    if parts is None:
        return Asking(before="", question=prompt_of(record) or "")
    return Asking(before=parts.before, question=parts.asked + parts.cue)


def _survey(records: Iterable[Record], settings: Settings, config: dict[str, Any]) -> _Survey:
    # A task may ask about other fields of its documents, or about the options alone.
    asks_question = "question" in str(config.get("doc_to_text")).lower()
    n_read = n_leaking = n_foreign = 0
    for record in records:
        prompt = Prompt.of(record)
        if prompt is None:
            continue
        n_read += 1
        if settings.num_fewshot != 0 and prompt.leaks:
            n_leaking += 1
        # Only its hash shows that the question was not cut out of the prompt afterwards.
        if asks_question and prompt.options and prompt.is_foreign and is_as_sent(record):
            n_foreign += 1
    return _Survey(n_read, n_leaking, n_foreign)


def _gives_cause(info: RunInfo, config: dict[str, Any]) -> bool:
    """Examples from the scored split, or questions chosen by --samples, go wrong here and there."""
    settings = info.settings
    if settings.num_fewshot and settings.split and config.get("fewshot_split") == settings.split:
        return True
    is_partial = any((report.n or 0) < (report.size or 0) for report in info.reported)
    return is_partial and not settings.limit


def _shows_a_chat(record: Record) -> bool:
    if any(isinstance(request.context, list) for request in requests(record)):
        return True
    prompt = prompt_of(record) or ""
    return any(mark in prompt for mark in _CHAT_MARKS)


def _any_or_unknown(answers: Iterable[bool | None]) -> bool | None:
    known = set(answers) - {None}
    return any(known) if known else None


def _is_letter(continuation: str) -> bool:
    """Such as "(A)." or "2", in any script. A short word, such as "no", is none."""
    return len(continuation.strip().strip("()[].:*")) <= 1


def _prompts_of(records: Iterable[Record]) -> Iterator[Prompt]:
    for record in records:
        if prompt := Prompt.of(record):
            yield prompt


def _all_records(files: Sequence[SamplesFile]) -> Iterator[Record]:
    for file in files:
        yield from distinct_records(file)


def distinct_records(file: SamplesFile, most: int | None = None) -> Iterator[Record]:
    """One for each question, though every filter logs it again."""
    seen = set()
    with closing(file.records()) as raw_records:
        for raw in islice(raw_records, most):
            record = decode_strictly(record_decoder(()), raw.content)
            if record is None:
                continue
            number = raw.line if record.doc_id is None else record.doc_id
            if (raw.section, number) not in seen:
                seen.add((raw.section, number))
                yield record
