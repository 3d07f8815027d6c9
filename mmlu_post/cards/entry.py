"""A run's result in a card's `model-index`, by the Hub's conventions."""

import math
import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from mmlu_post.analysis.tasks import TaskScores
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

    task: TaskScores
    signature: str
    confidence: float
    ignored: Collection[str]  # Codes of warnings that the user knows to be harmless.

    @property
    def identity(self) -> Identity:
        return Identity(self.task.info, self.task.scope.complete)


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
    info, score = listing.task.info, listing.task.main.score
    s, in_percent = info.settings, in_percent and info.metric.unit == "share"
    setting = ", ".join(filter(None, [protocol(info), s.quantization, *listing.identity.version]))

    def scaled(share: float) -> float:
        return round(100 * share, 2) if in_percent else round(share, 4)

    is_accuracy = bool(info.benchmark.dataset) or s.metric in ACCURACIES
    bounds = {
        "low": scaled(score.low),
        "high": scaled(score.high),
        "confidence": listing.confidence,
        "interval": "Wilson" if info.metric.unit == "share" else "Student",
    }
    metric = {
        "type": "accuracy" if is_accuracy else printable(str(s.metric)),
        "name": printable(f"{'Accuracy' if is_accuracy else 'Score'} ({setting})"),
        "value": scaled(score.value),
        "args": _known(
            {
                **({} if math.isnan(score.low) else bounds),
                "n": score.n or None,
                "warnings": ", ".join(listing.task.warnings) or None,
                "signature": listing.signature,
                _KEY: key,
            }
        ),
    }
    source, subset = _source(info)
    dataset = {
        "type": source,
        "name": f"{info.benchmark.title} ({setting})",
        "config": subset,
        "split": "test" if info.benchmark.dataset else s.split,
    }
    settings = {
        "num_few_shot": s.num_fewshot,
        "task": s.task,
        "metric": s.metric,
        "filter": s.filter,
        "chat_template": s.chat_template,
        "enable_thinking": thinks(info),
        "local_copy": read.name
        if (read := info.dataset) and not (read.on_hub or read.stock)
        else None,
        "harness": s.harness,
        "harness_version": s.harness_version or NOT_RECORDED,
        _KEY: key,
    }
    return {
        "task": {"type": "text-generation"},
        "dataset": _known(dataset) | {"args": _known(settings)},
        "metrics": [metric],
    }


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
    metrics, dataset = _field(result, "metrics"), _field(result, "dataset")
    keys: list[str | None] = []
    for metric in metrics if isinstance(metrics, list) else []:
        older = None if keys else _field(dataset, "args", _KEY) or _field(dataset, "config")
        key = _field(metric, "args", _KEY) or older
        keys.append(str(key) if key and _is_ours(metric) else None)
    return keys


def all_keys(results: Iterable[Any] | None) -> set[str]:
    return {key for result in results or () for key in keys_of(result) if key}


def updated(result: Any, entry: Entry) -> Entry | None:
    """None unless the result holds the entry's earlier score. Scores folded into it stay."""
    (new,), (key,) = entry["metrics"], keys_of(entry)
    for place, known in enumerate(keys := keys_of(result)):
        old = result["metrics"][place]
        if known == key or (known is None and _is_ours(old) and old.get("name") == new["name"]):
            metrics = [*result["metrics"][:place], new, *result["metrics"][place + 1 :]]
            return result | {"metrics": metrics} if keys[1:] else entry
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
    votes: list[list[bool]] = [[], [], []]
    for result in results:
        metrics = result.get("metrics") if isinstance(result, dict) else None
        for metric in metrics if isinstance(metrics, list) else []:
            fields = metric if isinstance(metric, dict) else {}
            kind = f"{fields.get('type')} {fields.get('name')}"
            value = re.match(r"\s*(\d+(?:\.\d+)?)(?![\d.e])", str(fields.get("value")))
            if value and 0 < float(value[1]) <= 100 and not _OTHER_METRIC.search(kind):
                trust = 2 if _is_ours(metric) else 0 if _SHARE_METRIC.search(kind) else 1
                votes[trust].append(float(value[1]) > 1)
    best = next(filter(None, votes), [])
    return 2 * sum(best) > len(best)
