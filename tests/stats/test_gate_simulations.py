"""How often the gate is wrong, as docs/statistics.md gives it. `pytest -s` shows the rates."""

from collections import defaultdict
from functools import partial

import numpy as np
import pytest
import simulated
from simulated import at_most, compared, gate, hits, planned_hits, rates

from mmlu_post.analysis.planning.sizing import Sizing

STUDY = pytest.mark.study
LIMIT = 0.02
WELL_WITHIN = 0.5
HAIR = 1e-6
SUITES = [
    (3, 120),
    pytest.param(1, 2000, marks=STUDY),
    pytest.param(3, 1000, marks=STUDY),
    pytest.param(10, 400, marks=STUDY),
    pytest.param(60, 150, marks=STUDY),
]


def whole_task(rng, place, drop):
    """Equal models flip 5% of the answers."""
    n, skill = (500, 200, 1300)[place % 3], (0.6, 0.35, 0.8, 0.7)[place % 4]
    return hits(rng, n, skill, 0.025, drop)


def planned_task(rng, place, drop):
    """Every fourth has no log-likelihoods to plan by."""
    n = (300, 150, 500)[place % 3]
    return planned_hits(rng, 1000, n, drop, has_bands=place % 4 != 2)


@pytest.mark.parametrize("task", [whole_task, planned_task])
@pytest.mark.parametrize(("count", "draws"), SUITES)
def test_a_suites_gate_keeps_its_rates(task, count, draws):
    rng, events = np.random.default_rng(count), defaultdict(list)

    def suite(drop):
        return compared(task(rng, place, drop) for place in range(count))

    strictest = gate(suite(0), [0] * count)
    for _ in range(draws):
        advised = [entry.supported_drop for entry in strictest.tasks]  # On another equal model.
        equal, at_limit = suite(0), suite(LIMIT)
        strictest = gate(equal, [0] * count)
        one_beyond = gate([at_limit[0], *equal[1:]], [LIMIT - HAIR] + [WELL_WITHIN] * (count - 1))
        events["one_beyond_passes"].append(one_beyond.passed)
        events["all_at_limit_fail"].append(gate(at_limit, [LIMIT] * count).status == "failed")
        events["equal_fail_at_0"].append(strictest.status == "failed")
        events["equal_fail_if_worse"].append(not gate(equal, fail_if_worse=True).passed)
        events["equal_pass_as_advised"].append(gate(equal, advised).passed)
    seen = vars(rates(f"{count} of {task.__name__}", **events))
    assert 1 - seen.pop("equal_pass_as_advised") <= at_most(0.2, draws)
    assert max(seen.values()) <= at_most(0.025, draws)


PERPLEXITY_RISE = np.expm1(0.05)
# How each is drawn, and its true drop.
AWKWARD = {
    "30 questions": (partial(hits, n=30, skill=0.6, gained=0.03, drop=0.15), 0.15),
    "near 0%": (partial(hits, n=200, skill=0.04, gained=0.005, drop=0.02), 0.02),
    "near 100%": (partial(hits, n=200, skill=0.99, gained=0.002, drop=0.03), 0.03),
    "few flips": (partial(hits, n=1000, skill=0.7, gained=0, drop=0.004), 0.004),
    "a plan with few flips": (partial(planned_hits, size=1000, n=300, drop=0.02, noise=0), 0.02),
    "such a plan without log-likelihoods": (
        partial(planned_hits, size=1000, n=300, drop=0.02, noise=0, has_bands=False),
        0.02,
    ),
    "partial credit, n = 30": (partial(simulated.partial_credit, n=30), 0.02),
    "partial credit, n = 300": (partial(simulated.partial_credit, n=300), 0.02),
    "rare collapses": (partial(simulated.rare_collapses, n=100), 0.024),
    "perplexity": (partial(simulated.perplexity, n=62), PERPLEXITY_RISE),
    "lopsided perplexity": (partial(simulated.perplexity, n=62, skewed=True), PERPLEXITY_RISE),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("draws", [200, pytest.param(3000, marks=STUDY)])
def test_an_awkward_task_seldom_passes_beyond_its_limit(name, draws):
    (draw, drop), rng = AWKWARD[name], np.random.default_rng(0)
    passed = [gate(compared([draw(rng)]), [drop - HAIR]).passed for _ in range(draws)]
    assert rates(name, passes=passed).passes <= at_most(0.025, draws)


@pytest.mark.parametrize(
    ("size", "max_drop", "draws"),
    [(1000, 0.04, 200), pytest.param(14042, 0.01, 600, marks=STUDY)],
)
def test_an_equal_model_passes_a_plan_that_was_sized_for_its_limit(size, max_drop, draws):
    rng, sizing = np.random.default_rng(size), Sizing.for_gate(0.95, n_tasks=1)
    frame = simulated.frame_by(rng.normal(simulated.LEAD, 1, size))
    n = next(n for n in range(50, size, 10) if sizing.of_plan(frame, n) <= max_drop)
    suites = (compared([planned_hits(rng, size, n, 0)]) for _ in range(draws))
    seen = rates(f"{n} of {size}", passes=[gate(tasks, [max_drop]).passed for tasks in suites])
    assert 1 - seen.passes <= at_most(0.2, draws)


SMALL = {
    "30 questions": partial(hits, n=30, skill=0.6, gained=0.025, drop=0),
    "100 questions": partial(hits, n=100, skill=0.6, gained=0.025, drop=0),
    "a plan of 150 without log-likelihoods": partial(
        planned_hits, size=1000, n=150, drop=0, has_bands=False
    ),
}


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("draws", [40, pytest.param(400, marks=STUDY)])
def test_equal_models_pass_the_sized_limits_of_ten_small_tasks(name, draws):
    rng, sizing = np.random.default_rng(0), Sizing.for_gate(0.95, n_tasks=10)
    passed = []
    for _ in range(draws):
        tasks = compared(SMALL[name](rng) for _ in range(10))
        frame, n = tasks[0].pairing.runs[0].frame, tasks[0].figures.n
        limit = sizing.of_plan(frame, n) if frame else sizing.of_hits(n)
        passed.append(gate(tasks, [limit] * 10).passed)
    assert 1 - rates(f"10 tasks of {name}", passes=passed).passes <= at_most(0.2, draws)
