"""Seeded checks of a suite's verdicts, and of scores that are not hits. `pytest -s` shows them."""

from types import SimpleNamespace

import numpy as np
import pytest

from mmlu_post.analysis.compare.candidate import allowing_for_tasks
from mmlu_post.analysis.compare.mean import mean_of
from mmlu_post.analysis.compare.task import compare_task
from mmlu_post.core.metric import Metric
from mmlu_post.stats.contrast import paired_contrast
from mmlu_post.stats.outcomes import Outcomes

DRAWS = 4000
SIZES, SKILLS, FLIPS = (200, 500, 1300), (0.35, 0.6, 0.8, 0.7), 0.08
SUITE_DRAWS = {3: 2000, 10: 1000, 60: 300}
COUNTS = [pytest.param(n, marks=[pytest.mark.study] * (n != 10)) for n in SUITE_DRAWS]


def pairing(rng, task, drop):
    n, skill = SIZES[task % len(SIZES)], SKILLS[task % len(SKILLS)]
    lost, gained = (FLIPS + drop) / 2, (FLIPS - drop) / 2
    counts = rng.multinomial(n, [skill - lost, lost, gained, 1 - skill - gained])
    hits = (np.repeat(np.array(own, bool), counts) for own in ([1, 1, 0, 0], [1, 0, 1, 0]))
    contrast = paired_contrast(*map(Outcomes, hits))
    totals = contrast.first, contrast.second
    facts = {"test": "mcnemar", "void": [], "left_out": [(), ()], "findings": []}
    return SimpleNamespace(contrast=lambda *runs: contrast, metric=Metric(), totals=totals, **facts)


def named(suite, kind):
    return [task.name for task in suite.tasks if task.verdict.kind == kind]


def sure_gain(task, count):
    return task.contrast.difference(1 - 0.05 / count)


def suites(drops):
    rng = np.random.default_rng(len(drops))
    for _ in range(SUITE_DRAWS[len(drops)]):
        alone = [
            compare_task(str(n), pairing(rng, n, drop), 0.01, 0.95) for n, drop in enumerate(drops)
        ]
        tasks = allowing_for_tasks(alone, 0.95)
        yield SimpleNamespace(tasks=tasks, mean=mean_of(tasks, 0.01, 0.95))


def rates(name, **events):
    found = {event: np.mean(happened) for event, happened in events.items()}
    print(f"\n{name}:", ", ".join(f"{event} {rate:.1%}" for event, rate in found.items()))
    return SimpleNamespace(**found)


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize("count", COUNTS)
def test_equal_models_raise_few_alarms(count):
    found = list(suites([0] * count))
    alarms = rates(
        f"{count} equal tasks",
        some_task=[bool(named(suite, "worse") + named(suite, "better")) for suite in found],
        uncorrected=[any(task.figures.p_exact < 0.05 for task in s.tasks) for s in found],
        whole=[suite.mean.verdict.kind in ("worse", "better") for suite in found],
        strictest_gate=[any(sure_gain(task, count).high < 0 for task in s.tasks) for s in found],
    )
    assert alarms.some_task <= 0.05 < alarms.uncorrected
    assert 0.02 <= alarms.whole <= 0.065
    assert alarms.strictest_gate <= 0.035


@pytest.mark.parametrize("count", COUNTS)
def test_small_losses_everywhere_add_up(count):
    found = list(suites([0.01] * count))
    recovery = np.mean([1 - 0.01 / SKILLS[task % len(SKILLS)] for task in range(count)])
    seen = rates(
        f"{count} tasks that each lose a point",
        whole=[suite.mean.verdict.kind == "worse" for suite in found],
        some_task=[bool(named(suite, "worse")) for suite in found],
        difference_covers=[holds(suite.mean.figures.difference, -0.01) for suite in found],
        recovery_covers=[holds(suite.mean.recovery, recovery) for suite in found],
    )
    assert seen.whole > max(seen.some_task, {3: 0.15, 10: 0.5, 60: 0.99}[count])
    assert 0.935 <= min(seen.difference_covers, seen.recovery_covers) <= 0.98


@pytest.mark.parametrize("count", COUNTS)
def test_one_damaged_task_is_named(count):
    found = list(suites([0.05 * (task == 1) for task in range(count)]))
    seen = rates(
        f"One task of {count}, with 500 questions, loses 5 points",
        named=["1" in named(suite, "worse") for suite in found],
        fails_a_limit_of_1=[sure_gain(suite.tasks[1], count).high < -0.01 for suite in found],
    )
    assert seen.named > {3: 0.9, 10: 0.8, 60: 0.65}[count]


def partial_credit(rng, n):
    """As F1 is: often 0 or 1. The copy answers a tenth of the questions anew, and worse."""
    first = np.where(rng.random(n) < 0.5, rng.random(n) < 0.7, rng.random(n))
    second = np.where(rng.random(n) < 0.1, rng.random(n) * 0.8, first)
    return Outcomes(first), Outcomes(second)


def instructions(rng, n):
    given, ease = rng.integers(1, 4, n), rng.beta(2, 1, n)
    first = rng.binomial(given, ease)
    return (Outcomes(1.0 * own, 1.0 * given) for own in (first, rng.binomial(first, 0.95)))


def perplexity(rng, n):
    words = rng.lognormal(7.5, 0.8, n)
    surprisal = words * rng.normal(2, 0.25, n)
    worse = surprisal + words * rng.normal(0.05, 0.02, n)
    return (Outcomes(own, words, scale="log") for own in (surprisal, worse))


@pytest.mark.parametrize(
    ("draw", "n", "first", "second"),
    [
        (partial_credit, 100, 0.6, 0.58),
        (partial_credit, 1000, 0.6, 0.58),
        (instructions, 541, 2 / 3, 0.95 * 2 / 3),
        (perplexity, 62, np.exp(2), np.exp(2.05)),
    ],
)
def test_scores_that_are_not_hits_are_covered(draw, n, first, second):
    rng = np.random.default_rng(n)
    contrasts = [paired_contrast(*draw(rng, n)) for _ in range(DRAWS)]
    covers = rates(
        f"{draw.__name__}, n = {n}",
        score=[holds(own.first.estimate(0.95), first) for own in contrasts],
        difference=[holds(own.difference(0.95), second - first) for own in contrasts],
        ratio=[holds(own.ratio(0.95), second / first) for own in contrasts],
    )
    assert all(0.93 <= rate <= 0.98 for rate in vars(covers).values())
