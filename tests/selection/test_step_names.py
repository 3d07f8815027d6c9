import pytest
from made_up_sources import place, source

from mmlu_post.errors import InputError
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.names import named
from mmlu_post.selection.shortlist import shortlist_of

A, B = source(), source(model="org/b")


def names_given(places, texts=(), names=("first", "second")):
    columns = shortlist_of(places, Filters(texts)).columns
    return [(column.chosen.name, column.source) for column in named(columns, names)]


def test_names_follow_the_places_or_the_texts():
    assert names_given([place(B), place(A)]) == [("first", B), ("second", A)]
    assert names_given([place(A, B)], ["org/b", "org/a"]) == [("first", B), ("second", A)]


@pytest.mark.parametrize(
    ("places", "texts"),
    [
        ([place(A, B)], []),
        ([place(A), place(B)], ["org/b", "org/a"]),
        ([place(A, B)], ["org", "org/b"]),
    ],
)
def test_an_order_that_is_in_doubt_is_refused(places, texts):
    with pytest.raises(InputError, match="not clear which --name"):
        names_given(places, texts)


def test_every_run_needs_a_name_if_any_has():
    with pytest.raises(InputError, match="2 runs take a --name"):
        names_given([place(A), place(B)], names=["only"])
