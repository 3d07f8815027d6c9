"""The task variants that we know, as one table from task names to benchmarks."""

import re
from functools import cache
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from mmlu_post.catalogue.subjects import PRO_CATEGORIES, PRO_SIZE, SIZES, TEST_SIZE, VALIDATION_SIZE
from mmlu_post.core.run import Benchmark, Settings

MMLU = Benchmark("MMLU", TEST_SIZE, len(SIZES), "cais/mmlu")
PRO = Benchmark(
    "MMLU-Pro",
    PRO_SIZE,
    len(PRO_CATEGORIES),
    "TIGER-Lab/MMLU-Pro",
    why_no_redux="MMLU-Pro has its own questions",
    options=10,
    made_from_mmlu="reworked",
)
_REDUX = Benchmark("MMLU-Redux", 5330, len(SIZES), "edinburgh-dawg/mmlu-redux-2.0")
_SAMPLE = Benchmark(
    "the sample questions",
    150,
    6,
    why_no_redux="these are sample questions",
    caveat="These are sample questions, not MMLU.",
)
CORRECTED_TASK = "mmlu_corrected"  # As `labels --export-task` writes it.
_CORRECTED = Benchmark(
    "the corrected questions",
    None,
    len(SIZES),
    why_no_redux="their faults were dropped or mended",
    caveat="This is not MMLU's score: questions were dropped, and keys changed.",
)


def _translation(title: str, dataset: str | None, size: int | None = TEST_SIZE) -> Benchmark:
    n_subjects = len(SIZES) if size == TEST_SIZE else None
    why_no_redux = f"{title} has its own text of them"
    return Benchmark(title, size, n_subjects, dataset, why_no_redux)


def _translation_by_row(title: str, dataset: str, size: int = TEST_SIZE) -> Benchmark:
    """One whose questions lead back to their rows in MMLU, and so inherit its labels."""
    return replace(_translation(title, dataset, size), made_from_mmlu="translated")


MMMLU = _translation_by_row("MMMLU", "openai/MMMLU")
GLOBAL = _translation_by_row("Global-MMLU", "CohereLabs/Global-MMLU")
GLOBAL_LITE = _translation_by_row("Global-MMLU-Lite", "CohereLabs/Global-MMLU-Lite", 400)

# Stands in for the subject in a name: patterns that list all 57 are slow to compile.
_SUBJECT = "(?P<subject>@)"
_PRO_CATEGORY = f"(?P<subject>{'|'.join(PRO_CATEGORIES)})"
_LITE_CATEGORY = "(?P<subject>business|humanities|medical|other|social_sciences|stem)"
LANGUAGE = "(?P<language>[a-z]{2,3}(?:_[a-z]{2})?)"
_STYLE = "(flan_cot_fewshot|flan_n_shot_(?:generative|loglikelihood)|llama|cot_llama|continuation)"


class Variant(NamedTuple):
    pattern: str  # Matches a whole task name.
    family: str  # The name of the tasks as a group; may refer to the pattern's groups.
    benchmark: Benchmark
    split: str | None = None  # Only where every harness version uses the same one.


VARIANTS = (
    Variant(f"mmlu_{_SUBJECT}", "mmlu", MMLU),
    Variant(f"mmlu_{_SUBJECT}_(generative|continuation)", r"mmlu_\2", MMLU),
    Variant(f"mmlu_{_STYLE}_{_SUBJECT}", r"mmlu_\1", MMLU),
    Variant(f"mmlu_flan_cot_zeroshot_{_SUBJECT}", "mmlu_flan_cot_zeroshot", MMLU, "validation"),
    Variant(f"hendrycksTest-{_SUBJECT}", "hendrycksTest", MMLU),
    Variant(f"mmlu_redux_{_SUBJECT}_generative", "mmlu_redux_generative", _REDUX),
    Variant(f"mmlu_sample_{_SUBJECT}", "mmlu_sample", _SAMPLE),
    Variant(f"{CORRECTED_TASK}_{_SUBJECT}", CORRECTED_TASK, _CORRECTED),
    Variant(f"(mmlu_pro(?:_llama)?)_{_PRO_CATEGORY}", r"\1", PRO),
    Variant("leaderboard_mmlu_pro", "leaderboard_mmlu_pro", PRO),
    Variant(f"mmmlu_{LANGUAGE}_{_SUBJECT}", r"mmmlu_\1", MMMLU),
    Variant(f"global_mmlu_full_{LANGUAGE}_{_SUBJECT}", r"global_mmlu_full_\1", GLOBAL),
    Variant(f"global_mmlu_{LANGUAGE}(?:_{_LITE_CATEGORY})?", r"global_mmlu_\1", GLOBAL_LITE),
    Variant(
        f"mmlu_(?P<language>[a-z]{{2}})_llama_{_SUBJECT}",
        r"mmlu_\1_llama",
        _translation("Llama's multilingual MMLU", None, None),
    ),
    Variant(
        f"mmlu_{_SUBJECT}_generative_spanish",
        "mmlu_redux_spanish_generative",
        _translation("Spanish MMLU-Redux", None, None),
    ),
)

