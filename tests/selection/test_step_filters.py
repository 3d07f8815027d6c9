from mmlu_post.readers.source import Wanted
from mmlu_post.selection.filters import Filters


def test_empty_texts_ask_for_nothing():
    filters = Filters.of(
        texts=[""], tasks=["", "piqa"], names=[], filter="", metric="acc", pool=True
    )
    assert filters == Filters((), ["piqa"], [], Wanted(metric="acc"), pool=True)


def test_two_sides_share_a_single_text_or_task_but_no_name():
    filters = Filters(texts=["a"], tasks=["piqa"], names=["base"])
    assert filters.for_first() == filters
    assert filters.for_others() == Filters(["a"], ["piqa"], [], may_lack=True)


def test_of_several_values_the_first_is_for_the_first_side():
    filters = Filters(["a", "b", "c"], ["x", "y"], ["m", "n"], every_model=True)
    assert filters.for_first() == Filters(["a"], ["x"], ["m"])
    assert filters.for_others() == Filters(
        ["b", "c"], ["y"], ["n"], may_lack=True, every_model=True
    )
