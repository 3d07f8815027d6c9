"""What was chosen or left out is in the result, and nothing that matters goes unseen."""

import json
import shutil
from pathlib import Path

import logs
import pytest
from calls import Task, hits, write_call
from logs import codes, write_run

from mmlu_post import InputError, audit, compare, load_run, rank

DOCS = logs.questions(400)
QUIZ = Task("quiz", {"acc": hits(40, [3])}, dataset="quiz")


def said(result, code):
    return " ".join(finding.message for finding in result.findings if finding.code == code)


def test_a_rerun_that_was_chosen_is_in_the_files_of_a_quiet_audit(command):
    write_run("run", stamp="2026-01-01T10-00-00.1")
    write_run("run", stamp="2026-01-02T10-00-00.1")
    assert not command("audit", "run", "--no-labels", "-q", "-o", "out").output
    for name in ("summary.json", "report.md", "report.html"):
        assert "Using the newest, 2026-01-02T10-00-00.1" in Path("out", name).read_text()


def test_what_a_ranking_leaves_out():
    for name in "abc":
        write_run(f"runs/{name}", answers=logs.picks(DOCS[:40], range(ord(name) % 9)), model=name)
    logs.samples_file(Path("runs/c")).unlink()
    Path("runs/old.zip").write_bytes(b"PK")
    result = rank("runs", False)
    assert "Left out c, for having no samples" in said(result, "runs_left_out")
    assert "Did not open old.zip" in said(result, "files_left_out")


def test_a_file_that_cannot_be_read_fails_strict_and_gives_no_path_away(command):
    write_run("runs/good", DOCS, logs.spread(DOCS))
    Path("runs/__home__alice__net").mkdir()
    Path("runs/__home__alice__net/results_2026-01-01T10-00-00.1.json").write_text('{"results": {')
    summary = command.json("audit", "runs", "--no-labels", "--strict", status=1)
    assert "files_unreadable" in codes(summary)
    assert "alice" not in json.dumps(summary)


@pytest.mark.parametrize("folder", [".__model", "..__model", ".cache__model"])
@pytest.mark.parametrize("packed", [False, True])
def test_the_folder_of_a_relative_model_path_is_not_hidden(command, folder, packed):
    write_run("base", DOCS, logs.spread(DOCS), model="org/base")
    write_run("copies/org__good", DOCS, logs.spread(DOCS), model="org/base", args={"dtype": "half"})
    write_run(f"copies/{folder}", DOCS, logs.picks(DOCS, range(200)), model="./model")
    copies = shutil.make_archive("copies", "tar", "copies") if packed else "copies"
    result = command("compare", "base", copies, "--no-labels", "--max-drop", "2", status=1)
    assert "Gate failed for model (1 of 2)" in result.said


def test_results_in_a_hidden_folder_are_named():
    write_run("runs/open")
    write_run("runs/.old")
    assert "Did not look into .old" in said(audit("runs", False), "files_left_out")
    assert load_run("runs/.old").name == "org/model"


@pytest.mark.parametrize("kept", [0, 30])
def test_samples_that_are_cut_in_their_first_line_stop_their_task(kept):
    write_call("a", QUIZ, model="a")
    samples = logs.samples_file(write_call("b", QUIZ, model="b"))
    samples.write_bytes(samples.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short" if kept else "is empty"):
        compare("a", "b", False, task="quiz", max_drop=0.03)


def test_how_labels_were_read_is_a_finding():
    rows = logs.label_rows(DOCS[:40], {0: ("", "")})
    labels = logs.write_labels("a.csv", [row | {"source": "é"} for row in rows], "cp1252")
    result = audit(write_run("run"), labels)
    assert "a.csv is not UTF-8" in said(result, "not_utf8")
    assert "1 row without an error_type" in said(result, "skipped_entries")


def test_a_repeated_option_is_a_finding(command):
    summary = command.json("audit", write_run("run"), "--no-labels", *["--metric", "acc"] * 2)
    assert "option_repeated" in codes(summary, "note")
