"""Questions that share an id, and options that are shuffled anew in each call."""

import itertools
import json
from pathlib import Path

import logs
import numpy as np
import pyarrow.parquet as pq
import pytest
from logs import as_planned, codes, cut, read_rows, write_run
from scipy.special import rel_entr, softmax

from benchmarks import reference
from mmlu_post import MismatchError, audit, compare, plan

DIAMOND = "gpqa_diamond_zeroshot"
TWINS = (7, 19)


@pytest.fixture
def twins():
    """Both runs get the first twin right, and miss the second."""
    docs = logs.questions(40)
    docs[19] = docs[7] | {"question": docs[7]["question"].replace(" ", "  ", 1)}
    write_run("base", docs, logs.picks(docs, [19]))
    write_run("copy", docs, logs.picks(docs, [19]), model="org/copy")


def without(whole, doc_id):
    return cut(whole, f"{whole}-without-{doc_id}", lambda _, n: n != doc_id)


@pytest.mark.parametrize("absent", TWINS)
def test_a_subset_pairs_its_twin_with_the_same_one(twins, absent):
    subset = without("copy", absent)
    for runs in (("base", subset), (subset, "base")):
        result = compare(*runs, False)
        assert (result.summary["n"], len(result.flips)) == (39, 0)


def test_two_subsets_with_a_twin_each_pair_neither(twins):
    result = compare(without("base", 7), without("copy", 19), False)
    assert (result.summary["n"], len(result.flips)) == (38, 0)


@pytest.mark.parametrize("absent", TWINS)
def test_exact_repeats_in_a_subset_go_by_their_number(absent):
    docs = logs.questions(40)
    docs[19] = docs[7]
    write_run("base", docs, logs.picks(docs, [19]))
    write_run("copy", docs, logs.picks(docs, [19]), model="org/copy")
    assert len(compare("base", without("copy", absent), False).flips) == 0


@pytest.fixture
def gpqa(data):
    folder = reference.unpacked("hard_runs") / "stand-ins/gpqa-shuffled"
    return folder / "a", folder / "b"


def by_text(folder):
    """For each question, the log-likelihoods of its options in the order of their texts."""
    table = []
    for row in read_rows(next(folder.rglob(f"samples_{DIAMOND}*"))):
        texts = [row["doc"][f"choice{number}"] for number in (1, 2, 3, 4)]
        scores = [float(score) for score, _ in row["filtered_resps"]]
        table.append([score for _, score in sorted(zip(texts, scores, strict=True))])
    return np.array(table)


@pytest.mark.parametrize("kept_as", ["logs", "audit", "baseline file"])
def test_shuffled_options_are_compared_by_their_text(command, gpqa, kept_as):
    first, second = gpqa
    storing = ("--task", DIAMOND, "--no-labels", "-o", "audit", "--baseline-file", "base.parquet")
    command("audit", first, *storing)
    baseline = {"logs": first, "audit": "audit", "baseline file": "base.parquet"}[kept_as]
    result = compare(baseline, second, False, task=DIAMOND)
    before, after = by_text(first), by_text(second)
    fidelity = result.summary["fidelity"]
    assert result.summary["n"] == 198
    assert fidelity["changed"] == pytest.approx(np.mean(before.argmax(1) != after.argmax(1)))
    divergences = rel_entr(softmax(before, axis=1), softmax(after, axis=1)).sum(axis=1)
    assert fidelity["kl_mean"] == pytest.approx(divergences.mean())
    assert ("options_shuffled" in codes(result, "note"), codes(result)) == (True, set())
    lost = result.flips.query("baseline_correct")
    assert (lost.baseline_pick == lost.key).all()
    assert (lost.candidate_pick != lost.key).all()


def test_the_screen_of_a_suite_says_that_the_order_differed(command, gpqa):
    assert "in another order" in command("compare", *gpqa, "--no-labels").said


def test_a_baseline_file_without_the_order_asks_to_be_written_again(command, gpqa):
    command("audit", gpqa[0], "--task", DIAMOND, "--no-labels", "--baseline-file", "new.parquet")
    table = pq.read_table("new.parquet").drop_columns(["unordered_id", "options_by_text"])
    metadata = pq.read_metadata("new.parquet").metadata
    pq.write_table(table.replace_schema_metadata(metadata), "old.parquet")
    said = command("compare", "old.parquet", gpqa[1], "--task", DIAMOND, "--no-labels").said
    assert "Write it again" in said


def write_shuffled(folder, order, template="Q: {{question}}"):
    """A task of somebody's own. The model likes the same texts in any order."""
    rows = []
    for number in range(200):
        texts = [f"Option {place} of {number}" for place in order]
        scores = [-1.0 - (place + (number % 5 == 0)) % 4 - number / 999 for place in order]
        key = order.index(0)
        prompt = f"Question {number}: {texts}"
        row = {
            "doc_id": number,
            "doc": {"question": f"Question {number}", "choices": texts, "answer": key},
            "target": str(key),
            "arguments": [[prompt, f" {letter}"] for letter in "ABCD"],
            "filtered_resps": [[score, False] for score in scores],
            "acc": float(np.argmax(scores) == key),
        }
        rows.append(row | {"resps": [[entry] for entry in row["filtered_resps"]]})
    Path(folder).mkdir()
    logs.write_rows(Path(folder, f"samples_quiz_{logs.STAMP}.jsonl"), rows)
    config = {"doc_to_text": template, "process_docs": "random.shuffle(choices)"}
    results = {
        "results": {"quiz": {"acc,none": 0.8}},
        "configs": {"quiz": config},
        "n-samples": {"quiz": {"original": 200, "effective": 200}},
        "config": {"model": "hf", "model_args": "pretrained=org/model"},
    }
    Path(folder, f"results_{logs.STAMP}.json").write_text(json.dumps(results))
    return folder


def test_a_model_that_goes_by_the_text_changes_no_pick_in_any_order():
    base = audit(write_shuffled("base", (2, 0, 3, 1)), False)
    for number, order in enumerate(list(itertools.permutations(range(4)))[::5]):
        summary = compare(base, write_shuffled(f"copy-{number}", order), False).summary
        fidelity = summary["fidelity"]
        assert (summary["n"], fidelity["changed"]) == (200, 0)
        assert fidelity["kl_mean"] == pytest.approx(0, abs=1e-12)


def test_another_template_is_still_refused():
    write_shuffled("base", (0, 1, 2, 3))
    with pytest.raises(MismatchError, match="prompts"):
        compare("base", write_shuffled("copy", (1, 2, 3, 0), "{{question}}?"), False)


def test_a_planned_run_may_be_shuffled_otherwise():
    write_shuffled("base", (0, 1, 2, 3))
    write_shuffled("copy", (1, 2, 3, 0))
    for path in Path().glob("*/samples_*"):
        logs.write_rows(path, [row | {"metrics": ["acc"]} for row in read_rows(path)])
    summary = compare("base", as_planned("copy", plan("base", questions=80).samples), False).summary
    assert (summary["planned"], summary["n"], summary["fidelity"]["changed"]) == (True, 80, 0)
