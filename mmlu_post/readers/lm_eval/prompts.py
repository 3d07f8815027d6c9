"""What a run's prompts show: whether they hold examples, ask for a letter, and fit the model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from msgspec.structs import replace

from mmlu_post.core.ids import prompt_checksum
from mmlu_post.core.run import Asking, PromptFacts, RunInfo, Settings
from mmlu_post.readers.lm_eval.examples import Prompt
from mmlu_post.readers.lm_eval.generation import not_applied
from mmlu_post.readers.lm_eval.records import Record, decode_strictly, record_decoder, records
from mmlu_post.readers.lm_eval.requests import hash_prompt, prompt_of, requests
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import Harvest, SamplesFile

# Tokenizers average 3.5 to 4.5 characters a token on MMLU, so a longer prompt hardly ever fits.
CHARACTERS_A_TOKEN = 4.5
_ALWAYS_ENOUGH = 4096  # For MMLU's longest 5-shot prompt.
_FILES_LOOKED_AT = 3
_LONGEST_LETTER = len("(A).")
_PROMPTS_LOOKED_AT = 30
_CHAT_MARKS = (
    *("<|im_start|>", "<|start_header_id|>", "<|header_start|>", "[INST]", "<start_of_turn>"),
    *("<|user|>", "<｜User｜>", "<|start|>user"),
)


def token_limit(results: Results | None, settings: Settings) -> int | None:
    """The model's context, if that is small enough to matter."""
    stated = (
        *map(settings.model_args.get, ("max_length", "max_model_len")),
        results and results.max_length,
    )
    limit = next((int(str(value)) for value in stated if str(value).isdecimal()), 0)
    return limit if 0 < limit < _ALWAYS_ENOUGH else None


def with_prompt_facts(
    info: RunInfo,
    config: dict[str, Any],
    files: Sequence[SamplesFile],
    harvests: Sequence[Harvest],
    limit: int | None,
) -> RunInfo:
    """`config` is that of the run's first task."""
    some, settings = files[:_FILES_LOOKED_AT], info.settings
    by_file = [list(each_question(file, _PROMPTS_LOOKED_AT // len(some))) for file in some]
    firsts = [own[0] for own in by_file if own]
    asked = [second for record in firsts for _, second in requests(record)]
    prompts = list(filter(None, map(Prompt.of, firsts)))
    shots = settings.num_fewshot if isinstance(settings.num_fewshot, int) else None
    too_long = [row for harvest in harvests for row in harvest.too_long]
    subjects = Counter(sorted(subject for subject, _ in too_long))
    # An answer may well follow a blank line, if the task says so.
    can_tell = shots and "\n\n" not in str(config.get("target_delimiter"))
    facts = PromptFacts(
        ask_for_letter=_all_or_unknown(_is_letter(text) for text in asked if isinstance(text, str)),
        have_examples=_any_or_unknown(p.has_examples(shots) for p in prompts if shots is not None),
        examples_answered=_any_or_unknown(p.examples_are_answered for p in prompts if can_tell),
        max_tokens=limit,
        n_too_long=len(too_long),
        n_too_long_correct=sum(hit for _, hit in too_long),
        too_long_in=tuple(subject for subject, _ in subjects.most_common()),
        not_applied=not_applied(settings, [own for own in asked if isinstance(own, dict)]),
    )
    counts = _surveyed((record for own in by_file for record in own), settings, config)
    if counts["n_leaking"] or counts["n_foreign"] or _gives_cause(info, config):
        counts = _surveyed((r for file in files for r in each_question(file)), settings, config)
    if settings.chat_template is None and any(map(_shows_a_chat, firsts)):
        settings = replace(settings, chat_template=True)
    if counts["n_leaking"] or counts["n_foreign"]:
        facts = replace(facts, **counts)
    return replace(info, settings=settings, prompts=facts)


def find_prompt(files: Sequence[SamplesFile], subject: str, checksum: int) -> Asking | None:
    likeliest = sorted(files, key=lambda f: all(t.subject != subject for t in f.tasks.values()))
    for record in (record for file in likeliest for record in each_question(file)):
        if prompt_checksum(record.prompt_hash or hash_prompt(record)) == checksum:
            prompt = Prompt.of(record)
            before, *rest = (prompt and prompt.split()) or ("", prompt_of(record) or "")
            return Asking(before, "".join(rest))
    return None


def _surveyed(some: Iterable[Record], settings: Settings, config: dict[str, Any]) -> Counter[str]:
    # A task may ask about other fields of its documents, or about the options alone.
    asks_question = "question" in str(config.get("doc_to_text")).lower()
    counts: Counter[str] = Counter()
    for prompt in filter(None, map(Prompt.of, some)):
        counts["n_read"] += 1
        counts["n_leaking"] += settings.num_fewshot != 0 and prompt.leaks
        counts["n_foreign"] += asks_question and bool(prompt.options) and prompt.is_foreign
    return counts


def _gives_cause(info: RunInfo, config: dict[str, Any]) -> bool:
    """Examples from the scored split, or questions chosen by --samples, go wrong here and there."""
    settings = info.settings
    if settings.num_fewshot and settings.split and config.get("fewshot_split") == settings.split:
        return True
    return not settings.limit and any((r.n or 0) < (r.size or 0) for r in info.reported)


def _shows_a_chat(record: Record) -> bool:
    is_messages = any(isinstance(context, list) for context, _ in requests(record))
    return is_messages or any(mark in (prompt_of(record) or "") for mark in _CHAT_MARKS)


def _any_or_unknown(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers) - {None}
    return any(found) if found else None


def _all_or_unknown(answers: Iterable[bool]) -> bool | None:
    found = set(answers)
    return all(found) if found else None


def _is_letter(continuation: str) -> bool:
    return len(continuation.strip()) <= _LONGEST_LETTER


def each_question(file: SamplesFile, most: int | None = None) -> Iterator[Record]:
    """Each question once, though every filter logs it again."""
    seen = set()
    with closing(records(file.path, inside_results=file.inside_results)) as rows:
        for section, line, content in islice((r for r in rows if r[0] in file.tasks), most):
            if record := decode_strictly(record_decoder(()), content):
                place = section, line if record.doc_id is None else record.doc_id
                if place not in seen:
                    seen.add(place)
                    yield record
