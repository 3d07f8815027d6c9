"""A made-up metric, weighted and fractional, through each command's analysis."""

import numpy as np
import pytest
from scipy import stats

from mmlu_post import audit, compare, load_run, rank, trend
from mmlu_post.core.metric import Metric
from mmlu_post.core.run import Benchmark, RunInfo, Settings, build_run
from mmlu_post.core.samples import Sample, Samples

N = 400
RANDOM = np.random.default_rng(0)
STRATA = np.arange(N) % 2
WEIGHTS = np.where(STRATA, 5.0, 1.0)
PARTS = RANDOM.integers(1, 9, N).astype(float)
CREDIT = PARTS * RANDOM.uniform(0.2, 0.6, N) + 0.2 * STRATA
MORE_CREDIT = CREDIT + PARTS * RANDOM.uniform(-0.1, 0.16, N)


def made_up(name, values, **metric):
    rows = (
        Sample("ab"[n < 100], n, f"{n:016x}", None, None, (), None, None, None) for n in range(N)
    )
    samples = Samples.of(rows)
    order = samples.values("doc_id")
    columns = {"value": values, "denominator": PARTS, "weight": WEIGHTS, "stratum": STRATA}
    info = RunInfo(
        settings=Settings(model=name, metric="credit"),
        benchmark=Benchmark("Essays", N, 2, options=0),
        metric=Metric("ratio", **metric),
        picks_known=False,
    )
    return build_run(info, samples.replacing(**{k: v[order] for k, v in columns.items()}))


def ratio(values, rows=slice(None)):
    return (WEIGHTS * values)[rows].sum() / (WEIGHTS * PARTS)[rows].sum()


def bootstrap_error(statistic):
    """With the questions drawn again within their strata."""
    random = np.random.default_rng(1)
    draws = (2 * random.integers(0, N // 2, N) + STRATA for _ in range(4000))
    return np.std([statistic(rows) for rows in draws])


def test_audit():
    result = audit(made_up("a", CREDIT), False)
    whole = result.scores["all"]
    assert (whole.value, whole.n, whole.n_correct) == (pytest.approx(ratio(CREDIT)), N, None)
    error = bootstrap_error(lambda rows: ratio(CREDIT, rows))
    assert whole.margin == pytest.approx(1.96 * error, rel=0.04)
    by_subject = [ratio(CREDIT, slice(100, None)), ratio(CREDIT, slice(100))]
    assert result.margins.accuracy.tolist() == pytest.approx(by_subject)
    assert result.scores["macro"].value == pytest.approx(np.mean(by_subject))
    assert result.summary["misses"]["total"] == 0
    assert not [finding for finding in result.findings if finding.severity == "warning"]


def test_a_stored_audit_keeps_the_outcomes():
    run = made_up("a", CREDIT)
    assert load_run(audit(run, False).save("stored")) == run
    assert run.run_id != made_up("a", MORE_CREDIT).run_id


def test_compare():
    result = compare(made_up("a", CREDIT), made_up("b", MORE_CREDIT), False, max_drop=0.01)
    value, low, high = result.difference
    assert value == pytest.approx(ratio(MORE_CREDIT) - ratio(CREDIT))
    error = bootstrap_error(lambda rows: ratio(MORE_CREDIT, rows) - ratio(CREDIT, rows))
    assert (high - low) / 2 == pytest.approx(stats.t.ppf(0.975, N - 1) * error, rel=0.05)
    assert (result.verdict, result.gate.passed, result.flips) == ("better", True, None)
    recovery = result.summary["fidelity"]["recovery"]["value"]
    assert recovery == pytest.approx(ratio(MORE_CREDIT) / ratio(CREDIT))


def test_a_perplexity_is_better_when_lower_and_its_limit_is_relative():
    kind = {"unit": "perplexity", "higher_is_better": False}
    runs = made_up("a", 5 * CREDIT, **kind), made_up("b", 5 * MORE_CREDIT, **kind)
    first, second = np.exp([ratio(5 * CREDIT), ratio(5 * MORE_CREDIT)])
    assert 1.1 < second / first < 1.2
    result = compare(*runs, False, max_drop=0.05)
    assert (result.verdict, result.difference.value) == ("worse", pytest.approx(second - first))
    assert "the limit is 5%" in result.gate.reason
    assert (result.gate.passed, compare(*runs, False, max_drop=0.3).gate.passed) == (False, True)
    assert rank(runs, False).ranks.name.tolist() == ["a", "b"]


def test_rank_and_trend():
    scored = {"a": CREDIT, "b": MORE_CREDIT, "c": 2 * MORE_CREDIT - CREDIT}
    runs = [made_up(*pair) for pair in scored.items()]
    ranks = rank(runs, False).ranks
    assert ranks.name.tolist() == ["c", "b", "a"]
    assert ranks.accuracy.tolist() == pytest.approx([ratio(scored[name]) for name in "cba"])
    assert ranks.rank_best.tolist() == ranks.rank_worst.tolist() == [1, 2, 3]
    series = trend(runs, False, step=[1, 2, 3])
    rise = ratio(scored["c"]) - ratio(CREDIT)
    assert (series.verdict, series.change.value) == ("rising", pytest.approx(rise))
