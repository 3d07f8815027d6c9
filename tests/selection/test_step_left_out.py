import pytest
from made_up_sources import messages, place, source

from mmlu_post.selection.filters import Filters
from mmlu_post.selection.left_out import audits_left_out
from mmlu_post.selection.shortlist import shortlist_of


def left_out(*places, **filters):
    return messages(shortlist_of(places, Filters(**filters)).findings)


@pytest.mark.parametrize(
    ("filters", "flag"), [({"texts": ["org/a"]}, "--run"), ({"tasks": ["mmlu,piqa"]}, "--task")]
)
def test_a_place_without_a_column_is_named_with_the_flag_at_fault(filters, flag):
    places = place(source(), source("piqa")), place(source("arc", "org/b"))
    assert left_out(*places, **filters) == [f"Left out runs: no run in it fits {flag}."]


def test_a_place_that_gives_a_companion_is_not_left_out():
    assert left_out(place(source()), place(source("piqa", day=2))) == []


def test_a_focus_that_gave_way_to_a_stand_in_is_named():
    assert left_out(place(source(), source("arc", shots=2, day=2)), texts=["2-shot"]) == [
        "Left out mmlu, and any task of the same call: it does not fit --run."
    ]


def test_unclaimed_tasks_are_named_unless_run_was_given():
    runs = place(source(), source("arc", "org/b"))
    assert left_out(runs) == [
        "Passed over arc of org/b, which go with no MMLU run; --run chooses such a call."
    ]
    assert left_out(runs, texts=["org/a"]) == []


def test_audits_among_the_logs_get_one_note():
    assert audits_left_out([place(source())]) == []
    with_audits = place(source(), holds_audits=True)
    assert len(audits_left_out([with_audits, with_audits])) == 1
