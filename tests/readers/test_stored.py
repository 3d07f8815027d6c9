"""Files that a release wrote from our own questions. They must open in every later one."""

import json
import shutil
from pathlib import Path

import logs
import pandas as pd
import pytest
from helm_logs import state, write_state
from logs import write_run

from mmlu_post import audit, compare, load_labels, load_run

BASE, COPY = "runs/google__flan-t5-base", "quantised/quantised__flan-t5-base-int"


@pytest.fixture(params=["v1", "0.2.0", "0.3.0"])
def stored(request, root):
    return root / "tests/stored" / request.param


def figures(document, path=()):
    """Every field, with its value unless that is text, which may be reworded."""
    if isinstance(document, dict | list):
        for key, value in document.items() if isinstance(document, dict) else enumerate(document):
            yield from figures(value, (*path, key))
    else:
        yield path, "text" if isinstance(document, str) else document


@pytest.mark.parametrize("labels", ["labels.parquet", "labels.jsonl", "labels.csv"])
def test_a_stored_audit_and_exported_labels_give_the_stored_result(stored, labels):
    then = json.loads((stored / "summary.json").read_text())
    now = audit(stored / "samples.parquet", load_labels(stored / labels)).summary
    assert then["scores"]["all"]["n_correct"] == 102  # What the harness reported for flan-t5-base.
    for name, score in then["scores"].items():
        assert {key: now["scores"][name][key] for key in score} == pytest.approx(score)
    for part in ("run", "labels", "misses"):
        assert then[part].items() <= now[part].items()


def test_a_stored_audit_still_pairs_with_fresh_logs(command, stored, root):
    logs = root / "sample_runs/runs/google__flan-t5-small"
    summary = command.json("compare", stored, logs)
    assert (summary["n"], summary["mismatches"]) == (150, [])


def test_a_stored_card_section_is_replaced_not_repeated(command, stored):
    shutil.copy(stored / "card.md", "README.md")
    command("card", stored, "--readme", "README.md", "--name", "renamed")
    text = Path("README.md").read_text(encoding="utf-8")
    assert (text.count("mmlu-post:start"), text.count("renamed scores")) == (1, 1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("comparison", f"compare {BASE} {COPY}4 --max-drop 5 --max-changed 25 --task mmlu_sample"),
        ("comparisons", f"compare {BASE} {COPY}3 {COPY}4"),
        ("ranking", "rank runs"),
        ("trend", f"trend {COPY}3 {COPY}4 {BASE} --step 1 --step 2 --step 3"),
        ("suspects", "suspects runs"),
    ],
)
def test_json_keeps_its_fields_and_figures(command, root, tmp_path, monkeypatch, name, arguments):
    then = dict(figures(json.loads((root / f"tests/stored/0.2.0/{name}.json").read_bytes())))
    monkeypatch.chdir(root / "sample_runs")
    now = dict(figures(command.json(*arguments.split(), "--labels", "labels.csv", "-o", tmp_path)))
    assert {path: now[path] for path in then} == pytest.approx(then)


def test_a_stored_review_sheet_still_marks_its_questions(root):
    sheet = root / "tests/stored/0.2.0/review.csv"  # Of its three rows, the second is filled in.
    docs = logs.questions(600, "professional_law") + logs.questions(300, "miscellaneous")
    run = write_run("run", docs, logs.picks(docs, range(900)))
    flagged = audit(run, sheet).flagged_misses
    assert flagged[["error_type", "picked_correction"]].values.tolist() == [
        ["wrong_groundtruth", True]
    ]


def write_helm():
    return write_state("mmlu:subject=nutrition", [state(0, "A"), state(1, "C")])


def write_generative():
    settings = {"generation_kwargs": {"until": ["\n"], "temperature": 0.0, "logit_bias": {"1": 2}}}
    config = {"limit": 3.0, "gen_kwargs": "max_gen_toks=9", "random_seed": 0, "batch_size": 8}
    return write_run(
        "run",
        logs.questions(3),
        ["A", "no idea", ("The answer is C.", "C")],
        model="/data/tuned/checkpoint-5",
        args={"peft": "org/adapter", "load_in_4bit": True, "revision": "v2", "private": 1},
        task="mmlu_{}_generative",
        task_config=settings,
        config=config,
        system_instruction="Be brief.",
        date=1.7e9,
    )


def write_scores_only():
    logs.samples_file(run := write_run("run")).unlink()
    return run


def write_samples_only():
    logs.results_file(run := write_run("run")).unlink()
    return run


# As release 0.1.0 gave them.
@pytest.mark.parametrize(
    ("write", "run_id"),
    [
        (lambda: write_run("run"), "3a1827f3acc60670"),
        (write_generative, "6036c68063a6113a"),
        (write_scores_only, "1e6f985d6e8490dd"),
        (write_samples_only, "fa5edba9ba6509ce"),
        (write_helm, "525fd308d3aecf1c"),
    ],
)
def test_fresh_logs_keep_their_id(write, run_id):
    assert load_run(write()).run_id == run_id


def test_real_logs_get_the_id_that_their_stored_audit_has(stored, root):
    run_id = json.loads((stored / "summary.json").read_text())["run"]["run_id"]
    assert load_run(root / "sample_runs/runs/google__flan-t5-base").run_id == run_id


@pytest.mark.parametrize("baseline", [".", "baseline.parquet"])
def test_a_stored_suite_compares_as_its_logs_do(root, baseline):
    bases = (root / "tests/stored/0.3.0" / baseline, root / "sample_runs" / BASE)
    stored, logged = (compare(base, root / f"sample_runs/{COPY}4", False).tasks for base in bases)
    assert stored.task.tolist() == ["mmlu_sample", "sample_prose", "sample_stories"]
    pd.testing.assert_frame_equal(stored, logged)
