"""Tasks in groups, and results files with very many of them."""

import time

import pytest
from calls import Task, hits, write_call

from mmlu_post import audit, compare, load_run

IFEVAL = Task("board_ifeval", {"prompt_acc": hits(30, range(10))})
PUZZLES = [
    Task(f"board_puzzles_{name}", {"acc": hits(20)}, "org/puzzles") for name in ("one", "two")
]
GROUPS = {"board": ["board_puzzles", IFEVAL.name], "board_puzzles": [t.name for t in PUZZLES]}


@pytest.mark.parametrize("task", [IFEVAL, PUZZLES[0]])
@pytest.mark.parametrize("stored", [False, True])
def test_a_task_pairs_with_itself_whether_or_not_it_ran_in_its_group(task, stored):
    grouped = write_call("grouped", IFEVAL, *PUZZLES, model="a", groups=GROUPS)
    if stored:
        grouped = audit(grouped, False, task=task.name).save("stored")
    alone = write_call("alone", task, model="b")
    for pair in ((grouped, alone), (alone, grouped)):
        summary = compare(*pair, False, task=task.name).summary
        assert (summary["n"], summary["paired"]) == (len(*task.scores.values()), True)


def test_an_audit_that_an_earlier_release_made_in_the_group_still_pairs(root):
    stored = root / "tests/stored/0.2.0-grouped"
    logged = write_call("new", IFEVAL, *PUZZLES, model="b", groups=GROUPS)
    assert compare(stored, logged, False, task=IFEVAL.name).summary["n"] == 30


def test_a_group_of_several_benchmarks_is_not_one_itself():
    scores = {"board_puzzles": {"acc,none": 1.0}}
    run = write_call("run", IFEVAL, *PUZZLES, groups=GROUPS, group_scores=scores)
    assert audit(run, False, task="board_puzzles").margins.n.tolist() == [20, 20]
    assert audit(run, False, task=IFEVAL.name).summary["scope"] == IFEVAL.name


def test_a_benchmark_stays_whole_with_one_subject_from_a_local_copy():
    tasks = [Task(f"exam_s{n}", {"acc": hits(5)}, "org/exam" if n else "csv") for n in range(12)]
    names = [task.name for task in tasks]
    groups = {"exam": ["exam_easy", "exam_hard"], "exam_easy": names[:6], "exam_hard": names[6:]}
    run = write_call("run", *tasks, groups=groups, group_scores={"exam": {"acc,none": 1.0}})
    assert audit(run, False, task="exam").scores["all"].n == 60


def test_the_time_grows_with_the_tasks_and_no_faster():
    def seconds(count):
        tasks = [Task(f"quiz{n}_part", {"acc": hits(4, [0])}) for n in range(count)]
        groups = {f"quiz{n}": [tasks[n].name] for n in range(0, count, 3)}
        folder = write_call(f"run{count}", *tasks, samples=False, groups=groups)
        start = time.process_time()
        load_run(folder, task="quiz7_part")
        return time.process_time() - start

    seconds(10)
    assert seconds(3000) < 20 * seconds(300)  # It would be 100 if it were quadratic.
