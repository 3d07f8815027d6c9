import pytest
from made_up_sources import place, source

from mmlu_post.core.steps import Stage
from mmlu_post.errors import InputError
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.series import series_in


def at(step, model="org/a", **fields):
    return source(model=model, revision=f"step{step}", day=step // 100, **fields)


def series_of(*sources, steps=()):
    return series_in([place(*sources)], Filters(), steps)


def one_by_one(*sources, steps=()):
    return series_in([place(run) for run in sources], Filters(), steps)


def test_checkpoints_come_in_the_order_of_their_steps():
    series = series_of(at(1000), at(200), at(300))
    assert series.stages == [Stage(200), Stage(300), Stage(1000)]
    assert [column.source.settings.revision for column in series.columns] == [
        "step200",
        "step300",
        "step1000",
    ]
    assert series.findings == []


def test_a_served_model_is_told_apart_by_its_folders():
    runs = [source(folder=f"step{step}", rerun_key="same") for step in (200, 100)]
    assert series_of(*runs).stages == [Stage(100), Stage(200)]


def test_seeds_tell_runs_at_one_step_apart():
    runs = [at(100, seeds={"numpy": seed}) for seed in (2, 1)]
    assert series_of(*runs).stages == [Stage(100, "1"), Stage(100, "2")]


def test_given_steps_are_for_the_runs_without_one_or_for_all():
    runs = at(100), source(revision="final"), at(200)
    with pytest.raises(InputError, match="No step was found"):
        one_by_one(*runs)
    assert one_by_one(*runs, steps=[900]).stages == [Stage(100), Stage(200), Stage(900)]
    assert one_by_one(*runs, steps=[1, 3, 2]).stages == [Stage(1), Stage(2), Stage(3)]


def test_two_runs_at_one_stage_are_refused():
    with pytest.raises(InputError, match="Several runs are at step 5,"):
        one_by_one(at(100), at(200), steps=[5, 5])


def test_two_trainings_in_a_folder_get_a_menu():
    with pytest.raises(InputError) as refusal:
        series_of(at(100), at(200), at(300, "org/b"), at(400, "org/b"))
    assert str(refusal.value).splitlines()[1:] == [
        "  --run org/a  (org/a, mmlu, 0-shot: 2 runs)",
        "  --run org/b  (org/b, mmlu, 0-shot: 2 runs)",
    ]


def test_runs_named_one_by_one_are_joined_with_a_warning_unless_all_steps_are_given():
    runs = at(100), at(200), at(300, "org/b")
    (doubt,) = one_by_one(*runs).findings
    assert "may be several: org/a and org/b." in doubt.message
    assert one_by_one(*runs, steps=[1, 2, 3]).findings == []


@pytest.mark.parametrize(("folders", "is_doubted"), [("abab", True), ("aabb", False)])
def test_folders_whose_steps_alternate_are_doubted(folders, is_doubted):
    runs = [source(folder=f"{folder}/step{step}") for step, folder in enumerate(folders, 1)]
    assert bool(series_of(*runs).findings) == is_doubted
