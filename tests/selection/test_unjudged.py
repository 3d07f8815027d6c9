"""What a gate did not see cannot pass, and an ordinary folder can."""

import shutil
from pathlib import Path

import pytest
from calls import Task, hits, mmlu, write_call

OLD, THEN, NEW = (f"2026-01-0{day}T10-00-00.1" for day in (1, 2, 3))
SMALL = mmlu(60, range(0, 60, 5))
SUMS = Task("gsm8k", {"exact_match": hits(60, range(12))})
QUIZ = Task("quiz", {"acc": hits(20, [1])})
GATE = ("--no-labels", "--max-drop", 10)


@pytest.fixture(autouse=True)
def two_models(in_scratch_folder):
    write_call("runs/base", SMALL, SUMS, model="org/base", stamp=THEN)
    write_call("runs/good", SMALL, SUMS, model="org/good", stamp=THEN)


def call(side, *tasks, stamp=NEW, **options):
    return write_call(f"runs/{side}", *tasks, model=f"org/{side}", stamp=stamp, **options)


def write(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def without_results(side, *tasks, stamp=NEW):
    (call(side, *tasks, stamp=stamp) / f"results_{stamp}.json").unlink()


def cut_off(side, *tasks, stamp=NEW):
    results = call(side, *tasks, stamp=stamp) / f"results_{stamp}.json"
    results.write_text(results.read_text()[:200])


def packed():
    shutil.make_archive("runs/late", "zip", write_call("late", SMALL, model="org/late"))


def a_worse_namesake():
    worse = SUMS._replace(scores={"exact_match": hits(60, range(50))})
    write_call("runs/late", worse, model="org/good", stamp=OLD)


def only_its_focus_is_the_baselines():
    write_call("runs/other", SMALL, model="org/base", stamp=THEN)
    write_call(
        "runs/other",
        SUMS._replace(scores={"exact_match": hits(60, range(11))}),
        model="org/base",
        stamp=NEW,
    )


NEWER, UNREADABLE, LEFT_OUT = "newer_call_unjudged", "files_unreadable", "candidates_left_out"
UNSEEN = {
    "no samples": (lambda: call("good", SMALL, SUMS, samples=False), NEWER, "has no samples"),
    "none of a task": (lambda: call("good", SUMS, samples=False), NEWER, "gsm8k of org/good"),
    "none of the baseline": (lambda: call("base", SUMS, samples=False), NEWER, "of org/base"),
    "a task run again": (lambda: call("good", SUMS), NEWER, "was passed over"),
    "no results": (lambda: without_results("good", SMALL, SUMS), NEWER, "no results file"),
    "cut off": (lambda: cut_off("good", SMALL, SUMS), UNREADABLE, f"good/results_{NEW}"),
    "the baseline cut off": (lambda: cut_off("base", SMALL), UNREADABLE, f"results_{NEW}"),
    "another cut off": (lambda: cut_off("late", SMALL, stamp=OLD), UNREADABLE, "late/results"),
    "empty": (lambda: write(f"runs/late/results_{OLD}.json"), UNREADABLE, "late/results"),
    "empty, untimed": (lambda: write("runs/late/results.json"), UNREADABLE, "late/results.json"),
    "empty, renamed": (lambda: write(f"runs/late_{NEW}.json"), UNREADABLE, "late_2026"),
    "braces": (lambda: write(f"runs/good/results_{NEW}.json", "{}"), UNREADABLE, "no results"),
    "braces, untimed": (lambda: write("runs/late/results.json", "{}"), UNREADABLE, "no results"),
    "a namesake": (a_worse_namesake, LEFT_OUT, "Not compared: gsm8k of"),
    "no shared task": (lambda: call("late", QUIZ), LEFT_OUT, "org/late (quiz)"),
    "archive": (packed, LEFT_OUT, "late.zip"),
    "hidden": (lambda: write_call("runs/.late", SMALL), LEFT_OUT, ".late"),
    "as the baseline's": (
        lambda: write_call("runs/late", SUMS, model="org/base", stamp=OLD),
        LEFT_OUT,
        "Not compared: gsm8k of",
    ),
    "the same focus": (only_its_focus_is_the_baselines, "same_call", "One call of mmlu"),
}


@pytest.mark.parametrize("layout", UNSEEN)
def test_what_was_not_judged_is_named_and_can_be_set_aside(command, layout):
    make, code, named = UNSEEN[layout]
    make()
    said = command("compare", "runs/base", "runs", *GATE, status=1).said
    assert named in said[said.index("Gate undecided") :]
    command("compare", "runs/base", "runs", *GATE, "--ignore", code)


@pytest.mark.parametrize("layout", ["none of a task", "none of the baseline"])
def test_a_pool_does_not_hide_a_newer_call(command, layout):
    UNSEEN[layout][0]()
    assert NEWER in command("compare", "runs/base", "runs/good", *GATE, "--pool", status=1).said


def test_a_pool_does_not_take_in_the_baseline(command):
    call("base", mmlu(60, range(1, 60, 5)), SUMS)
    arguments = (f"runs/base/results_{THEN}.json", "runs/base", "--pool", "--fail-if-worse")
    assert "shares a call" in command("compare", *arguments, "--no-labels", status=1).said


def test_an_earlier_call_is_no_mere_rerun_of_a_baseline_that_was_singled_out(command):
    call("base", SMALL, SUMS, stamp=OLD)
    said = command("compare", f"runs/base/results_{THEN}.json", "runs", *GATE, status=1).said
    assert f"Not compared: mmlu of base ({OLD})" in said


def test_one_call_cannot_stand_for_both_sides(command):
    for side, stamp in (("a", OLD), ("b", NEW)):
        write_call(side, SMALL, stamp=stamp)
        write_call(side, SUMS, stamp=THEN)
    results = Path(f"b/results_{NEW}.json")
    results.write_text(results.read_text().replace('"limit": null', '"batch_size": 8'))
    assert "One call of gsm8k" in command("compare", "a", "b", *GATE, status=1).said
    command("compare", "a", "b", "--no-labels", "--max-drop", "mmlu=10")


def test_a_model_of_which_only_an_audit_is_left_is_a_candidate(command):
    command("audit", write_call("late", SMALL, model="org/late"), "--no-labels", "-o", "runs/late")
    assert "mmlu of org/late" in command("compare", "runs/base", "runs", *GATE, status=1).said


def test_the_users_own_choice_is_no_gap(command):
    call("good", SUMS, samples=False)
    call("late", QUIZ)
    command("compare", "runs/base", "runs", *GATE, "--task", "mmlu")
    command("compare", "runs/base", "runs", *GATE, "--run", THEN)


@pytest.mark.parametrize("side", ["base", "good"])
@pytest.mark.parametrize(
    "attempt",
    [
        lambda side: call(side, SMALL, SUMS, stamp=OLD),
        lambda side: call(side, SMALL, SUMS, stamp=OLD, samples=False),
        lambda side: cut_off(side, SMALL, SUMS, stamp=OLD),
        lambda side: without_results(side, SMALL, SUMS, stamp=OLD),
        lambda side: write(f"runs/{side}/results_{OLD}.json"),
        lambda side: call(side, SUMS._replace(shots=3)),
    ],
)
def test_an_ordinary_folder_passes(command, side, attempt):
    attempt(side)
    write("runs/README.md", "Our runs.")
    write("runs/results_summary.json", '{"best": "org/good"}')
    command("compare", "runs/base", "runs", *GATE)


def test_earlier_reports_are_no_candidates(command):
    command("audit", "runs/good", "--no-labels", "-o", "runs/audit")
    for _ in range(2):
        command("compare", "runs/base", "runs", *GATE, "-o", "runs/report")
