import pytest
from made_up_sources import source

from mmlu_post.readers.source import RELATIVE
from mmlu_post.selection.models import focuses_among, model_of, stand_ins_among


def test_runs_that_tell_nothing_of_their_model_are_each_their_own():
    assert model_of(source()) == model_of(source("piqa"))
    assert model_of(source(model_key=None)) != model_of(source(model_key=None))


@pytest.mark.parametrize(
    ("tasks", "one_a_model", "focuses"),
    [
        (["piqa", "mmlu"], False, ["mmlu"]),
        (["piqa"], False, []),
        (["mmlu", "mmlu_pro"], False, ["mmlu"]),
        (["mmlu", "mmlu_generative"], False, ["mmlu", "mmlu_generative"]),
        (["mmlu", "mmlu_generative"], True, ["mmlu"]),
        (["mmlu_pro", "mmlu_generative"], True, []),
        (["mmlu_pro", "piqa"], True, ["mmlu_pro"]),
    ],
)
def test_which_of_a_models_tasks_are_focuses(tasks, one_a_model, focuses):
    sources = [source(task) for task in tasks]
    assert [run.title for run in focuses_among(sources, one_a_model=one_a_model)] == focuses


def test_a_relative_is_the_focus_only_where_nothing_is_known():
    relative, known = source("cmmlu", standing=RELATIVE), source(model="org/b")
    assert focuses_among([source("piqa"), relative], one_a_model=False) == [relative]
    assert focuses_among([relative, known], one_a_model=False) == [known]


def test_the_stand_in_is_the_task_with_most_settings_or_else_the_first_by_name():
    varied = [source("piqa"), source("piqa", shots=5, day=2)]
    repeated = [source("arc"), source("arc", day=2), source("arc", day=3)]
    first = source("boolq", "org/b")
    others = [source("piqa", "org/b"), first, source("arc", "org/b", counts=False)]
    assert stand_ins_among([*repeated, *varied, *others]) == [*varied, first]
