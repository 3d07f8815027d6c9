"""A run's result in a card's `model-index`, by the Hub's conventions."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from mmlu_post.analysis.audit.task import TaskAudit
from mmlu_post.cards.arguments import argument_phrases
from mmlu_post.cards.identity import Identity
from mmlu_post.catalogue.metrics import ACCURACIES
from mmlu_post.core.findings import voiding
from mmlu_post.core.run import RunInfo, thinks
from mmlu_post.phrases import NOT_RECORDED
from mmlu_post.report.escape import printable
from mmlu_post.report.views.wording import protocol

Entry = dict[str, Any]

_KEY = "mmlu_post_key"
# The subset that holds all of a data set's questions, where the tasks read it by subject.
_WHOLE_SUBSET = {"cais/mmlu": "all", "hails/mmlu_no_train": "all", "TIGER-Lab/MMLU-Pro": "default"}
_SHARE_METRIC = re.compile(r"acc|exact|match|f1|mc\d|pass|precision|recall|\bem\b", re.IGNORECASE)
_OTHER_METRIC = re.compile(r"loss|perplexity|ppl|bits|elo|stderr|bench|\b[wc]er\b", re.IGNORECASE)


class IndexedScore(NamedTuple):
    """A score that `model-index` may take."""

    task: TaskAudit
    ignored: Collection[str]  # Codes of warnings that the user knows to be harmless.

    @property
    def identity(self) -> Identity:
        main = self.task.main
        scores = [main.about.text(main.score.value)]
        return Identity(self.task.info, self.task.scope.complete, scores)

    @property
    def setting(self) -> str:
        arguments = argument_phrases(self.task.detail.run)
        return ", ".join([protocol(self.task.info), *self.identity.version, *arguments])


def why_not_indexed(listing: IndexedScore) -> str | None:
    """`model-index` feeds leaderboards, which show the number without any caveat."""
    info, scope = listing.task.info, listing.task.scope
    if void := voiding(listing.task.findings, listing.ignored):
        return f"the score cannot be trusted ({void[0].code})"
    if scope.complete and (info.benchmark.dataset or (info.dataset and info.dataset.stock)):
        return None
    if scope.complete and (caveat := info.benchmark.caveat):
        return caveat[0].lower() + caveat[1:].rstrip(".")
    if scope.complete and not info.benchmark.size:
        return f"the logs do not show {scope.phrase} to be a stock task on a public data set"
    return f"a score on {scope.phrase} is not a benchmark result"


def index_entry(listing: IndexedScore, key: str, *, in_percent: bool = False) -> Entry | None:
    if why_not_indexed(listing):
        return None
    return {
        "task": {"type": "text-generation"},
        "dataset": _dataset(listing, key),
        "metrics": [_metric(listing, key, in_percent=in_percent)],
    }


def _metric(listing: IndexedScore, key: str, *, in_percent: bool) -> dict[str, Any]:
    task, info, score = listing.task, listing.task.info, listing.task.main.score
    is_share = info.metric.unit == "share"
    is_accuracy = bool(info.benchmark.dataset) or info.settings.metric in ACCURACIES

    def scaled(value: float) -> float:
        return round(100 * value, 2) if in_percent and is_share else round(value, 4)

    arguments: dict[str, Any] = {}
    if score.has_interval:
        arguments = {
            "low": scaled(score.low),
            "high": scaled(score.high),
            "confidence": task.detail.confidence,
            "interval": "Wilson" if is_share else "Student",
        }
    arguments |= {
        "n": score.n or None,
        "warnings": ", ".join(task.warnings) or None,
        "signature": task.detail.signature,
        _KEY: key,
    }
    return {
        "type": "accuracy" if is_accuracy else printable(str(info.settings.metric)),
        "name": printable(f"{'Accuracy' if is_accuracy else 'Score'} ({listing.setting})"),
        "value": scaled(score.value),
        "args": _known(arguments),
    }


def _dataset(listing: IndexedScore, key: str) -> dict[str, Any]:
    info = listing.task.info
    settings, read = info.settings, info.dataset
    source, subset = _source(info)
    dataset = {
        "type": source,
        "name": f"{info.benchmark.title} ({listing.setting})",
        "config": subset,
        "split": "test" if info.benchmark.dataset else settings.split,
    }
    arguments = {
        "num_few_shot": settings.num_fewshot,
        "task": settings.task,
        "metric": settings.metric,
        "filter": settings.filter,
        "chat_template": settings.chat_template,
        "enable_thinking": thinks(info),
        "local_copy": read.name if read and not (read.on_hub or read.stock) else None,
        "harness": settings.harness,
        "harness_version": settings.harness_version or NOT_RECORDED,
        _KEY: key,
    }
    return _known(dataset) | {"args": _known(arguments)}


def _source(info: RunInfo) -> tuple[str | None, str | None]:
    """The data set that was read, or the one that a local copy is of; and its subset, if known."""
    read = info.dataset if info.dataset and (info.dataset.on_hub or info.dataset.stock) else None
    name = read.name if read else info.benchmark.dataset
    return name, _WHOLE_SUBSET.get(str(name), read.config if read else None)


def _known(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        k: printable(v) if isinstance(v, str) else v for k, v in fields.items() if v is not None
    }


def keys_of(result: Any) -> list[str | None]:
    """For each of a result's metrics, its key if we wrote it.

    Up to release 0.2.0 only the data set had the key, and in 0.1.0 as its subset. Where results
    were folded into one, that is the key of the first metric.
    """
    dataset = _field(result, "dataset")
    keys: list[str | None] = []
    for metric in _metrics_of(result):
        key = _field(metric, "args", _KEY)
        if not key and not keys:
            key = _field(dataset, "args", _KEY) or _field(dataset, "config")
        keys.append(str(key) if key and _is_ours(metric) else None)
    return keys


def all_keys(results: Iterable[Any] | None) -> set[str]:
    return {key for result in results or () for key in keys_of(result) if key}


def updated(result: Any, entry: Entry) -> Entry | None:
    """None unless the result holds the entry's earlier score. Scores folded into it stay."""
    (new,), (key,) = entry["metrics"], keys_of(entry)
    keys = keys_of(result)
    for place, known in enumerate(keys):
        old = result["metrics"][place]
        if known == key or (known is None and _is_ours(old) and old.get("name") == new["name"]):
            metrics = [*result["metrics"][:place], new, *result["metrics"][place + 1 :]]
            return result | {"metrics": metrics} if len(keys) > 1 else entry
    return None


