"""A task's main score everywhere, and what a gate makes of its other scores."""

import json
import shutil
from pathlib import Path

import pytest
from logs import codes
from scored_calls import FLEXIBLE, STRICT, endings, generated, needles, planned, sums, write

from benchmarks import reference
from mmlu_post import InputError, audit, card, compare, plan, rank, runs

LATER = "2026-12-26T04-29-46.146341"
TASK = "gsm8k_cot_zeroshot"  # Its main score is the flexible one.
BASE = {"wrong": range(0, 400, 10)}


@pytest.fixture(scope="session")
def old(root):
    return root / "tests/stored/0.3.0-scores"


@pytest.fixture(scope="session")
def stand_ins(data):
    return reference.unpacked("hard_runs") / "stand-ins"


def gate(way, task, **replies):
    """On a candidate whose flexible score is the baseline's."""
    rows = {task: sums(**BASE, **replies)}
    baseline = write("base", {task: sums(**BASE)}, samples=way != "no samples")
    if "pooled" in way:
        write("base", {task: sums(wrong=range(1, 400, 10))}, stamp=LATER)
        write("copy", {task: sums(wrong=range(1, 400, 10), **replies)}, stamp=LATER)
    if "stored" in way:
        baseline = audit("base", False, pool="pooled" in way).save_baseline("base.parquet")
    if "planned" in way:
        planned("copy", rows, plan(baseline, questions=200).samples)
    elif way == "longer":
        write("copy", {task: sums(500, **BASE, **replies)})
    else:
        write("copy", rows, samples=way != "no samples")
    return compare(baseline, "copy", False, max_drop=0.1, pool="pooled" in way).gate


