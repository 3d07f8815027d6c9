"""Which data set a run's tasks read, and whether that is the benchmark that their names claim."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from mmlu_post.catalogue.mmlu_ids import are_mmlus
from mmlu_post.catalogue.variants import MMLU, Task, benchmark_of_dataset, stock_task
from mmlu_post.core.findings import warning
from mmlu_post.core.run import Benchmark, Dataset, RunInfo
from mmlu_post.core.samples import Samples
from mmlu_post.privacy import public_name
from mmlu_post.readers.lm_eval.other_tasks import other_task
from mmlu_post.readers.lm_eval.results_file import Results

# Beside a benchmark's own data set, what lm-eval's task files name for it.
_STOCK_COPIES = {
    "cais/mmlu": ("hails/mmlu_no_train", "hendrycks_test"),
    "edinburgh-dawg/mmlu-redux-2.0": ("fxmarty/mmlu-redux-2.0-ok",),
}
LOCAL_LOADERS = ("json", "csv", "parquet", "arrow", "text", "pandas")


def is_on_hub(path: object) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", str(path)) is not None


def dataset_of(results: Results, tasks: Sequence[Task]) -> Dataset | None:
    """Where tasks differ, the odd one: that is what the reader has to hear of."""
    configs = [results.configs.get(str(task.name), {}) for task in tasks]
    stated = [config.get("dataset_path") for config in configs]
    paths = sorted({path for path in stated if isinstance(path, str)})
    if not paths:
        return None
    odd_paths = [path for path in paths if not _is_stock(path, tasks[0].benchmark)]
    path = odd_paths[0] if odd_paths else paths[0]
    subsets = {str(config.get("dataset_name") or "default") for config in configs}
    is_whole = not tasks[0].known and (len(tasks) == 1 or results.group_of(tasks) is not None)
    return Dataset(
        name=public_name(path),
        on_hub=is_on_hub(path),
        config=public_name(subsets.pop()) if len(subsets) == 1 else None,
        stock=is_whole and len(paths) == 1 and all(map(_is_stock_config, configs)),
    )


def task_file(config: dict[str, Any]) -> str | None:
    """A task names its file from 0.4.12 on."""
    metadata = config.get("metadata")
    file = metadata.get("config_source") if isinstance(metadata, dict) else None
    return None if file is None else str(file)


def is_shipped(file: str) -> bool:
    return re.search(r"lm_eval[/\\]tasks[/\\]", file) is not None


def _is_stock_config(config: dict[str, Any]) -> bool:
    """The Hub's oldest data sets have no owner."""
    path, file = str(config.get("dataset_path")), task_file(config)
    is_public = is_on_hub(path) or (re.fullmatch(r"[\w-]+", path) and path not in LOCAL_LOADERS)
    return bool(is_public and (file is None or is_shipped(file)) and config.get("dataset_path"))


def with_dataset_checked(info: RunInfo, samples: Samples) -> RunInfo:
    """A stock task on other questions loses the benchmark's title and its place in model-index."""
    dataset = info.dataset
    benchmark = info.benchmark
    if dataset is None or benchmark.dataset is None or _is_copy(dataset.name, benchmark, samples):
        return info
    evidence = "whose questions we do not recognise as those" if samples else "which is not that"
    finding = warning(
        "other_dataset",
        f"The task {info.settings.task} read the data set {dataset.name}, {evidence} of "
        f"{benchmark.title}. Do not quote its score as {benchmark.title}.",
    )
    other = replace(
        benchmark, title=f"the data set {dataset.name}", dataset=None, size=None, n_subjects=None
    )
    return replace(info, benchmark=other, findings=(finding, *info.findings))


def as_its_questions_show(info: RunInfo, task: Task, samples: Samples) -> RunInfo:
    """Only the questions tell a selection from MMLU, or a rewording that kept MMLU's fields."""
    benchmark = info.benchmark
    if not task.known:
        counts = samples.lengths("choices")
        benchmark = replace(benchmark, options=round(counts.mean()) if counts.all() else 0)
        if are_mmlus(samples.values("question_id")):
            benchmark = replace(benchmark, why_no_redux=None)
    elif _only_looks_like_mmlu(info, task, samples):
        benchmark = other_task(str(task.family), {}).benchmark
    return replace(info, benchmark=benchmark)


def _only_looks_like_mmlu(info: RunInfo, task: Task, samples: Samples) -> bool:
    """For somebody's own task, which was taken for MMLU because of its documents' fields."""
    if not task.name or stock_task(task.name) or info.benchmark.why_no_redux is not None:
        return False
    if info.dataset is None or benchmark_of_dataset(info.dataset.name):
        return False
    return not are_mmlus(samples.values("question_id"))


def _is_stock(name: str, benchmark: Benchmark) -> bool:
    return name in (benchmark.dataset, *_STOCK_COPIES.get(str(benchmark.dataset), ()))


def _is_copy(name: str, benchmark: Benchmark, samples: Samples) -> bool:
    # Another benchmark's task on MMLU itself shows in the number of questions.
    if _is_stock(name, benchmark) or _is_stock(name, MMLU):
        return True
    if benchmark == MMLU and samples:
        return are_mmlus(samples.values("question_id"))
    # With no questions to go by, a copy is what keeps the name.
    keeps_the_name = _without_owner(name) == _without_owner(str(benchmark.dataset))
    return keeps_the_name or benchmark_of_dataset(name) == benchmark


def _without_owner(dataset: str) -> str:
    _, _, name = dataset.rpartition("/")
    return name.lower()
