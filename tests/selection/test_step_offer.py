import pytest
from made_up_sources import held, place, source

from mmlu_post.selection.filters import Filters
from mmlu_post.selection.offer import offer_of

MMLU, PIQA = source(), source("piqa")
ARC_OF_B, PIQA_OF_B = source("arc", "org/b"), source("piqa", "org/b")
PLACES = [place(MMLU, PIQA, ARC_OF_B, PIQA_OF_B)]


def test_beside_a_focus_a_model_without_one_is_unclaimed():
    offer = offer_of(PLACES, Filters())
    assert held(offer.places) == [[MMLU]]
    assert offer.companions == {MMLU: [PIQA]}
    assert offer.unclaimed == [ARC_OF_B, PIQA_OF_B]


@pytest.mark.parametrize(
    "filters", [{"every_model": True}, {"tasks": ["all"]}, {"texts": ["org/b"]}]
)
def test_it_gets_a_stand_in_if_it_is_asked_for(filters):
    offer = offer_of(PLACES, Filters(**filters))
    assert held(offer.places) == [[MMLU, ARC_OF_B]]
    assert offer.focuses == {MMLU}
    assert offer.companions[ARC_OF_B] == [PIQA_OF_B]


def test_it_gets_a_stand_in_if_it_has_a_place_to_itself():
    offer = offer_of([place(MMLU), place(ARC_OF_B, PIQA_OF_B)], Filters())
    assert held(offer.places) == [[MMLU], [ARC_OF_B]]


def test_a_single_task_is_the_focus_and_has_no_companions():
    offer = offer_of(PLACES, Filters(tasks=["piqa"]))
    assert offer.focuses == {PIQA, PIQA_OF_B}
    assert not any(offer.companions.values())


def test_a_stand_in_takes_no_task_from_the_call_of_a_focus():
    arc, boolq = source("arc", shots=2, day=2), source("boolq", day=3)
    offer = offer_of([place(MMLU, PIQA, arc, boolq)], Filters(texts=["2-shot"]))
    assert offer.companions[arc] == [boolq]
