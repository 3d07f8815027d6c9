import pytest
from made_up_sources import columns_of, messages, source

from mmlu_post.core.grid import Grid, Model
from mmlu_post.errors import InputError
from mmlu_post.readers.source import Wanted
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.trimming import counted_only, with_one_task, within_baseline


def model(name, *tasks, aside=()):
    return Model({task: Chosen(source(task, name), Wanted()) for task in tasks}, frozenset(aside))


def test_one_task_is_the_focus_and_the_others_are_named():
    (column,) = columns_of(source(), source("piqa"))
    trimmed = with_one_task(column)
    assert not trimmed.companions
    assert messages(trimmed.chosen.findings) == ["Passed over piqa; --task reads such a task."]


def test_without_a_focus_the_user_chooses_the_task():
    (column,) = columns_of(*(source(f"task_{number:02}") for number in range(22)))
    with pytest.raises(InputError, match="one of its 22 tasks:\n  --task task_00\n") as refusal:
        with_one_task(column)
    assert str(refusal.value).endswith("task_19\n  ... and 2 more; mmlu-post runs lists them")


def test_what_does_not_count_can_be_dropped():
    grid = counted_only(Grid([model("org/a", "arc", "group", aside=["group"])]))
    assert list(grid.models[0].runs) == ["arc"]


def test_a_candidate_keeps_the_baselines_tasks_in_their_order():
    grid = Grid([model("org/a", "arc", "piqa", "boolq"), model("org/b", "gsm8k", "piqa", "arc")])
    _, candidate = within_baseline(grid).models
    assert list(candidate.runs) == ["arc", "piqa"]
    assert messages(candidate.findings) == ["Only org/b has gsm8k, not the baseline."]


def test_a_candidate_must_share_a_task():
    with pytest.raises(
        InputError, match=r"org/b has none of the baseline's tasks \(arc\), but piqa"
    ):
        within_baseline(Grid([model("org/a", "arc"), model("org/b", "piqa")]))
