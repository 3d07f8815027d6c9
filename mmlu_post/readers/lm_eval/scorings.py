"""Which metrics and filters a run has, and which of them it is read under."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from mmlu_post.catalogue.metrics import counts_in, filter_rank, main_score
from mmlu_post.core.scoring import Scoring
from mmlu_post.errors import InputError
from mmlu_post.readers.lm_eval.aggregation import rule_for
from mmlu_post.readers.lm_eval.records import Record, decode_whole
from mmlu_post.readers.lm_eval.samples_file import UNSCORED, SamplesFile
from mmlu_post.readers.source import Wanted, not_offered

_NOT_SCORES = {*Record.__struct_fields__, "metrics", "doc_hash", "target_hash"}


def choose_scoring(task: str, offered: Sequence[Scoring], wanted: Wanted) -> Scoring:
    """Of those that fit the user's choice, the one that other runs have, or else the main one."""
    if not offered:
        raise InputError(
            "This run has neither scores nor samples.\nRun lm_eval again with --log_samples."
        )
    fitting = _by_wanted_metric(_under_wanted_filter(offered, wanted), wanted)
    if default := wanted.default:
        # Versions name their filters differently, so the metric may be all that matches.
        fitting = [scoring for scoring in fitting if scoring.metric == default.metric] or fitting
        fitting = [scoring for scoring in fitting if scoring.filter == default.filter] or fitting
    return main_score(task, fitting)


def _by_wanted_metric(offered: Sequence[Scoring], wanted: Wanted) -> list[Scoring]:
    by_name = {scoring: scoring.metric.replace(UNSCORED, "acc") for scoring in offered}
    fitting = [scoring for scoring in offered if wanted.metric in (None, by_name[scoring])]
    if fitting:
        return fitting
    if wanted.lenient:
        return list(offered)
    raise not_offered("metric", str(wanted.metric), list(by_name.values()))


def _under_wanted_filter(offered: Sequence[Scoring], wanted: Wanted) -> list[Scoring]:
    fitting = [scoring for scoring in offered if wanted.filter in (None, scoring.filter or "none")]
    if fitting:
        return fitting
    if wanted.lenient:
        return list(offered)
    raise not_offered("filter", str(wanted.filter), [scoring.filter for scoring in offered])


def logged_scorings(file: SamplesFile, known_filters: Sequence[str]) -> list[Scoring]:
    """The metrics and filters in a file, for when no results file lists them."""
    in_order: dict[Scoring, None] = {}
    times_unlabelled: Counter[str] = Counter()  # By question.
    for raw in file.records():
        record = decode_whole(raw, file.path)
        label = record.get("filter")
        filter_name = None if label is None else str(label)
        if filter_name is None:
            times_unlabelled[repr((raw.section, record.get("doc_id"), record.get("doc")))] += 1
        for metric in _metrics_of(record):
            if counts_in(metric, record.get(metric)):
                in_order[Scoring(metric, filter_name)] = None
    scorings = [scoring for scoring in in_order if scoring.metric != UNSCORED] or list(in_order)
    if labelled := [scoring for scoring in scorings if scoring.filter]:
        return sorted(labelled, key=lambda scoring: (filter_rank(scoring.filter), scoring))
    # Before 0.4.7 each filter logs every question again, unlabelled.
    n_filters = min(times_unlabelled.values(), default=1)
    filters = known_filters or _numbered_filters(n_filters)
    return [Scoring(scoring.metric, name) for name in filters for scoring in scorings]


def _numbered_filters(n_filters: int) -> list[str | None]:
    if n_filters == 1:
        return [None]
    return [f"filter-{number}" for number in range(1, n_filters + 1)]


def _metrics_of(record: dict[str, object]) -> list[str]:
    usual = [name for name in ("acc", "acc_norm", "exact_match") if name in record]
    further = _listed_metrics(record) or _fields_like_scores(record)
    return [name for name in usual + further if name not in _NOT_SCORES] or [UNSCORED]


def _listed_metrics(record: dict[str, object]) -> list[str]:
    names = record.get("metrics")
    if not isinstance(names, list):
        return []
    return [name for name in names if isinstance(name, str)]


def _fields_like_scores(record: dict[str, object]) -> list[str]:
    return [
        name
        for name, value in record.items()
        if isinstance(value, int | float) or rule_for(name).metric.kind == "ratio"
    ]


def right_or_wrong(file: SamplesFile, offered: Sequence[Scoring]) -> list[Scoring]:
    """Those under which the first sample scores 0 or 1."""
    with closing(file.records()) as raw_records:
        raw = next(raw_records, None)
        first = {} if raw is None else decode_whole(raw, file.path)
    return [scoring for scoring in offered if first.get(scoring.metric) in (0, 1)]
