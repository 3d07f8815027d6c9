"""Runs that were cut short, and runs that a plan chose."""

import json
import shutil
from itertools import islice
from pathlib import Path

import logs
import numpy as np
import pytest
from calls import Task, hits, mmlu, write_call
from logs import as_planned, codes, cut, read_rows, write_run

from benchmarks import planning
from mmlu_post import InputError, audit, card, compare, plan, rank, runs
from mmlu_post.catalogue.subjects import SIZES

DOCS = logs.questions(1500, "professional_law") + logs.questions(3, "virology")


def scores(docs, noise, seed=1):
    """One model's log-likelihoods, and with `noise` a copy's."""
    own = np.random.default_rng(0).normal(size=(len(docs), 4))
    own[np.arange(len(docs)), [doc["answer"] for doc in docs]] += 1.5
    own += noise * np.random.default_rng(seed).normal(size=own.shape)
    return (own - np.log(np.exp(own).sum(axis=1, keepdims=True))).tolist()


@pytest.fixture
def planned():
    write_run("base", DOCS, scores(DOCS, 0))
    write_run("copy", DOCS, scores(DOCS, 0.8), model="org/copy")
    return as_planned("copy", plan("base", questions=400).samples)


def test_the_first_hundred_of_each_subject_no_longer_pass_a_gate_that_the_whole_fails(replays):
    pair = (
        replays / f"mmlu/replay__{m}" for m in ("openai_gpt-4-1106-preview", "meta_llama-3-70b")
    )
    for name, whole in zip(("gpt", "llama"), pair, strict=True):
        Path(name).mkdir()
        for path in whole.glob("samples_*"):
            with path.open("rb") as rows:  # They are in the order of the questions.
                Path(name, path.name).write_bytes(b"".join(islice(rows, 100)))
    result = compare("gpt", "llama", False, max_drop=0.02)
    found = result.summary["whole"]
    assert result.difference.value == pytest.approx(-0.0019, abs=5e-5)
    assert found["low"] < -0.0234 < found["high"] < 0
    assert (result.gate.passed, found["verdict"]) == (False, "worse")


@pytest.mark.parametrize("with_samples", [True, False])
def test_a_short_run_is_weighted_by_the_subjects_real_sizes(with_samples):
    docs = [doc for subject in SIZES for doc in logs.questions(10, subject)]
    law = [i for i, doc in enumerate(docs) if doc["subject"] == "professional_law"]
    write_run("base", docs, logs.picks(docs), config={"limit": 10})
    write_run("copy", docs, logs.picks(docs, law[:8]), config={"limit": 10}, model="org/copy")
    for path in () if with_samples else Path().glob("*/samples_*"):
        path.unlink()
    lost = 0.8 * 1534 / 14_042
    audited = audit("copy", False)
    assert audited.scores["whole"].accuracy == pytest.approx(1 - lost)
    assert "no random draw" in repr(audited)
    for limit in ({"max_drop": 0.05}, {"min_recovery": 0.95}):
        result = compare("base", "copy", False, **limit)
        assert result.summary["whole"]["value"] == pytest.approx(-lost)
        assert "not with the subjects at their real sizes" in result.gate.reason
        assert not result.gate.passed


def test_without_every_subject_there_is_no_estimate_of_the_whole():
    assert "whole" not in audit(write_run("run", DOCS, scores(DOCS, 0)), False).scores


def test_calls_whose_samples_complete_each_other_are_one_run():
    docs = logs.questions(166)
    whole = audit(write_run("whole", docs, logs.spread(docs)), False)
    for name, second in {"apart": lambda n: n % 2, "overlapping": lambda n: n < 83}.items():
        cut("whole", name, lambda _, n: n % 2 == 0)
        cut("whole", name, lambda _, n, keeps=second: keeps(n), stamp="2026-11-01T00-00-00.000000")
    joined = audit("apart", False)
    assert (joined.scores["all"], codes(joined)) == (whole.scores["all"], codes(whole))
    assert "merged_calls" in codes(joined, "note")
    assert audit("overlapping", False).scores["all"].n == 83


