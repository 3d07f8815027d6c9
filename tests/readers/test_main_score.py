"""A row of the catalogue is all that it takes to give a task another main filter."""

import logs
import pytest
from calls import Task, hits, write_call

from mmlu_post import load_run
from mmlu_post.catalogue import metrics
from mmlu_post.catalogue.metrics import MainScore

RIGHT = {"strict": 10, "flexible": 30}  # Of 40.


@pytest.fixture
def two_filters():
    folder = write_call("run", Task("quiz", {"exact_match": hits(40)}))
    (samples,) = folder.glob("samples_*")
    rows = []
    for name, n_right in RIGHT.items():
        for row in logs.read_rows(samples):
            rows.append(row | {"filter": name, "exact_match": float(row["doc_id"] < n_right)})
    logs.write_rows(samples, rows)
    for results in folder.glob("results_*"):
        results.unlink()
    return folder


@pytest.mark.parametrize(
    ("row", "asked", "expected"),
    [
        (MainScore("quiz", "exact_match", "flexible"), None, "flexible"),
        (MainScore("quiz", "exact_match", "flexible"), "strict", "strict"),
        (MainScore("quiz", "exact_match"), None, "strict"),
        (MainScore("quiz", "exact_match", "absent"), None, "strict"),
        (MainScore("another_task", "exact_match", "flexible"), None, "strict"),
    ],
)
def test_the_catalogue_chooses_the_filter_unless_the_user_does(
    monkeypatch, two_filters, row, asked, expected
):
    monkeypatch.setattr(metrics, "MAIN_SCORES", (row,))
    run = load_run(two_filters, filter=asked)
    assert run.info.settings.filter == expected
    assert run.samples.correct.sum() == RIGHT[expected]
