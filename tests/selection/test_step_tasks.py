import pytest
from made_up_sources import held, place, source

from mmlu_post.errors import InputError
from mmlu_post.readers.source import IN_SUITE
from mmlu_post.selection.tasks import as_logged, asked_list, narrowed, with_list, with_tasks

MMLU = source(tasks=("mmlu_anatomy", "mmlu_virology"))
GENERATIVE = source("mmlu_generative")
EASY, CHALLENGE = (source(task, groups=("ai2_arc",)) for task in ("arc_easy", "arc_challenge"))
PLACES = [place(MMLU, GENERATIVE, EASY, CHALLENGE)]


def test_names_are_respelt_as_the_logs_have_them():
    assert as_logged(PLACES, ["MMLU, ARC_Easy", "Other"]) == ["mmlu, arc_easy", "Other"]


@pytest.mark.parametrize(
    ("tasks", "names"),
    [
        (["all"], ["all"]),
        (["mmlu, arc_easy,"], ["mmlu", "arc_easy"]),
        (["arc_*"], ["arc_*"]),
        (["ai2_arc"], ["ai2_arc"]),
        (["mmlu"], []),
        (["mmlu", "arc_easy"], []),
    ],
)
def test_a_list_a_pattern_or_a_group_asks_for_several_tasks(tasks, names):
    assert asked_list(PLACES, tasks) == names


@pytest.mark.parametrize(
    ("task", "kept"),
    [
        ("mmlu", [MMLU]),
        ("mmlu_virology", [MMLU]),
        ("generative", [GENERATIVE]),
        ("arc", [EASY, CHALLENGE]),
    ],
)
def test_one_task_is_found_by_its_name_a_subject_or_a_word(task, kept):
    assert held(with_tasks(PLACES, [task])) == [kept]


def test_one_task_must_be_in_every_place_and_each_of_several_in_some():
    places = [place(MMLU), place(EASY)]
    assert held(with_tasks(places, ["mmlu", "arc_easy"])) == [[MMLU], [EASY]]
    with pytest.raises(InputError, match=r"has no task 'mmlu'\.\nChoose arc_easy"):
        with_tasks(places, ["mmlu"])


def test_only_a_candidate_may_lack_a_task_of_a_list():
    assert held(with_list(PLACES, ["ai2_arc", "piqa"], may_lack=True)) == [[EASY, CHALLENGE]]
    with pytest.raises(InputError, match="no task 'piqa'"):
        with_list(PLACES, ["ai2_arc", "piqa"], may_lack=False)


@pytest.mark.parametrize(("name", "counts"), [("xnli_de", [True]), ("all", [True, False])])
def test_a_part_of_a_group_counts_if_it_is_asked_for_by_itself(name, counts):
    part = source("xnli_de", counts=False, standing=IN_SUITE)
    (kept,) = with_list([place(source("xnli"), part)], [name], may_lack=False)
    assert [run.counts for run in kept.sources] == counts


def test_a_list_narrows_a_run_unless_it_names_the_whole():
    assert narrowed(MMLU, ["mmlu_v*", "piqa"]) == ("mmlu_virology",)
    assert narrowed(MMLU, ["mmlu_v*", "mmlu"]) == ()