def test_a_plan_is_safe_for_lm_eval(command, planned):
    said = command("plan", "base", "--questions", 400, "-o", "out").said
    samples = json.loads(Path("out/samples.json").read_text())
    assert set(samples) == {"mmlu_professional_law", "mmlu_virology"}
    assert all(ids and ids == sorted(set(ids)) for ids in samples.values())
    assert (
        sum(map(len, samples.values())) == json.loads(Path("out/plan.json").read_text())["n"] == 400
    )
    assert "--tasks mmlu_professional_law,mmlu_virology" in said
    assert ("--samples out/samples.json" in said, "--cache_requests" in said) == (True, True)


def test_compare_weights_a_planned_run_back(planned):
    whole, result = compare("base", "copy", False), compare("base", planned, False, max_drop=0.2)
    assert result.difference.low < whole.difference.value < result.difference.high
    assert (result.verdict, whole.verdict, result.gate.passed) == ("worse", "worse", True)
    summary = result.summary
    assert (summary["planned"], summary["whole"]["value"]) == (True, result.difference.value)
    assert summary["baseline_score"] == whole.summary["baseline_score"]
    changed, truth = summary["fidelity"], whole.summary["fidelity"]["changed"]
    assert changed["changed_low"] < truth < changed["changed_high"]
    assert (len(result.subjects), "unpaired_questions" in codes(result)) == (0, False)
    for stored in ("base", planned):
        audit(stored, False).save(f"{stored}-audit")
    assert compare("base-audit", "planned-audit", False).difference == result.difference


def test_no_command_shows_a_planned_runs_raw_score(command, planned):
    rows = [row for path in Path(planned).glob("samples_*") for row in read_rows(path)]
    raw = f"{100 * np.mean([row['acc'] for row in rows]):.1f}"
    audited = audit(planned, False)
    outputs = [
        command("audit", planned, "--no-labels").said,
        audited.format("csv"),
        (audited.save("out") / "report.md").read_text("utf-8"),
        repr(runs(planned)),
        card(planned, False, baseline="base").text,
        command("compare", "base", planned, "--no-labels").said,
    ]
    assert [raw in text for text in outputs] == [False] * 6
    assert (dict(audited.scores), audited.tasks.value.isna().all()) == ({}, True)
    write_run("other", DOCS, scores(DOCS, 1, seed=2), model="org/other")
    for refused in (
        lambda: card(planned, False),
        lambda: rank(["base", planned], False),
        lambda: compare("other", planned, False),
        lambda: compare(planned, "base", False),
        lambda: compare("base", planned, False, unpaired=True),
    ):
        with pytest.raises(InputError, match="planned run"):
            refused()


def test_a_planned_run_is_not_called_sound(command, root):
    said = command("audit", root / "sample_runs/planned", "--no-labels").said
    assert ("biased by design" in said, "looks sound" in said) == (True, False)


def test_a_planned_run_that_lacks_a_task_passes_no_gate(planned):
    next(Path(planned).glob("samples_mmlu_virology*")).unlink()
    result = compare("base", planned, False, max_drop=0.5)
    assert not result.gate.passed
    assert "if by a plan" in repr(result)


def test_the_recipe_is_a_stored_format(root):
    """lm-eval made this run from the first release's plan."""
    folder = root / "sample_runs"
    baseline = folder / "runs/google__flan-t5-base"
    ran = {
        path.name.removeprefix("samples_").rpartition("_")[0]: [
            r["doc_id"] for r in read_rows(path)
        ]
        for path in (folder / "planned").rglob("samples_*")
    }
    assert plan(baseline, questions=60, task="mmlu_sample").samples == ran
    assert compare(baseline, folder / "planned", False, task="mmlu_sample").summary["planned"]


