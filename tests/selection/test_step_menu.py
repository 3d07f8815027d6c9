from made_up_sources import ROOT, source, subject

from mmlu_post.selection.menu import menu


def lines(*calls, by_task=True):
    return [" ".join(line.split()) for line in menu(calls, ROOT, by_task=by_task).splitlines()]


def test_each_line_has_the_most_telling_text_that_fits_only_its_run():
    calls = source(), source(shots=5, day=2), source(model="org/b", day=3, has_samples=False)
    assert lines(*calls) == [
        "--run 'org/a 0-shot' (org/a, 0-shot, 2026-01-01T10-00-00)",
        "--run 5-shot (org/a, 5-shot, 2026-01-02T10-00-00)",
        "--run org/b (org/b, 0-shot, 2026-01-03T10-00-00, no samples)",
    ]


def test_a_folder_goes_before_a_time():
    calls = source(folder="plain"), source(folder="half", dtype="float16", day=2)
    assert lines(*calls)[0] == "--run plain/ (org/a, 2026-01-01T10-00-00)"


def test_variants_are_chosen_by_task_and_only_then_by_text():
    calls = source(), source("mmlu_generative"), source(model="org/b")
    assert [line.partition(" (")[0] for line in lines(*calls)] == [
        "--task mmlu --run org/a",
        "--task mmlu_generative",
        "--task mmlu --run org/b",
    ]
    assert not any("--task" in line for line in lines(*calls, by_task=False))


def test_calls_of_one_run_share_a_line():
    assert lines(subject("anatomy"), subject("virology", day=2)) == [
        "--run org/a (org/a, 2026-01-02T10-00-00, 2 calls)"
    ]


def test_a_long_menu_is_cut():
    shown = lines(*(source(model=f"org/m{number}") for number in range(23)))
    assert shown[20:] == ["... and 3 more"]
