import pytest
from made_up_sources import cells, columns_of, messages, source

from mmlu_post.readers.source import IN_SUITE
from mmlu_post.selection.filling import grid_of


def test_the_focus_comes_first_and_what_does_not_count_last():
    group = source("ai2_arc", counts=False, standing=IN_SUITE)
    grid = grid_of(columns_of(source("piqa"), group, source(), source("boolq")))
    (model,) = grid.models
    assert (grid.focus, model.aside) == ("mmlu", {"ai2_arc"})
    assert [(task, run.wanted.scores_only) for task, run in model.runs.items()] == [
        ("mmlu", False),
        ("boolq", False),
        ("piqa", False),
        ("ai2_arc", True),
    ]


def test_without_mmlu_only_a_single_task_is_a_focus():
    assert grid_of(columns_of(source("piqa"))).focus == "piqa"
    assert grid_of(columns_of(source("piqa"), source("arc"))).focus is None


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"day": 1, "limit": 10}, {"day": 2}),
        ({"day": 2, "has_samples": False}, {"day": 3, "limit": 10}),
        ({"day": 2}, {"day": 3, "has_samples": False}),
        ({"day": 3}, {"day": 2}),
    ],
    ids=["same call", "whole", "with samples", "newest"],
)
def test_which_of_two_runs_fills_a_cell(better, worse):
    expected = source("piqa", **better)
    grid = grid_of(columns_of(source(), source("piqa", **worse), expected))
    assert cells(grid)[0]["piqa"] is expected


def test_a_later_model_follows_the_first_ones_setting_and_says_so():
    alike = source("piqa", "org/b", shots=5, day=2)
    second = source(model="org/b"), source("piqa", "org/b"), alike
    _, model = grid_of(columns_of(source(), source("piqa", shots=5), *second)).models
    assert model.runs["piqa"].source is alike
    assert messages([*model.runs["piqa"].findings, *model.findings]) == [
        "org/b has piqa in 2 settings. Using the 5-shot one of 2026-01-02T10-00-00; "
        "--task piqa with --run chooses another.",
        "The tasks come from 2 calls of lm_eval.",
    ]


def test_the_call_of_one_column_is_no_part_of_another():
    first, piqa, second = source(), source("piqa"), source(shots=5, day=2)
    grid = grid_of(columns_of(first, piqa, second))
    assert cells(grid) == [{"mmlu": first, "piqa": piqa}, {"mmlu": second}]