def test_a_plan_that_is_sized_for_a_limit_passes_an_equal_copy():
    write_run("base", DOCS, scores(DOCS, 0))
    write_run("copy", DOCS, scores(DOCS, 0.1), model="org/copy")
    loose, tight, whole = (plan("base", max_drop=limit) for limit in (0.04, 0.03, 0.002))
    assert loose.summary["n"] < tight.summary["n"] < whole.summary["n"] == len(DOCS)
    assert compare("base", as_planned("copy", tight.samples), False, max_drop=0.03).gate.passed


def test_a_suite_is_planned_task_by_task_also_without_log_likelihoods():
    luck = np.random.default_rng(0)
    f1 = luck.random(600)

    def tasks(damage):
        sums = Task("gsm8k", {"exact_match": hits(600, range(0, 600, 4 - 2 * damage))}, shots=5)
        return mmlu(600), sums, Task("drop", {"f1": (f1 * (1 - damage / 5)).tolist()})

    write_call("base", *tasks(0))
    write_call("copy", *tasks(1), model="org/copy")
    made = plan("base", questions=450)
    assert made.tasks.n.tolist() == [150] * 3
    assert len(made.summary["commands"]) == 2  # One for each number of shots.
    table = compare("base", as_planned("copy", made.samples), False).tasks.set_index("task")
    for task, truth in {"mmlu": 0, "gsm8k": -0.25, "drop": -f1.mean() / 5}.items():
        assert table.low[task] < truth < table.high[task]
    assert table.verdict[["gsm8k", "drop"]].tolist() == ["worse"] * 2


def test_what_cannot_be_planned_says_why(command, planned):
    assert "or more" in command("plan", "base", "--questions", 9, status=2).said
    assert "either --questions or" in command("plan", "base", status=2).said
    assert "Name its baseline" in command("plan", planned, "--questions", 99, status=2).said
    write_run("drawn", DOCS, scores(DOCS, 0), shots=5, config={"fewshot_seed": 1234})
    assert "drawn at random" in command("plan", "drawn", "--questions", 99, status=2).said
    command("plan", "drawn", "--questions", 99, "--allow-mismatch", "prompts")
    Path("bare").mkdir()
    shutil.copy(logs.results_file(Path("base")), "bare")
    assert "--log_samples" in command("plan", "bare", "--questions", 99, status=2).said


def test_a_plan_overwrites_no_file_of_somebody_elses(command, planned):
    Path("samples.json").write_text("{}")
    assert "in the way" in command("plan", "base", "--questions", 99, "-o", ".", status=2).said


@pytest.mark.parametrize(
    ("name", "prototype", "documented"),
    [
        ("8 bits", 5.0, 0.6),
        ("4 bits", 2.1, 1.3),
        pytest.param("3 bits", 1.45, 1.3, marks=pytest.mark.study),
        pytest.param("Llama 2 to MetaMath", 1.85, 1.5, marks=pytest.mark.study),
    ],
)
def test_the_saving_on_real_runs(data, name, prototype, documented):
    found = planning.trial(*planning.real_pairs()[name], 0.2, draws := 1000)
    assert found.saving > 0.9 * prototype
    assert found.saving_by_interval == pytest.approx(documented, abs=0.1)
    assert abs(found.bias) < 3 * found.error / draws**0.5
    assert found.coverage >= 0.94


def test_a_planned_task_beside_the_lead_must_rule_a_drop_out():
    def tasks(right):
        return mmlu(1500), Task("gsm8k", {"exact_match": hits(600, range(right, 600))})

    write_call("base", *tasks(480))
    write_call("copy", *tasks(450), model="org/copy")
    short = as_planned("copy", plan("base", questions=100, task="gsm8k").samples)
    assert not compare("base", "copy", False, max_drop=0.02).gate.passed
    assert "Plan more questions" in compare("base", short, False, max_drop=0.02).gate.reason
