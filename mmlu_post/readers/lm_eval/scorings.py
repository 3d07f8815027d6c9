"""Which metric and filter a run is read under."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from mmlu_post.catalogue.metrics import ACCURACIES, published_metric
from mmlu_post.errors import InputError
from mmlu_post.readers.lm_eval.aggregation import rule_for
from mmlu_post.readers.lm_eval.records import Record, decode_whole, records
from mmlu_post.readers.lm_eval.results_file import Scoring
from mmlu_post.readers.lm_eval.samples_file import UNSCORED, SamplesFile
from mmlu_post.readers.source import Wanted, not_offered


def choose_scoring(
    task: str,
    offered: Sequence[Scoring],
    wanted: Wanted,
    right_or_wrong: Callable[[Sequence[Scoring]], list[Scoring]],
) -> Scoring:
    """By default the task's first filter, and under it the plainest accuracy."""
    if not offered:
        raise InputError(
            "This run has neither scores nor samples.\nRun lm_eval again with --log_samples."
        )
    fitting = [s for s in offered if wanted.filter in (None, s.filter or "none")]
    if not fitting and not wanted.lenient:
        raise not_offered("filter", str(wanted.filter), [s.filter for s in offered])
    fitting = fitting or list(offered)
    names = [s.metric.replace(UNSCORED, "acc") for s in fitting]
    if wanted.metric in names:
        return fitting[names.index(str(wanted.metric))]
    if wanted.metric and not wanted.lenient:
        raise not_offered("metric", wanted.metric, names)
    first = [s for s in fitting if s.filter == fitting[0].filter]
    if not wanted.published:
        plainest = [s for metric in (*ACCURACIES, UNSCORED) for s in first if s.metric == metric]
        if hits := plainest or right_or_wrong(fitting):
            return hits[0]
    return Scoring(published_metric(task, [s.metric for s in first]), first[0].filter)


_NOT_SCORES = {*Record.__struct_fields__, "metrics", "doc_hash", "target_hash"}


def logged_scorings(file: SamplesFile, known_filters: Sequence[str]) -> list[Scoring]:
    """The metrics and filters in a file, for when no results file lists them."""
    found: dict[Scoring, None] = {}
    unlabelled: Counter[str] = Counter()
    for section, line, content in records(file.path, inside_results=file.inside_results):
        if section in file.tasks:
            record = decode_whole(content, file.path, line)
            label = record.get("filter")
            if label is None:
                unlabelled[repr((section, record.get("doc_id"), record.get("doc")))] += 1
            for metric in _metrics_of(record):
                found[Scoring(metric, None if label is None else str(label))] = None
    if any(scoring.metric != UNSCORED for scoring in found):
        found = {scoring: None for scoring in found if scoring.metric != UNSCORED}
    if any(scoring.filter for scoring in found):
        return sorted(
            (s for s in found if s.filter), key=lambda s: ("strict" not in str(s.filter), s)
        )
    blocks = min(unlabelled.values(), default=1)
    numbered = [f"filter-{block + 1}" if blocks > 1 else None for block in range(blocks)]
    return [Scoring(s.metric, name) for name in known_filters or numbered for s in found]


def right_or_wrong(file: SamplesFile, offered: Sequence[Scoring]) -> list[Scoring]:
    """Those under which the first sample scores 0 or 1."""
    with closing(records(file.path, inside_results=file.inside_results)) as rows:
        first = next((decode_whole(c, file.path, n) for s, n, c in rows if s in file.tasks), {})
    return [scoring for scoring in offered if first.get(scoring.metric) in (0, 1)]


def _metrics_of(record: dict[str, object]) -> list[str]:
    listed = record.get("metrics")
    named = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []
    numbers = [
        name
        for name, value in record.items()
        if isinstance(value, int | float) or rule_for(name).metric.kind == "ratio"
    ]
    usual = [name for name in ("acc", "acc_norm", "exact_match") if name in record]
    return [name for name in usual + (named or numbers) if name not in _NOT_SCORES] or [UNSCORED]
