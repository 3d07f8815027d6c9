from made_up_sources import source, subject

from mmlu_post.selection.parts import joined


def test_calls_on_different_subjects_join_oldest_first_where_the_first_stood():
    late, early, piqa = subject("virology", day=2), subject("anatomy"), source("piqa")
    whole, other = joined([late, piqa, early])
    assert whole.tasks == ("mmlu_anatomy", "mmlu_virology")
    assert whole.calls == (late, early)
    assert whole.rerun_key is None
    assert other is piqa


def test_reruns_and_other_models_stay_apart_in_their_order():
    calls = [subject("anatomy"), subject("virology", model="org/b"), subject("anatomy", day=2)]
    assert joined(calls) == calls
