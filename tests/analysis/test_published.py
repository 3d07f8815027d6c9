"""The gap to a published score, and the keys that a model should not know."""

import json

import logs
import numpy as np
import pytest
from calls import Task, hits, write_call
from logs import codes, label_rows, write_labels, write_run

from mmlu_post import InputError, audit, rank


def causes(result):
    return {cause["code"]: cause["score"] for cause in result.summary["published"]["causes"]}


def test_the_mean_of_subjects_explains_most_of_llamas_gap(command, more):
    folder = more / "scores-only/meta-llama__Llama-3.1-8B"
    tables = (json.loads(path.read_text("utf-8")) for path in folder.glob("results*"))
    rows = [
        row["acc,none"]
        for table in tables
        for task, row in table["results"].items()
        if task.startswith("mmlu_") and task in table["configs"]
    ]
    found = command.json("audit", folder, "--published", 66.7)["published"]
    assert (found["value"], found["gap"]) == pytest.approx((0.667, 0.013), abs=5e-4)
    assert (found["causes"][0]["code"], len(rows)) == ("macro", 57)
    assert found["causes"][0]["score"] == pytest.approx(np.mean(rows))
    to_check = [cause["code"] for cause in found["causes"] if cause["score"] is None]
    assert to_check == ["shots", "chat_template", "first_token", "variant"]
    said = command("audit", folder, "--published", "66.5%").said
    assert "As the mean of the subjects it scores 66.5%, which matches." in said
    assert "To check" not in said
    assert "That matches the published 65.4%." in command("audit", folder, "--published", 65.4).said


def test_another_metric_may_be_the_published_one():
    write_call("run", Task("piqa", {"acc": hits(100, range(40)), "acc_norm": hits(100, range(21))}))
    assert causes(audit("run", False, task="piqa", published=0.6)) == {"metric": 0.6}
    assert "metric" not in causes(audit("run", False, task="piqa", published=0.9))


def test_lost_replies_and_missing_subjects_are_counted():
    docs = logs.questions(100)
    letters = ["ABCD"[pick] for pick in logs.picks(docs, range(20))]
    replies = letters[:70] + [(f"The answer is {x}.", "[invalid]") for x in letters[70:]]
    result = audit(write_run("run", docs, replies), False, published=0.8)
    assert causes(result)["reextracted"] == 0.8
    missing = next(c for c in result.summary["published"]["causes"] if c["score"] is None)
    needed = (0.8 * 14_042 - 50) / 13_942
    assert missing["message"].endswith(f"13,942 questions would have to score {needed:.1%}.")


def test_a_score_in_the_wrong_unit_or_of_no_one_task_is_refused(command):
    write_call("run", Task("a", {"acc": hits(9, [1])}), Task("b", {"acc": hits(9, [2])}))
    assert "--task NAME" in command("audit", "run", "--published", 50, status=2).said
    assert "such as 66.7" in command("audit", "run", "--published", 0.667, status=2).said
    with pytest.raises(InputError, match="fraction"):
        audit("run", False, task="a", published=66.7)


DOCS = logs.questions(800, "professional_law")
MISKEYED = range(0, 500, 5)


def labels():
    flags = {n: ("wrong_groundtruth", "ABCD"[(n + 1) % 4]) for n in MISKEYED}
    return write_labels("labels.csv", label_rows(DOCS, flags))


def repeating(count, folder="run"):
    """Right on the sound questions; on the others it picks the key, or else the correction."""
    return write_run(folder, DOCS, logs.picks(DOCS, MISKEYED[count:]), model=f"org/{folder}")


@pytest.mark.parametrize(("count", "warns"), [(39, False), (40, True)])
def test_the_keys_share_is_held_against_guessing(count, warns):
    # Guessing gives 40 or more of 100 with p = 0.0007, and 39 or more with p = 0.0014.
    result = audit(repeating(count), labels())
    found = result.summary["wrong_keys"]
    assert (found["n"], found["picked_key"], found["picked_correction"]) == (
        100,
        count,
        100 - count,
    )
    assert ("repeats_wrong_keys" in codes(result)) is warns


def test_a_letter_bias_is_not_taken_for_memory():
    miskeyed = dict.fromkeys(range(0, 400, 4), ("wrong_groundtruth", "B"))  # Each has the key A.
    picks = [0 if n % 5 < 3 else doc["answer"] for n, doc in enumerate(DOCS)]
    picks = [pick if n not in miskeyed or n % 5 < 3 else 1 for n, pick in enumerate(picks)]
    result = audit(write_run("run", DOCS, picks), write_labels("l.csv", label_rows(DOCS, miskeyed)))
    assert result.summary["wrong_keys"]["picked_key"] == 60
    assert "repeats_wrong_keys" not in codes(result)


def test_a_ranking_names_the_run_that_repeats_the_keys():
    result = rank([repeating(20, "clean"), repeating(90, "taught")], labels())
    assert [f.run for f in result.findings if f.code == "repeats_wrong_keys"] == ["org/taught"]


def test_no_published_model_repeats_the_wrong_keys(replays_ranked, llama, redux):
    assert "repeats_wrong_keys" not in codes(replays_ranked)
    found = audit(llama, redux).summary["wrong_keys"]
    assert (found["n"], found["picked_key"]) == (98, 15)
