"""Reruns that are pooled, and several replies to a question."""

import statistics
from pathlib import Path

import logs
import numpy as np
import pytest
from calls import Task, hits, mmlu, write_call
from logs import codes, edit_rows, write_run
from scipy import stats

from mmlu_post import InputError, audit, card, compare, rank

DOCS = logs.questions(500, "professional_law")


def reruns(folder, misses, model="org/model", **options):
    """Each in a folder of its own, with a seed of its own."""
    for seed, count in enumerate(misses):
        wrong = np.random.default_rng(seed).permutation(200)[:count]
        config, stamp = {"random_seed": seed}, f"2026-10-{10 + seed}T00-00-00.000000"
        write_run(
            f"{folder}/{seed}",
            DOCS,
            logs.picks(DOCS, wrong),
            model=model,
            config=config,
            stamp=stamp,
            args={"seed": seed},
            **options,
        )
    return folder


def test_an_arm_has_the_mean_and_the_spread_of_its_runs():
    scores = [1 - count / 500 for count in (100, 110, 120, 130)]
    result = audit(reruns("runs", (100, 110, 120, 130)), False, pool=True)
    found = result.summary["pool"]
    assert (found["n_runs"], found["value"]) == (4, pytest.approx(statistics.fmean(scores)))
    assert found["sd"] == pytest.approx(statistics.stdev(scores))
    assert result.scores["all"].accuracy == found["value"]
    assert "score_mismatch" not in codes(result)
    assert "mean of 4 runs" in card("runs", False, pool=True).text
    stored = audit(result.save("stored"), False)
    assert (stored.summary["pool"], stored.scores["all"]) == (found, result.scores["all"])


def test_identical_reruns_add_no_certainty():
    for day in range(10, 18):
        write_run(
            "runs", DOCS, logs.spread(DOCS), stamp=f"2026-10-{day}T00-00-00.0", date=day * 1e8
        )
    result = audit("runs", False, pool=True)
    assert result.scores["all"] == audit("runs", False).scores["all"]
    assert (result.summary["pool"]["n_runs"], result.summary["pool"]["sd"]) == (8, 0)


def test_without_pool_the_note_says_how_far_reruns_differ():
    for day, count in ((10, 100), (11, 105)):
        write_run("runs", DOCS, logs.picks(DOCS, range(count)), stamp=f"2026-10-{day}T00-00-00.0")
    assert "from 79.0% to 80.0%, 1.0 points apart; --pool" in repr(audit("runs", False))


def test_the_spread_between_runs_decides_a_verdict():
    reruns("base", (100, 101, 99))
    reruns("steady", (150, 151, 149), "org/steady")
    reruns("unsteady", (100, 200, 150), "org/unsteady")
    steady, unsteady = (compare("base", name, False, pool=True) for name in ("steady", "unsteady"))
    assert steady.difference.value == pytest.approx(unsteady.difference.value) == -0.1
    assert (steady.verdict, unsteady.verdict) == ("worse", "inconclusive")
    assert not compare("base", "steady", False, pool=True, max_changed=0.9).gate.passed


def gsm8k_runs(folder, rights, model):
    for day, right in enumerate(rights, 10):
        task = Task("gsm8k", {"exact_match": hits(200, range(right, 200))})
        write_call(f"{folder}/{day}", task, model=model, stamp=f"2026-10-{day}T00-00-00.0")
    return folder


@pytest.mark.parametrize(
    "limit", [{"max_drop": 0.01}, {"min_recovery": 0.99}, {"fail_if_worse": True}]
)
def test_a_fall_from_75_to_33_and_41_is_undecided_until_a_third_run_fails_it(limit):
    baseline = gsm8k_runs("base", [150], "org/base")
    two = gsm8k_runs("two", [66, 82], "org/copy")
    three = gsm8k_runs("three", [66, 82, 74], "org/copy")
    assert compare(baseline, two, False, pool=True, **limit).gate.status == "undecided"
    assert compare(baseline, three, False, pool=True, **limit).gate.status == "failed"


