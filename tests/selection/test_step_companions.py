import pytest
from made_up_sources import source

from mmlu_post.selection.companions import companions_of


def test_only_the_titled_tasks_of_the_same_model_go_with_a_run():
    mmlu, same_call, later = source(), source("piqa"), source("arc", day=2)
    strangers = [source("piqa", "org/b"), source("boolq", title="")]
    sources = [mmlu, same_call, later, *strangers]
    assert companions_of([mmlu], sources) == {mmlu: [same_call, later]}


@pytest.mark.parametrize(
    "trait",
    [
        {"folder": "tuned"},
        {"server": "b"},
        {"backend": "vllm"},
        {"model_args": {"n": "1"}},
        {"chat_template": True},
    ],
)
def test_a_call_goes_with_the_nearest_run(trait):
    far, near, piqa = source(), source(day=2, **trait), source("piqa", day=3, **trait)
    assert companions_of([far, near], [far, near, piqa]) == {far: [], near: [piqa]}


def test_a_call_goes_with_all_that_are_as_near():
    first, second, piqa = source(), source(shots=5, day=2), source("piqa", day=3)
    assert companions_of([first, second], [first, second, piqa]) == {first: [piqa], second: [piqa]}


def test_reruns_share_one_list_of_companions():
    first, second, piqa = source(), source(day=2), source("piqa", day=3)
    companions = companions_of([first, second], [first, second, piqa])
    assert companions[first] is companions[second]
