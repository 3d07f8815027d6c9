import pytest
from made_up_sources import place, source

from mmlu_post.core.findings import note
from mmlu_post.selection.pooling import pooled_places


def test_reruns_with_other_seeds_move_to_the_first_place_with_the_findings():
    first, other = source(folder="one", seeds={"numpy": 1}), source(model="org/b")
    second = source(folder="two", seeds={"numpy": 2}, batch_size="8")
    skipped = note("files_left_out", "Skipped a file.")
    home, rest = pooled_places([place(first), place(second, findings=[skipped]), place(other)])
    assert [run.path for run in home.sources] == [first.path, second.path]
    assert len({run.rerun_key for run in home.sources}) == 1
    assert all(run.pooled for run in home.sources)
    assert list(home.findings) == [skipped]
    assert [run.path for run in rest.sources] == [other.path]


@pytest.mark.parametrize("other", [{"shots": 5}, {"has_samples": False}, {"model_key": "other"}])
def test_another_setting_or_other_weights_stay_apart(other):
    assert len(pooled_places([place(source()), place(source(**other))])) == 2


def test_audits_pool_by_their_models_name():
    audits = [place(source(metric="acc", model_key=folder)) for folder in ("one", "two")]
    assert len(pooled_places(audits)) == 1
