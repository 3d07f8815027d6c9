"""Every folder of the two archives of real logs."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from logs import codes, contents

from mmlu_post import audit, load_run


def audits_of(command, folder, labels):
    """Audit a folder; if it holds several runs, each by the very flags that the message offers."""
    out = Path("out", folder.name)
    arguments = ["audit", folder, "--labels", labels]
    first = command.attempt(*arguments, "-o", out)
    if first.exit_code != 0:
        message = first.stderr
        assert first.exit_code == 2, message
        choices = re.findall(r"^  (--.+?)  +\(", message, re.MULTILINE)
        assert len(choices) > 1, message
        for number, flags in enumerate(choices):
            command(*arguments, *shlex.split(flags), "-o", out / str(number))
    return sorted(out.rglob("summary.json"))


def harness_scores(folder, run):
    """Every score that any results file in the folder gives a task, read without our reader."""
    key = ",".join(filter(None, [run["metric"], run["filter"]]))
    found = {}
    for path in filter(Path.is_file, folder.rglob("*.json")):
        if path.name == "stats.json" and run["model"].replace("/", "_") in path.parent.name:
            wanted = {"name": "exact_match", "split": "test"}
            means = [s["mean"] for s in json.loads(path.read_text()) if s["name"] == wanted]
            found[path.parent.name.partition(",")[0]] = means
        elif not folder.name.startswith("helm"):
            for task, scores in json.loads(path.read_text()).get("results", {}).items():
                if key in scores:
                    found.setdefault(task, []).append(scores[key])
    return found


@pytest.mark.usefixtures("two_cores")
@pytest.mark.parametrize(("archive", "n_folders"), [("formats", 46), ("public", 8)])
def test_each_task_scores_as_its_harness_says(
    request, command, redux_parsed_once, archive, n_folders
):
    folders = sorted(path for path in request.getfixturevalue(archive).iterdir() if path.is_dir())
    assert len(folders) == n_folders
    for folder in folders:
        for path in audits_of(command, folder, redux_parsed_once):
            summary = json.loads(path.read_text())
            assert not codes(summary) & {"score_mismatch", "few_labels_joined"}
            # The stand-ins for translations hold other rows than their ids say.
            ids_lie = re.match("global_mmlu_(zh|full_de)|mmmlu", summary["run"]["task"] or "")
            assert ids_lie or "key_mismatch" not in codes(summary)
            assert "pick_mismatch" not in codes(summary, "note")
            reported = harness_scores(folder, summary["run"])
            if path.with_name("samples.parquet").exists():
                ours = (
                    pd.read_parquet(path.with_name("samples.parquet"))
                    .groupby("task")
                    .correct.mean()
                )
            else:
                margins = pd.read_parquet(path.with_name("margins.parquet"))
                ours = dict(zip(summary["run"]["task_versions"], margins.accuracy, strict=True))
            if folder.name not in ("0.4.13-predict_only", "helm-states"):  # These have no scores.
                for task, accuracy in ours.items():
                    assert pytest.approx(accuracy) in reported[task], (folder.name, task)
    written = b"".join(contents(Path("out")).values())
    assert not re.search(rb"FAKE_NOT_A|/home/someone|/gaueko1", written)


@pytest.mark.parametrize("name", ["0.4.2-secret", "0.4.9.2-secret", "0.4.13-chat_api_mock"])
def test_logged_secrets_are_noticed(command, formats, name):
    shown = command("audit", formats / name, "--no-labels").output
    assert "secret_in_logs" in shown
    assert "FAKE_NOT" not in shown + command("card", formats / name, "--no-labels").output


@pytest.mark.parametrize("name", ["pro", "mmmlu", "global_mmlu"])
def test_labels_that_could_only_be_inherited_need_no_network(command, formats, name):
    assert command.json("audit", formats / f"0.4.13-{name}")["labels_status"] == "unavailable"


def test_redux_is_neither_fetched_nor_used_on_another_split(command, formats, redux):
    run = formats / "0.4.13-flan_cot_zeroshot"
    assert command.json("audit", run)["labels_status"] == "not_applicable"
    assert audit(run, redux).samples.error_type.isna().all()


def test_predict_only_scores_as_the_harness_would_have(formats):
    unscored = audit(formats / "0.4.13-predict_only", False)
    assert unscored.scores["all"] == audit(formats / "0.4.13-default", False).scores["all"]
    assert "scored_by_us" in codes(unscored, "note")


def test_acc_norm_picks_explain_the_logged_scores(formats):
    samples = audit(load_run(formats / "0.4.13-continuation", metric="acc_norm"), False).samples
    assert samples.correct.sum() == 7
    assert samples.correct.equals(samples.pick == samples.key)


def test_versions_pair_unless_their_prompts_differ(command, formats):
    new = formats / "0.4.13-default"
    assert command.json("compare", formats / "0.4.0-default", new)["n"] == 40
    assert command.json("compare", formats / "0.4.13-samples", new)["n"] == 4  # Wrong doc_ids.
    for old in ("0.4.2-default", "0.4.3-default"):  # These two drop a newline.
        assert "! prompts" in command("compare", formats / old, new, status=2).stderr


def test_helm_against_lm_eval_is_a_mismatch(command, formats, public):
    runs = (public / "helm-states/openai_gpt-4o-2024-05-13", formats / "0.4.13-default")
    assert "! variant" in command("compare", *runs, status=2).stderr
    assert command.json("compare", *runs, "--allow-mismatch", "all")["n"] == 40
