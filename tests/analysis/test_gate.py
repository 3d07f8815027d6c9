"""A gate passes only on scores that mean something, and says what would let it pass."""

import math
import random
import re

import logs
import numpy as np
import pytest
from logs import codes, write_run

from mmlu_post import InputError, compare, rank

DOCS = logs.questions(1500, "professional_law")
SOUND = logs.spread(DOCS)


def dead(name):
    return write_run(name, DOCS, [[math.nan] * 4] * 20 + SOUND[20:], model=name)


def one_letter(name):
    return write_run(name, DOCS, [0] * len(DOCS), model=name)


def silent(name):
    return write_run(name, DOCS, [""] * len(DOCS), model=name)


def edited(name):
    run = write_run(name, DOCS, logs.picks(DOCS, range(0, 1500, 3)), model=name)
    logs.edit_rows(run, lambda rows: rows[0].update(acc=1.0))
    return run


@pytest.mark.parametrize(
    ("write", "code"),
    [
        (dead, "tied_scores"),
        (one_letter, "constant_answer"),
        (silent, "unanswered"),
        (edited, "score_mismatch"),
    ],
)
def test_a_void_baseline_passes_no_gate_unless_ignored(command, write, code):
    runs = write("broken"), write_run("good", DOCS, logs.picks(DOCS), model="good")
    arguments = ("compare", *runs, "--no-labels", "--max-drop", 1, "--allow-mismatch", "all")
    assert (
        f"Gate undecided. The scores cannot be trusted: {code} in broken"
        in command(*arguments, status=1).said
    )
    assert "Gate passed" in command(*arguments, "--ignore", code).said
    options = {"max_drop": 0.01, "allow_mismatch": ["all"]}
    assert not compare(*runs, False, **options).gate
    assert compare(*runs, False, ignore=code, **options).gate


def test_an_unknown_code_is_refused():
    with pytest.raises(InputError, match="no finding's code"):
        compare("a", "b", ignore=["typo"])


def scored(picks, seed):
    rng = random.Random(seed)
    return [[-rng.random() - 3 * (option != pick) for option in range(4)] for pick in picks]


def test_another_models_cached_scores_fail_the_gate():
    own, other = scored(SOUND, 1), scored(logs.picks(DOCS, range(0, 1500, 6)), 2)
    first = write_run("a", DOCS, own, model="a")
    cached = write_run("b", DOCS, own[:375] + other[375:], model="a", args={"load_in_4bit": True})
    result = compare(first, cached, False, max_drop=0.1)
    assert "same log-likelihoods in 375 of 1,500" in repr(result)
    assert "identical_answers" in result.gate.reason
    fewer = write_run("c", DOCS, own[:374] + other[374:], model="c")
    rerun = write_run("d", DOCS, own, model="a", config={"batch_size": 8})
    assert compare(first, fewer, False, max_drop=0.1).gate
    assert compare(first, rerun, False, max_drop=0.1).gate


@pytest.mark.parametrize(
    ("other", "fires"),
    [
        ({}, False),
        ({"model": "/data/Model"}, False),
        ({"model": "/data/tuned"}, True),
        ({"model": "me/model"}, True),
        ({"config": {"model_sha": "b" * 40}}, True),
        ({"args": {"revision": "step1000"}}, True),
    ],
)
def test_the_same_scores_are_expected_of_the_same_weights(other, fires):
    first = write_run("a", DOCS, scored(SOUND, 1), config={"model_sha": "a" * 40})
    second = write_run("b", DOCS, scored(SOUND, 1), **other)
    assert ("identical_answers" in codes(compare(first, second, False))) == fires


@pytest.mark.parametrize(("changed", "fires"), [(3, True), (4, False)])
def test_two_models_with_nearly_the_same_picks(changed, fires):
    picks = [(pick + 1) % 4 for pick in SOUND[:changed]] + SOUND[changed:]
    runs = [write_run(m, DOCS, scored(own, m), model=m) for m, own in (("a", SOUND), ("b", picks))]
    assert ("identical_answers" in codes(rank(runs, False))) == fires


def equal_runs(docs, flips):
    wrong = (range(start, 2 * flips, 4) for start in (0, 1))
    return [
        write_run(m, docs, logs.picks(docs, rows), model=m)
        for m, rows in zip("ab", wrong, strict=True)
    ]


def test_the_advised_size_has_80_percent_power():
    gate = compare(*equal_runs(DOCS[:500], 30), False, max_drop=0.01).gate
    # The normal approximation: (z + z′)² × flip rate / limit².
    assert gate.questions_needed == pytest.approx((1.96 + 0.8416) ** 2 * 0.06 / 0.01**2, rel=0.02)
    assert f"about {gate.questions_needed:,} questions" in gate.reason


@pytest.mark.parametrize("whole", [True, False])
def test_where_mmlu_is_too_small_the_advice_is_a_limit_that_passes(whole):
    runs = equal_runs(logs.full_size() if whole else DOCS, 100)
    gate = compare(*runs, False, max_drop=0.001).gate
    assert (gate.too_small, "questions to pass" in gate.reason) == (True, False)
    limit = float(re.search(r"--max-drop ([\d.]+\d)", gate.reason)[1]) / 100
    assert compare(*runs, False, max_drop=limit).gate
    # At 80% power, by the normal approximation, for at least the usual 5% of flips.
    n = 14_042 if whole else 1500
    assert limit == pytest.approx(2.8 * math.sqrt(max(100 / n, 0.05) / n), abs=0.0015)


def test_numpy_numbers_are_numbers():
    numbers = {"tie": np.float32(0.5), "max_drop": np.float64(0.5), "confidence": np.float64(0.9)}
    summary = compare(
        *equal_runs(DOCS[:99], 4), False, name=np.array(["x", "y"]), **numbers
    ).summary
    assert (summary["gate"]["passed"], summary["tie"], summary["baseline"]["name"]) == (
        True,
        0.5,
        "x",
    )
