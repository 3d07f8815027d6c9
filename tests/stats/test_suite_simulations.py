"""Seeded checks of a suite's verdicts, and of scores that are not hits. `pytest -s` shows them."""

from functools import partial
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest
import simulated
from simulated import holds, rates

from mmlu_post.analysis.compare.mean import mean_of
from mmlu_post.stats.means import mean_contrast

DRAWS = 4000
SIZES, SKILLS, FLIPS = (200, 500, 1300), (0.35, 0.6, 0.8, 0.7), 0.08
SUITE_DRAWS = {3: 2000, 10: 1000, 60: 300}
COUNTS = [pytest.param(n, marks=[pytest.mark.study] * (n != 10)) for n in SUITE_DRAWS]


def pairing(rng, task, drop):
    n, skill = SIZES[task % len(SIZES)], SKILLS[task % len(SKILLS)]
    return simulated.hits(rng, n, skill, (FLIPS - drop) / 2, drop)


def named(suite, kind):
    return [task.name for task in suite.tasks if task.verdict.kind == kind]


def sure_gain(task, count):
    return task.contrast.difference(1 - 0.05 / count)


def suites(drops):
    rng = np.random.default_rng(len(drops))
    for _ in range(SUITE_DRAWS[len(drops)]):
        tasks = simulated.compared(pairing(rng, n, drop) for n, drop in enumerate(drops))
        yield SimpleNamespace(tasks=tasks, mean=mean_of(tasks, 0.01, 0.95))


@pytest.mark.parametrize("count", COUNTS)
def test_equal_models_raise_few_alarms(count):
    drawn = list(suites([0] * count))
    alarms = rates(
        f"{count} equal tasks",
        some_task=[bool(named(suite, "worse") + named(suite, "better")) for suite in drawn],
        uncorrected=[any(task.figures.p_exact < 0.05 for task in s.tasks) for s in drawn],
        whole=[suite.mean.verdict.kind in ("worse", "better") for suite in drawn],
        strictest_gate=[any(sure_gain(task, count).high < 0 for task in s.tasks) for s in drawn],
    )
    assert alarms.some_task <= 0.05 < alarms.uncorrected
    assert 0.02 <= alarms.whole <= 0.065
    assert alarms.strictest_gate <= 0.035


@pytest.mark.parametrize("count", COUNTS)
def test_small_losses_everywhere_add_up(count):
    drawn = list(suites([0.01] * count))
    recovery = 1 - 0.01 / fmean(SKILLS[task % len(SKILLS)] for task in range(count))
    seen = rates(
        f"{count} tasks that each lose a point",
        whole=[suite.mean.verdict.kind == "worse" for suite in drawn],
        some_task=[bool(named(suite, "worse")) for suite in drawn],
        difference_covers=[holds(suite.mean.figures.difference, -0.01) for suite in drawn],
        recovery_covers=[holds(suite.mean.recovery, recovery) for suite in drawn],
    )
    assert seen.whole > max(seen.some_task, {3: 0.15, 10: 0.5, 60: 0.99}[count])
    assert 0.935 <= min(seen.difference_covers, seen.recovery_covers) <= 0.98


@pytest.mark.parametrize("count", COUNTS)
def test_one_damaged_task_is_named(count):
    drawn = list(suites([0.05 * (task == 1) for task in range(count)]))
    seen = rates(
        f"One task of {count}, with 500 questions, loses 5 points",
        named=["t1" in named(suite, "worse") for suite in drawn],
        fails_a_limit_of_1=[sure_gain(suite.tasks[1], count).high < -0.01 for suite in drawn],
    )
    assert seen.named > {3: 0.9, 10: 0.8, 60: 0.65}[count]


@pytest.mark.parametrize(
    ("draw", "n", "first", "second"),
    [
        (simulated.partial_credit, 100, 0.6, 0.58),
        (simulated.partial_credit, 1000, 0.6, 0.58),
        (simulated.instructions, 541, 2 / 3, 0.95 * 2 / 3),
        (simulated.perplexity, 62, np.exp(2), np.exp(2.05)),
    ],
)
def test_scores_that_are_not_hits_are_covered(draw, n, first, second):
    rng = np.random.default_rng(n)
    contrasts = [draw(rng, n).contrast() for _ in range(DRAWS)]
    guarded = [contrast.guarded for contrast in contrasts]
    seen = rates(
        f"{draw.__name__}, n = {n}",
        score=[holds(contrast.first.estimate(0.95), first) for contrast in contrasts],
        difference=[holds(contrast.difference(0.95), second - first) for contrast in contrasts],
        ratio=[holds(contrast.ratio(0.95), second / first) for contrast in contrasts],
        difference_too_high=[each.difference(0.95).low > second - first for each in guarded],
        ratio_too_high=[each.ratio(0.95).low > second / first for each in guarded],
    )
    assert all(0.93 <= covers <= 0.98 for covers in (seen.score, seen.difference, seen.ratio))
    # Moves are lopsided, so nearly all misses are the lower bound's. It must not be idle either.
    for too_high in (seen.difference_too_high, seen.ratio_too_high):
        assert 0.01 <= too_high <= simulated.at_most(0.025, DRAWS)


def truly(n, skill, gained=0.0, drop=0.0):
    return {"n": n, "skill": skill, "gained": gained, "drop": drop}


RECOVERIES = {
    "a rise from 2% to 6% beside a fall from 75% to 35%": [
        truly(100, 0.02, gained=0.05, drop=-0.04),
        truly(200, 0.75, gained=0.01, drop=0.4),
    ],
    "every task near 0%": [truly(30, 0.05, 0.02, 0.01), truly(200, 0.03, 0.01, 0.01)],
    "a few losses and no gains": [truly(200, 0.6, drop=0.02), truly(200, 0.75, drop=0.02)],
    "one task, with a few losses and no gains": [truly(200, 0.6, drop=0.025)],
}


@pytest.mark.parametrize("name", RECOVERIES)
@pytest.mark.parametrize("draws", [300, pytest.param(DRAWS, marks=pytest.mark.study)])
def test_recovery_is_covered_on_awkward_suites(name, draws):
    tasks, hits = RECOVERIES[name], partial(simulated.hits, np.random.default_rng(0))
    truth = 1 - fmean(task["drop"] for task in tasks) / fmean(task["skill"] for task in tasks)
    means = [mean_contrast([hits(**task).contrast() for task in tasks]) for _ in range(draws)]
    means = [mean for mean in means if mean.ratio(0.95)]
    seen = rates(
        f"Recovery, {name}",
        covers=[holds(mean.ratio(0.95), truth) for mean in means],
        too_high=[mean.guarded.ratio(0.95).low > truth for mean in means],
    )
    assert seen.covers >= 1 - simulated.at_most(0.05, draws)
    assert seen.too_high <= simulated.at_most(0.025, draws)