WAYS = [
    "logs",
    "no samples",
    "longer",
    "pooled",
    "planned",
    "stored",
    "stored pooled",
    "stored planned",
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("task", ["gsm8k", TASK])
def test_a_candidate_that_lost_the_format_never_passes(way, task):
    result = gate(way, task, unmarked=range(380))
    # A stored strict score cannot give way, so there the task is void.
    assert result.status == ("undecided" if "stored" in way and task == "gsm8k" else "failed")


@pytest.mark.parametrize("way", WAYS)
def test_nor_does_one_that_lost_a_third_of_it(way):
    result = gate(way, TASK, unmarked=range(0, 400, 3))
    assert (result.status, STRICT in result.reason) == ("failed", True)


@pytest.mark.parametrize("way", WAYS)
def test_one_that_kept_it_passes(way):
    assert gate(way, TASK, unmarked=[5]).passed


def test_other_scores_are_paired():
    """Unpaired, a drop of 5 points from 60% is within chance on 400 questions."""
    write("base", {TASK: sums(wrong=range(160))})
    write("copy", {TASK: sums(wrong=range(160), unmarked=range(380, 400))})
    result = compare("base", "copy", False, max_drop=0.02)
    assert (result.gate.status, codes(result)) == ("failed", {"other_score_worse"})
    assert compare("base", "copy", False, max_drop=0.02, unpaired=True).gate.status == "undecided"


@pytest.mark.parametrize("stored", [False, True])
def test_a_score_that_is_dead_in_the_baseline_fails_nothing(stored):
    baseline = write("base", {TASK: sums(unmarked=range(210))})
    if stored:
        baseline = audit("base", False).save_baseline("base.parquet")
    write("copy", {TASK: sums(unmarked=range(400))})
    assert compare(baseline, "copy", False, max_drop=0.02).gate.passed


def test_a_lost_score_fails_whatever_the_limit_unless_it_only_just_died():
    write("base", {"gsm8k": sums(unmarked=range(198))})
    write("near", {"gsm8k": sums(unmarked=range(202))})
    write("lost", {"gsm8k": sums(unmarked=range(260))})
    assert compare("base", "near", False, max_drop=0.9).gate.passed
    assert compare("base", "lost", False, max_drop=0.9).gate.status == "failed"


def test_other_scores_must_hold_at_the_subjects_real_sizes():
    """The loss is 10 points of these questions, and nearly 40 of the benchmark's."""
    largest = "hendrycks_math_algebra"
    sizes = {f"hendrycks_math_{part}": 100 for part in ("geometry", "prealgebra", "precalc")}
    sizes[largest] = 10_000
    for model, unmarked in (("base", ()), ("copy", range(40))):
        tasks = {task: sums(100, question=task) for task in sizes}
        tasks[largest] = sums(100, question=largest, unmarked=unmarked)
        write(model, tasks, sizes=sizes)
    result = compare("base", "copy", False, max_drop=0.15).gate
    assert (result.status, "real sizes" in result.reason) == ("failed", True)


def test_runs_fall_back_on_a_score_that_all_have():
    def minerva(*metrics):
        rows = [
            generated(n, "7", "7", "none", dict.fromkeys(metrics, float(n % 2))) for n in range(400)
        ]
        return {"minerva_math500": rows}

    write("new", minerva("exact_match", "math_verify"))
    write("old", minerva("exact_match"))
    assert compare("old", "new", False, max_drop=0.05).gate.passed
    result = compare("new", "old", False, max_drop=0.05)
    assert (result.gate.status, "math_verify" in result.gate.reason) == ("undecided", True)


@pytest.mark.parametrize("samples", [True, False])
def test_each_length_of_ruler_is_a_score_and_one_that_was_not_run_is_none(samples):
    write("both", {"niah": needles({4096: 93, 32768: 81})}, samples=samples)
    write("long", {"niah": needles({32768: 81})}, samples=samples)

    def scores(run):
        result = audit(run, False)
        assert not codes(result)
        return result.tasks[["metric", "value", "n"]].to_numpy().tolist()

    assert scores("both") == [["4096", 0.93, 100], ["32768", 0.81, 100]]
    assert scores("long") == [["32768", 0.81, 100]]
    with pytest.raises(InputError, match="no metric '4096'"):
        audit("long", False, metric="4096")


@pytest.mark.parametrize(
    ("lengths", "status"),
    [
        ({4096: 93, 32768: 81}, "passed"),
        ({4096: 93, 32768: 66}, "failed"),
        ({4096: 93}, "undecided"),
        ({32768: 81}, "undecided"),
    ],
)
def test_a_gate_sees_every_length(lengths, status):
    write("base", {"niah": needles({4096: 93, 32768: 81})})
    write("copy", {"niah": needles(lengths)})
    assert compare("base", "copy", False, max_drop=0.05).gate.status == status


def test_ruler_is_pooled_by_length_and_not_planned():
    write("base", {"niah": needles({4096: 93, 32768: 81})})
    with pytest.raises(InputError, match="Each of its scores is on other questions"):
        plan("base", questions=50)
    write("base", {"niah": needles({4096: 91, 32768: 71})}, stamp=LATER)
    assert audit("base", False, pool=True).tasks.value.tolist() == pytest.approx([0.92, 0.76])


def test_a_length_that_0_3_took_for_a_score_is_void(old):
    assert "dead_score" in codes(audit(old / "not-run.parquet", False))


@pytest.mark.parametrize("task", [None, "hellaswag"])
def test_every_command_takes_the_same_score(task):
    write("all/base", {"hellaswag": endings()})
    write("all/copy", {"hellaswag": endings(noise=0.1)})
    tables = [
        audit("all/base", False, task=task).tasks.query("leads"),
        compare("all/base", "all/copy", False, task=task).tasks,
    ]
    assert [table.metric.item() for table in tables] == ["acc_norm"] * 2
    assert plan("all/base", task=task, questions=200).summary["tasks"][0]["metric"] == "acc_norm"
    assert runs("all").summary["runs"][0]["scores"][0]["metric"] == "acc_norm"
    assert 382 / 600 in rank("all", False, task=task).ranks.accuracy.tolist()
    assert "scores 63.7%" in card("all/base", False, task=task).text


@pytest.mark.parametrize("task", [None, "hellaswag"])
def test_logs_follow_what_0_3_stored(old, task):
    write("copy", {"hellaswag": endings(noise=0.1)})
    assert compare(old / "by-acc.parquet", "copy", False, task=task).tasks.metric.item() == "acc"


def test_a_plan_that_0_3_drew_by_another_score_is_still_compared(old):
    write("base", {"hellaswag": endings()})
    samples = json.loads((old / "plan.json").read_text())
    assert samples != plan("base", task="hellaswag", questions=200).samples
    rows = {"hellaswag": endings(noise=0.3)}
    whole = compare("base", write("whole", rows), False).difference.value
    result = compare("base", planned("copy", rows, samples), False, task="hellaswag")
    assert result.tasks.metric.item() == "acc_norm"
    assert result.difference.low < whole < result.difference.high


def test_a_section_that_0_3_wrote_by_another_score_is_named(command, old):
    write("base", {"hellaswag": endings()})
    shutil.copy(old / "card.md", "README.md")
    before = Path("README.md").read_text()
    arguments = ("card", "base", "--task", "hellaswag", "--readme", "README.md")
    result = command(*arguments)
    notices = " ".join((result.stdout + result.stderr).split())
    assert "The section hellaswag-0shot scores this setting by acc" in notices
    Path("README.md").write_text(before)
    command(*arguments, "--metric", "acc")
    assert Path("README.md").read_text().count("mmlu-post:start") == 1


def test_a_pool_keeps_the_key_that_it_had_on_cards(command):
    write("base", {"gsm8k": sums()})
    write("base", {"gsm8k": sums(wrong=[1])}, stamp=LATER)
    assert command.json("card", "base", "--pool")["key"] == "gsm8k-0shot"


@pytest.mark.parametrize(
    ("folder", "metric", "name", "value"),
    [
        ("minerva/good", "math_verify", "none", 0.683),
        ("minerva/bad", "math_verify", "none", 0.067),
        ("gpqa-generative", "exact_match", FLEXIBLE, 0.631),
        ("self-consistency", "exact_match", "maj@64", 1),
        ("ruler/long-only", "32768", "none", 0.81),
    ],
)
def test_the_main_scores_of_the_stand_ins(stand_ins, folder, metric, name, value):
    result = audit(stand_ins / folder, False)
    (row,) = result.tasks.query("leads").itertuples()
    assert (row.metric, row.filter, round(row.value, 3)) == (metric, name, value)
    assert codes(result) <= {"partial_run"}


@pytest.mark.parametrize(
    ("folder", "limit"),
    [
        ("minerva", {"max_drop": 0.07}),
        ("ruler", {"max_drop": 0.05}),
        ("perplexity", {"max_drop": 0.05}),
        ("perplexity", {"min_recovery": 0.95}),
    ],
)
def test_the_gates_of_the_stand_ins_fail(stand_ins, folder, limit):
    good, bad = stand_ins / folder / "good", stand_ins / folder / "bad"
    assert compare(good, bad, False, **limit).gate.status == "failed"
