"""What a plan prints: its commands, and the sentences around them."""

import json
from pathlib import Path

import logs
import pytest
from calls import Task, hits, write_call

from mmlu_post import card, plan

STOCK_FILE = "/home/alice/venv/lm_eval/tasks/some/task.yaml"


def write_baseline(file=STOCK_FILE, metadata=None, **config):
    """The task `zebra` is loaded first, and has this file and config."""
    tasks = [Task(name, {"exact_match": hits(900, range(0, 900, 4))}) for name in ("zebra", "ant")]
    path = logs.results_file(write_call("base", *tasks))
    results = json.loads(path.read_text())
    for name, source in {"zebra": file, "ant": STOCK_FILE}.items():
        stock = {"version": 1.0, "pretrained": "org/model", "config_source": source}
        results["configs"][name]["metadata"] = stock | (metadata or {})
    results["configs"]["zebra"] |= config
    path.write_text(json.dumps(results))


def commands():
    """That of the plan, and the card's."""
    (planned,) = plan("base", questions=400).summary["commands"]
    return planned, card("base", False, task="zebra").text


def test_stock_tasks_keep_their_order_and_need_nothing_more():
    write_baseline()
    planned, repeating = commands()
    assert "--tasks zebra,ant" in planned
    for flag in ("--include_path", "--metadata", "--confirm_run_unsafe_code"):
        assert flag not in planned + repeating


@pytest.mark.parametrize(
    ("file", "folder"),
    [
        ("my/tasks/zebra.yaml", "my/tasks"),
        ("./zebra.yaml", "."),
        ("/home/alice/tasks/zebra.yaml", "TASK_FOLDER"),
        ("../alice/zebra.yaml", "TASK_FOLDER"),
        ("scratch/alice/zebra.yaml", "TASK_FOLDER"),
        (r"C:\Users\alice\zebra.yaml", "TASK_FOLDER"),
        ("inline", "TASK_FOLDER"),
    ],
)
def test_a_task_of_ones_own_gets_its_folder_unless_that_is_private(file, folder):
    write_baseline(file)
    for text in commands():
        assert (f"--include_path {folder} " in text, "alice" in text) == (True, False)
    remarks = " ".join(plan("base", questions=400).summary["remarks"])
    assert ("TASK_FOLDER" in remarks) == (folder == "TASK_FOLDER")


def test_metadata_and_consent_are_repeated_without_what_is_private():
    given = {"max_seq_lengths": [4096], "tokenizer": "/home/alice/model", "api_key": "alice-1"}
    write_baseline(metadata=given, unsafe_code=True)
    shown = '{"max_seq_lengths": [4096], "tokenizer": "TOKENIZER", "api_key": "API_KEY"}'
    for text in commands():
        assert (f"--metadata '{shown}'" in text, "alice" in text) == (True, False)
        assert "HF_ALLOW_CODE_EVAL=1 lm_eval" in text
        assert "--confirm_run_unsafe_code" in text


def test_the_comparison_repeats_the_terms_of_the_plan(command):
    write_baseline()
    terms = ("--ignore", "near_chance", "--confidence", "0.9", "--max-drop", "5")
    assert command("plan", "base", *terms).said.endswith(f"base candidates {' '.join(terms)}")


def test_a_limit_that_is_too_tight_is_not_promised(command):
    write_baseline()
    said = command("plan", "base", "--max-drop", 6, "--max-drop", "ant=0.5", "-o", "out").said
    assert "Even whole, ant cannot support your limit" in said
    assert "the limits in the last column" in said
    ant, zebra = json.loads(Path("out/plan.json").read_text())["tasks"]
    assert (ant["planned"], ant["max_drop"] > 0.005) == (False, True)
    assert (zebra["planned"], zebra["max_drop"] <= 0.06) == (True, True)


def test_a_task_outside_the_gate_is_promised_nothing():
    write_baseline()
    tasks = plan("base", max_drop={"zebra": 0.06}).tasks.set_index("task")
    assert tasks.max_drop.isna().to_dict() == {"ant": True, "zebra": False}
