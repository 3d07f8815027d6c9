import pytest
from made_up_sources import source

from mmlu_post.core.grid import Grid, Model
from mmlu_post.core.scoring import Scoring
from mmlu_post.readers.source import Wanted
from mmlu_post.selection.chosen import Chosen
from mmlu_post.selection.scorings import with_scorings


def read_by(wanted):
    """How the logs are read beside two audits."""
    audits = [source("gsm8k", filter=name, metric="exact_match") for name in ("strict", "flexible")]
    models = [Model({"gsm8k": Chosen(run, wanted)}) for run in (source("gsm8k"), *audits)]
    return with_scorings(Grid(models)).models[0].first.wanted


@pytest.mark.parametrize("wanted", [Wanted(), Wanted(metric="acc")])
def test_logs_follow_the_first_audit_of_their_task_as_far_as_the_user_leaves_it_open(wanted):
    assert read_by(wanted) == wanted._replace(default=Scoring("exact_match", "strict"))


def test_among_several_tasks_one_may_lack_the_metric():
    runs = {task: Chosen(source(task), Wanted(metric="acc")) for task in ("arc", "piqa")}
    grid = with_scorings(Grid([Model(runs)]))
    assert [run.wanted.lenient for run in grid.cells] == [True, True]
