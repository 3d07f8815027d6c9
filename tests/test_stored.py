"""Files that a release wrote from our own questions. They must open in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from mmlu_post import audit, load_labels


@pytest.fixture
def v1(root):
    return root / "tests/stored/v1"


@pytest.mark.parametrize("labels", ["labels.parquet", "labels.jsonl", "labels.csv"])
def test_a_stored_audit_and_exported_labels_give_the_stored_result(v1, labels):
    then, now = (
        json.loads((v1 / "summary.json").read_text()),
        audit(v1, load_labels(v1 / labels)).summary,
    )
    assert then["scores"]["all"]["n_correct"] == 102  # What the harness reported for flan-t5-base.
    for name, score in then["scores"].items():
        assert {key: now["scores"][name][key] for key in score} == pytest.approx(score)
    for part in ("run", "labels", "misses"):
        assert then[part].items() <= now[part].items()


def test_a_stored_audit_still_pairs_with_fresh_logs(command, v1, root):
    logs = root / "sample_runs/runs/google__flan-t5-small"
    summary = command.json("compare", v1, logs)
    assert (summary["n"], summary["mismatches"]) == (150, [])


def test_a_stored_card_section_is_replaced_not_repeated(command, v1):
    shutil.copy(v1 / "card.md", "README.md")
    command("card", v1, "--readme", "README.md", "--name", "renamed")
    text = Path("README.md").read_text(encoding="utf-8")
    assert (text.count("mmlu-post:start"), text.count("renamed scores")) == (1, 1)