def set_apart(entry: Entry, results: Iterable[Any]) -> Entry:
    """huggingface_hub folds the results on one subset into one, under the first one's settings."""
    taken = [_hub_identity(result) for result in results if not updated(result, entry)]
    dataset = entry["dataset"]
    choices = (
        entry | {"dataset": _known(dataset | {"config": subset})}
        for subset in (dataset.get("config"), None, dataset["args"][_KEY])
    )
    return next((choice for choice in choices if _hub_identity(choice) not in taken), entry)


def _hub_identity(result: Any) -> list[object]:
    parts = (_field(result, "dataset", name) for name in ("type", "config", "split", "revision"))
    return [_field(result, "task", "type"), *parts]


def _is_ours(metric: Any) -> bool:
    return "mmlu-post:" in str(_field(metric, "args", "signature"))


def _field(node: Any, *path: str) -> Any:
    """People's cards hold anything anywhere."""
    for name in path:
        node = node.get(name) if isinstance(node, dict) else None
    return node


def uses_percent(results: Iterable[Any]) -> bool:
    """Whether most of a card's scores are above 1. Other people's accuracies tell best."""
    of_shares, of_unknown_kind, ours = list[float](), list[float](), list[float]()
    for metric in (metric for result in results for metric in _metrics_of(result)):
        kind = f"{_field(metric, 'type')} {_field(metric, 'name')}"
        number = re.match(r"\s*(\d+(?:\.\d+)?)(?![\d.e])", str(_field(metric, "value")))
        value = float(number[1]) if number else 0
        if not 0 < value <= 100 or _OTHER_METRIC.search(kind):
            continue
        if _is_ours(metric):
            ours.append(value)
        elif _SHARE_METRIC.search(kind):
            of_shares.append(value)
        else:
            of_unknown_kind.append(value)
    values = of_shares or of_unknown_kind or ours
    return 2 * sum(value > 1 for value in values) > len(values)


def _metrics_of(result: Any) -> list[Any]:
    metrics = _field(result, "metrics")
    return metrics if isinstance(metrics, list) else []