# By the last part of a data set's name, so that mirrors and local copies count.
_BENCHMARK_OF_DATASET = {"mmlu": MMLU, "mmlu_no_train": MMLU, "mmlu-pro": PRO}


class Task(NamedTuple):
    name: str | None
    subject: str | None  # None where one task holds them all; a category in Global-MMLU-Lite.
    family: str | None
    benchmark: Benchmark
    split: str | None = None
    known: bool = True  # False for any other task, which is read from what every sample has.
    # The subject that it has outside its group, or had inside it in 0.2.0; "" for none. Ids hold
    # the subject, so its questions get a second one with this.
    other_subject: str | None = None


@cache
def stock_task(name: str) -> Task | None:
    """The task of that name among those that lm-eval ships."""
    if "@" in name or ("mmlu" not in name and "hendrycks" not in name):
        return None
    subject = next((known for known in SIZES if known in name), "")
    for variant in VARIANTS:
        if task := _as_variant(name, subject, variant):
            return task
    return None


def _as_variant(name: str, mmlu_subject: str, variant: Variant) -> Task | None:
    """`mmlu_subject` is the one in the name, or "" if it has none."""
    by_subject = bool(mmlu_subject) and _SUBJECT in variant.pattern
    masked = name.replace(mmlu_subject, "@") if by_subject else name
    match = re.fullmatch(variant.pattern, masked)
    if not match:
        return None
    parts = match.groupdict()
    subject = mmlu_subject if by_subject else parts.get("subject")
    benchmark = variant.benchmark
    if "language" in parts:
        benchmark = replace(benchmark, title=f"{benchmark.title} ({parts['language']})")
    return Task(name, subject, match.expand(variant.family), benchmark, variant.split)


def stock_group(name: str) -> Task | None:
    """A whole variant as one task, for results that keep only its overall score."""
    for leaf in (f"{name}_virology", f"{name}_law", name.replace("_", "_virology_", 1)):
        if (task := stock_task(leaf)) and task.family == name:
            return task._replace(name=name, subject=None)
    return None


def benchmark_of_dataset(dataset_path: object) -> Benchmark | None:
    last_part = str(dataset_path).rstrip("/").split("/")[-1]
    return _BENCHMARK_OF_DATASET.get(last_part.lower())


def custom_task(name: str, benchmark: Benchmark, dataset_name: object = None) -> Task:
    """Somebody's own task on a benchmark's documents. Its family is its name less the subject."""
    subjects = _PRO_CATEGORY if benchmark.options > 4 else f"(?P<subject>{'|'.join(SIZES)})"
    named = re.search(f"(?:^|[_-]){subjects}(?![a-z])", name)
    family = name.replace(named[0], "", 1).strip("_-") if named else name
    subject = named["subject"] if named else None
    if str(dataset_name) in SIZES:
        subject = str(dataset_name)
    if family in ("", "mmlu"):
        family = "mmlu_custom"
    title = f"{benchmark.title} (custom task {family})"
    return Task(name, subject, family, replace(benchmark, title=title, dataset=None))


def unnamed_task(benchmark: Benchmark) -> Task:
    """For samples that come with no results file, and whose own file's name tells nothing."""
    title = f"{benchmark.title} (task not recorded)"
    return Task(None, None, None, replace(benchmark, title=title, dataset=None))


def on_split(benchmark: Benchmark, split: str | None) -> Benchmark:
    """A benchmark's other splits are other questions, with another size and no labels."""
    if is_test_split(split):
        return benchmark
    known_size = benchmark.size == TEST_SIZE and str(split).startswith("val")
    return replace(
        benchmark,
        title=f"the {split} split of {benchmark.title}",
        size=VALIDATION_SIZE if known_size else None,
        dataset=None,
        why_no_redux=f"the run is on the {split} split",
        made_from_mmlu=UNSET,
    )


def is_test_split(split: str | None) -> bool:
    """Custom data sets name their test split freely, so only the known others are ruled out."""
    return split is None or not split.startswith(("val", "dev", "train", "auxiliary"))


def is_old_protocol(settings: Settings) -> bool:
    return settings.task == "hendrycksTest" and "0" in settings.task_versions.values()
