from made_up_sources import messages, source

from mmlu_post.selection.reruns import disagreement, findings_of_choice, grouped_reruns


def reruns_scoring(*scores, **fields):
    runs = [source(day=day, score=score, **fields) for day, score in enumerate(scores, 1)]
    (reruns,) = grouped_reruns(runs)
    return reruns


def test_the_newest_with_samples_is_preferred():
    old, new, bare = source(), source(day=2), source(day=3, has_samples=False)
    (reruns,) = grouped_reruns([old, bare, new])
    assert reruns.runs == (new, old, bare)
    assert messages(findings_of_choice(reruns)) == [
        "org/a has 3 runs with the same settings. Using the newest that has samples, "
        "2026-01-02T10-00-00; --run TIME chooses another."
    ]


def test_runs_without_a_key_repeat_none():
    groups = grouped_reruns([source(rerun_key=None), source(rerun_key=None)])
    assert [findings_of_choice(reruns) for reruns in groups] == [[], []]


def test_scores_that_differ_a_little_are_given():
    (finding,) = findings_of_choice(reruns_scoring(0.70, 0.71))
    assert "from 70.0% to 71.0%, 1.0 points apart" in finding.message


def test_scores_that_differ_much_void_the_run():
    _, doubt = findings_of_choice(reruns_scoring(0.70, 0.40))
    assert (doubt.code, doubt.voids_score) == ("reruns_disagree", True)


def test_pooled_runs_all_count_and_are_only_warned_of():
    reruns = reruns_scoring(0.70, 0.40, pooled=True)
    newest, oldest = reruns.runs
    assert reruns.pooled_with(newest) == (oldest,)
    assert disagreement(reruns) is None
    (doubt,) = findings_of_choice(reruns)
    assert (doubt.code, doubt.voids_score) == ("reruns_disagree", False)
