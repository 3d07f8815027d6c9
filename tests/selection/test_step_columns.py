import pytest
from made_up_sources import columns_of, place, source, sources_of

from mmlu_post.selection.columns import columns_in, unused_texts, with_disagreeing_apart
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.offer import offer_of


def test_each_setting_gets_a_column_with_the_companions_of_all_its_reruns():
    old, new, five = source(), source(day=2), source(shots=5, day=3, folder="five")
    piqa = source("piqa")
    offer = offer_of([place(old, piqa, new, five)], Filters())
    columns = columns_in(offer, Filters())
    assert sources_of(columns) == [new, five]
    assert [column.companions for column in columns] == [[piqa], []]


def test_a_column_knows_its_place_and_its_texts():
    a, b, c = (source(model=f"org/{name}") for name in "abc")
    filters = Filters(texts=["org/c", "org/a", "org/z"])
    offer = offer_of([place(a, b), place(c)], filters)
    columns = columns_in(offer, filters)
    assert [(column.source, column.place_index, column.text_indexes) for column in columns] == [
        (a, 0, (1,)),
        (c, 1, (0,)),
    ]
    assert unused_texts(offer, filters.texts) == ["org/z"]


def test_of_two_subjects_the_last_narrows_the_run():
    subjects = ("mmlu_anatomy", "mmlu_virology")
    (column,) = columns_of(source(tasks=subjects), tasks=subjects)
    assert column.chosen.wanted.tasks == ("mmlu_virology",)
    assert [finding.code for finding in column.chosen.findings] == ["option_repeated"]


@pytest.mark.parametrize(("later_score", "n_columns"), [(0.71, 1), (0.40, 2)])
def test_reruns_that_disagree_can_be_set_apart(later_score, n_columns):
    old, new = source(score=0.70), source(day=2, score=later_score)
    assert sources_of(with_disagreeing_apart(columns_of(old, new))) == [new, old][:n_columns]