def test_unsteady_runs_are_not_told_a_limit_that_lets_them_through():
    runs = gsm8k_runs("base", [150], "org/base"), gsm8k_runs("two", [66, 82], "org/copy")
    gate = compare(*runs, False, pool=True, max_drop=0.01).gate
    assert gate.reason.endswith("The runs vary, so pool more of them.")
    assert gate.tasks[0].supported_drop is None


def test_unpaired_subjects_do_not_average_the_spread_away():
    for model in ("a", "b"):
        for day, n_wrong in ((10, 100), (11, 140), (12, 180)):
            task, stamp = mmlu(wrong=range(n_wrong)), f"2026-10-{day}T00-00-00.0"
            write_call(f"{model}/{day}", task, model=f"org/{model}", stamp=stamp)
    # Each side's runs have a standard deviation of 10 points.
    by_runs_alone = stats.t.ppf(0.975, 2) * (2 * 0.1**2 / 3) ** 0.5
    difference = compare("a", "b", False, pool=True, unpaired=True).difference
    assert by_runs_alone < difference.high < by_runs_alone + 0.01


def test_rank_takes_an_arm_a_model_wherever_its_runs_lie():
    reruns("a", (100, 110), "org/a")
    reruns("b", (190, 195, 200), "org/b")
    places = [str(path) for path in Path().glob("?/?")]
    assert rank(places, False, pool=True).ranks.accuracy.tolist() == pytest.approx([0.79, 0.61])


def test_every_task_of_a_suite_is_pooled():
    for day, right in ((10, 160), (11, 150)):
        sums = Task("gsm8k", {"exact_match": hits(200, range(right, 200))})
        write_call(f"runs/{day}", mmlu(wrong=range(day)), sums, stamp=f"2026-10-{day}T00-00-00.0")
    values = audit("runs", False, pool=True).tasks.value.tolist()
    assert values == pytest.approx([1 - 10.5 / 400, 0.775])


def test_reruns_without_samples_are_pooled_by_their_scores():
    for path in Path(reruns("runs", (100, 120, 140))).rglob("samples_*"):
        path.unlink()
    found, alone = audit("runs", False, pool=True).summary["pool"], audit("runs/1", False)
    assert found["value"] == pytest.approx(0.76)
    assert found["low"] < alone.scores["all"].low - 0.01


def test_one_void_rerun_makes_the_arm_void():
    reruns("runs", (100, 110))
    write_run("runs/dead", DOCS, [0] * 500, args={"seed": 9}, stamp="2026-01-01T00-00-00.0")
    assert repr(audit("runs", False, pool=True)).startswith("The score cannot be trusted.")


def test_runs_with_other_prompts_are_not_pooled():
    reruns("runs/a", (100,))
    write_run("runs/b", DOCS, logs.spread(DOCS), prompt="Be brief. ", args={"seed": 1})
    with pytest.raises(InputError, match="cannot be pooled"):
        audit("runs", False, pool=True)


def test_several_replies_give_a_mean_a_majority_and_pass_at_k():
    # By the question's number: five right; three; two against two; one; and none.
    patterns = ["kkkkk", "wkkkw", "kkww?", "wwwwk", "wwwww"]

    def repeat(rows):
        for row in rows:
            key = row["doc"]["answer"]
            said = {"k": "ABCD"[key], "w": "ABCD"[key - 1], "?": "Hm"}
            row["resps"] = [[said[mark] for mark in patterns[row["doc_id"] % 5]]]

    firsts = ["ABCD"[doc["answer"] - (patterns[n % 5][0] == "w")] for n, doc in enumerate(DOCS)]
    edit_rows(write_run("run", DOCS, firsts), repeat)
    result = audit("run", False)
    found = result.summary["repeats"]
    assert (result.scores["all"].accuracy, found["n"], found["unread"]) == (0.4, 5, 100)
    assert (found["mean"]["value"], found["majority"]["value"]) == pytest.approx((11 / 25, 0.5))
    at_two = (1 + 0.9 + 0.7 + 0.4 + 0) / 5
    assert [found["pass_at"][k]["value"] for k in "25"] == pytest.approx([at_two, 0.8])
    assert audit(result.save("stored"), False).summary["repeats"] == found
    assert "Their majority" in Path("stored/report.md").read_text("utf-8")
