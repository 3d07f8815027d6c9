import pytest
from made_up_sources import columns_of, messages, place, source, sources_of

from mmlu_post.errors import InputError
from mmlu_post.selection.candidates import baseline_in, candidates_in
from mmlu_post.selection.filters import Filters

A, B, C = (source(model=f"org/{name}") for name in "abc")
(BASELINE,) = columns_of(A)


def candidates(*sources, **filters):
    return candidates_in([place(*sources)], BASELINE, Filters(**filters))


def test_a_shared_text_that_does_not_fit_the_baseline_is_for_the_others():
    baseline = baseline_in(place(A), Filters(["org/b"]), text_is_shared=True)
    assert baseline.source is A
    assert "does not fit the baseline" in baseline.chosen.findings[0].message
    with pytest.raises(InputError, match="No run fits"):
        baseline_in(place(A), Filters(["org/b"]), text_is_shared=False)


@pytest.mark.parametrize("texts", [[], ["org/a"]])
def test_a_folder_stands_for_its_runs_less_the_baseline(texts):
    found_anew = source()
    assert sources_of(candidates(found_anew, B, C, texts=texts).columns) == [B, C]


def test_a_baseline_alone_is_its_own_candidate():
    assert candidates(A).columns == [BASELINE]


def test_reruns_that_disagree_are_one_candidate_only_if_they_are_all_there_is():
    old, new = source(model="org/b", score=0.7), source(model="org/b", day=2, score=0.4)
    assert sources_of(candidates(old, new).columns) == [new]
    assert sources_of(candidates(old, new, C).columns) == [new, old, C]


def test_another_variant_is_left_out_only_beside_the_baselines():
    generative = source("mmlu_generative", "org/c")
    assert sources_of(candidates(generative).columns) == [generative]
    shortlist = candidates(B, generative)
    assert sources_of(shortlist.columns) == [B]
    assert messages(shortlist.findings) == [
        "Not compared, being of another task than mmlu: org/c (mmlu_generative)."
    ]


def test_some_candidate_must_have_a_task_of_the_list_that_is_for_them():
    with pytest.raises(InputError, match="No candidate has any of the tasks"):
        candidates(source("arc", "org/b"), tasks=["mmlu", "mmlu,piqa"])
