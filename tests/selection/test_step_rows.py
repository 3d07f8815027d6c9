from made_up_sources import columns_of, source

from mmlu_post.selection.rows import RowNames


def rows_of(columns):
    rows = RowNames(columns)
    return [rows.of_chosen(column) for column in columns]


def test_focuses_share_a_row_unless_a_list_was_asked_for():
    runs = source(), source("piqa"), source("mmlu_generative", "org/b")
    assert rows_of(columns_of(*runs)) == ["mmlu", "mmlu"]
    assert rows_of(columns_of(*runs, tasks=["all"])) == ["mmlu", "mmlu_generative"]


def test_stand_ins_share_a_row_only_if_each_is_its_models_only_task():
    runs = source("arc"), source("boolq", "org/b")
    assert rows_of(columns_of(*runs)) == ["arc", "arc"]
    assert rows_of(columns_of(*runs, source("piqa"))) == ["arc", "boolq"]


def test_a_task_keeps_its_first_name_in_another_group():
    rows = RowNames(columns_of(source()))
    assert rows.of_companion(source("gsm8k")) == "gsm8k"
    assert rows.of_companion(source("gsm8k", title="math")) == "gsm8k"
    assert rows.of_companion(source("gsm8k", title="math", counts=False)) == "math"
