"""One odd call or bad file blocks no ranking, and no model leaves one in silence."""

import shutil
from pathlib import Path

import logs
import pytest
from calls import Task, hits, mmlu, write_call

from mmlu_post import InputError, audit, rank

LATER = "2026-12-01T10-00-00.1"
ABC = ["org/a", "org/b", "org/c"]


def sums(n_wrong, name="gsm8k"):
    return Task(name, {"exact_match": hits(30, range(n_wrong))})


def three_models(*kinds):
    for number, name in enumerate("abc", 1):
        tasks = [
            mmlu(40, range(number)) if kind == "mmlu" else sums(number, kind) for kind in kinds
        ]
        write_call(f"runs/{name}", *tasks, model=f"org/{name}")


def ranked(places="runs", **options):
    result = rank(places, False, **options)
    return list(result.ranks["name"]), " ".join(finding.message for finding in result.findings)


@pytest.mark.parametrize("kinds", [["gsm8k"], ["gsm8k", "asdiv"]])
@pytest.mark.parametrize("owner", ["a", "c", "0", "z"])
def test_a_stray_mmlu_call_blocks_no_ranking(command, kinds, owner):
    three_models(*kinds)
    write_call(f"runs/{owner}", mmlu(40), model=f"org/{owner}", stamp=LATER)
    names, said = ranked()
    assert names == ABC
    assert (f"Left out mmlu of org/{owner}" in said) == (owner in "0z")
    command("rank", "runs", "--no-labels")


def test_a_trial_in_another_setting_gives_way_unless_mismatches_are_allowed():
    three_models("mmlu")
    write_call("runs/b", mmlu(40)._replace(shots=5), model="org/b", stamp=LATER)
    names, said = ranked()
    assert names == ABC
    assert f"Left out mmlu of org/b ({LATER})" in said
    assert len(ranked(allow_mismatch=["all"])[0]) == 4


@pytest.mark.parametrize("kind", ["mmlu", "gsm8k"])
@pytest.mark.parametrize("damaged", [logs.results_file, logs.samples_file])
@pytest.mark.parametrize("places", ["runs", ["runs/a", "runs/b", "runs/c"]])
def test_a_bad_file_costs_only_its_model(tmp_path, kind, damaged, places):
    three_models(kind)
    file = damaged(Path("runs/a"))
    file.write_bytes(file.read_bytes()[:-40])
    names, said = ranked([tmp_path / place for place in places] if len(places) == 3 else places)
    assert names == ABC[1:]
    assert file.name in said
    assert str(tmp_path) not in said
    with pytest.raises(InputError, match=file.name):
        rank(["runs/a", "runs/b"], False)


def test_a_candidate_that_cannot_be_read_leaves_the_gate_undecided(command):
    three_models("mmlu")
    logs.samples_file(Path("runs/c")).write_text("{")
    arguments = ("compare", "runs/a", "runs", "--no-labels", "--max-drop", 30)
    assert "Gate undecided" in command(*arguments, status=1).said
    command(*arguments, "--ignore", "files_unreadable")


def test_a_model_without_the_task_that_was_asked_for_is_named():
    three_models("gsm8k")
    write_call("runs/d", sums(1, "asdiv"), model="org/d")
    assert "Left out org/d, for having nothing that fits --task" in ranked(task="gsm8k")[1]


def test_a_backup_counts_once():
    three_models("gsm8k", "asdiv")
    logs.edit_results(Path("runs/a"), lambda results: results.update(date=1.7e9))
    shutil.copytree("runs/a", "runs/a/backup")
    shutil.copytree("runs/b", "runs/spare")
    assert ranked()[0] == ABC
    assert "duplicate_runs" in logs.codes(audit("runs/a", False), "note")
    samples = logs.samples_file(Path("runs/a/backup"))
    samples.write_text(samples.read_text().replace("It is 7", "It is 8"))
    with pytest.raises(InputError, match="holds 2 runs"):
        audit("runs/a", False)
