"""A total exists only where the harness or the catalogue defines one."""

import json
from pathlib import Path

import pytest
from calls import Task, hits, write_call
from logs import codes

from mmlu_post import audit, compare


def parts(family, subjects, wrong=5):
    """Tasks on one data set, of which each gets `wrong` more questions wrong than the last."""
    return [
        Task(f"{family}_{subject}", {"acc": hits(40, range(wrong * place))}, f"org/{family}")
        for place, subject in enumerate(subjects, start=1)
    ]


def with_configs(folder, changes_for):
    (file,) = Path(folder).glob("results_*.json")
    results = json.loads(file.read_text())
    for name, config in results["configs"].items():
        config.update(changes_for(name))
    file.write_text(json.dumps(results))
    return folder


def with_subsets(folder):
    """Each task reads the subset that its name ends in, as those of ETHICS do."""
    return with_configs(folder, lambda name: {"dataset_name": name.rpartition("_")[2]})


def without_metric_list(folder):
    return with_configs(folder, lambda name: {"metric_list": None})


def counted(folder):
    rows = audit(folder, False, task="all").tasks.query("leads and counts")
    return dict(zip(rows.task, rows.value, strict=True))


ETHICS = parts("ethics", ["justice", "virtue"])
APART = {"ethics_justice": 35 / 40, "ethics_virtue": 30 / 40}
GROUP = {"ethics": list(APART)}
SCORED = {"ethics": {"acc,none": 65 / 80}}


@pytest.mark.parametrize("samples", [True, False])
@pytest.mark.parametrize("groups", [{}, GROUP])
def test_like_names_and_a_group_without_a_score_make_no_total(samples, groups):
    run = with_subsets(write_call("run", *ETHICS, samples=samples, groups=groups))
    assert counted(run) == APART
    assert set(audit(run, False, task="ethics").tasks.task) == set(APART)


def test_calls_that_did_a_task_each_make_no_total():
    for number, task in enumerate(ETHICS):
        with_subsets(write_call(f"run/{number}", task))
    assert counted("run") == APART


def test_samples_alone_make_no_total():
    run = write_call("run", *parts("mmlu_quiz", ["english", "french"]))
    next(run.glob("results_*.json")).unlink()
    assert counted(run) == {"mmlu_quiz_english": 35 / 40, "mmlu_quiz_french": 30 / 40}


def test_a_groups_total_takes_in_no_task_that_ran_beside_it():
    tasks = parts("ethics", ["justice", "virtue", "extra"])
    run = write_call("run", *tasks, groups=GROUP, group_scores=SCORED)
    assert counted(run) == {"ethics": 65 / 80, "ethics_extra": 25 / 40}


def test_a_family_of_the_catalogue_is_one_task_with_all_its_subjects():
    run = write_call("run", *parts("hendrycks_math", ["algebra", "num_theory"]))
    assert counted(run) == {"hendrycks_math": 65 / 80}


def test_truthfulqas_two_scores_count_apart_even_where_the_harness_averaged_them():
    tasks = parts("truthfulqa", ["mc1", "mc2"])
    groups = {"truthfulqa": [task.name for task in tasks]}
    run = write_call("run", *tasks, groups=groups, group_scores={"truthfulqa": SCORED["ethics"]})
    assert counted(run) == {"truthfulqa_mc1": 35 / 40, "truthfulqa_mc2": 30 / 40}


def test_bleu_is_not_averaged_over_languages():
    tasks = [
        Task(f"news_{language}", {"bleu": [["a", "b"]] * 9}, "org/news", reported={"bleu": bleu})
        for language, bleu in {"french": (30.0, 1.0), "german": (20.0, 1.0)}.items()
    ]
    assert counted(with_subsets(write_call("run", *tasks))) == {
        "news_french": 30,
        "news_german": 20,
    }


@pytest.mark.parametrize("kept_as", ["stored", "baseline.parquet"])
def test_a_stored_total_is_taken_apart_to_meet_its_tasks(kept_as):
    whole = write_call("old", *ETHICS, groups=GROUP, group_scores=SCORED)
    stored = audit(whole, False)
    stored.save("stored")
    stored.save_baseline("baseline.parquet")
    assert counted(kept_as) == {"ethics": 65 / 80}
    fresh = with_subsets(write_call("new", *parts("ethics", ["justice", "virtue"], 10), model="b"))
    result = compare(kept_as, fresh, False)
    rows = result.tasks
    assert dict(zip(rows.task, rows.difference, strict=True)) == pytest.approx(
        {"ethics_justice": -5 / 40, "ethics_virtue": -10 / 40}
    )
    assert rows.paired.all()
    assert "total_split" in {finding.code for finding in result.findings}


@pytest.mark.parametrize(
    "score",
    [
        [{"id": "0", "prediction_text": "a"}, {"id": "0", "answers": {"text": ["a"]}}],  # squadv2
        ["a reply", ["an answer", "another"]],  # SCROLLS
        [1, 0],  # A key and a pick.
    ],
)
def test_a_task_that_lists_no_metrics_and_adds_up_its_own_f1_has_the_harnesss_score(score):
    run = write_call("run", Task("reading", {"f1": [score] * 9}, reported={"f1": (54.0, "N/A")}))
    result = audit(without_metric_list(run), False)
    assert (result.tasks.value.tolist(), codes(result)) == ([54.0], set())


def test_squads_scores_are_out_of_100_even_below_1():
    task = Task("squadv2", {"f1": [["a", "b"]] * 9}, reported={"f1": (0.8, "N/A")})
    result = audit(without_metric_list(write_call("run", task)), False)
    assert (result.tasks.value.tolist(), result.tasks.unit.tolist()) == ([0.8], ["plain"])
