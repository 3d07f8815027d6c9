"""Every warning on these reference runs is true. Each folder's README entry tells why."""

import pytest

from benchmarks import reference
from mmlu_post.analysis.health import check_health
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.io.location import Location
from mmlu_post.readers.find import find_runs
from mmlu_post.readers.source import Wanted

# A code with "!" voids its run.
WARNINGS = {
    "hard_runs/made-up/sound": "",
    "hard_runs/published/steering": "near_chance",  # 50% on two tasks of two options.
    "hard_runs/published/two-options": "near_chance",  # 35%, 31% and 49% on three tasks.
    "hard_runs/stand-ins/piqa-bfloat16": "near_chance",  # distilgpt2 scores 54%.
    "hard_runs/stand-ins/boolq": "",
    "hard_runs/stand-ins/chat-single-turn": "partial_run",
    "hard_runs/stand-ins/longbench": "partial_run",
    "hard_runs/stand-ins/gpqa-shuffled": "",
    "hard_runs/stand-ins/perplexity": "",
    "suite_runs/cached-hellaswag": "partial_run score_shifts",
    "suite_runs/gsm8k": "missing_samples partial_run",
    "suite_runs/reruns": "partial_run",
    # On one task the model picks A throughout, and gives the letters a log-probability of −12.
    "suite_runs/mixed-metrics": "constant_answer! near_chance options_unlikely! partial_run",
    "more_runs/quantised": "partial_run",
    "more_runs/mmlu-pro-plus": "missing_samples partial_run",
    "public_runs/helm-suite": "letter_bias partial_run",
    "formats/0.4.13-chat_5shot": "near_chance partial_run",
    "formats/0.4.13-secret": "near_chance partial_run secret_in_logs",
    "formats/0.4.11-default": "constant_answer! near_chance partial_run",
}


@pytest.mark.parametrize(("folder", "expected"), WARNINGS.items())
def test_the_warnings_of_a_reference_folder(data, folder, expected):
    archive, _, inside = folder.partition("/")
    raised = set()
    for source in find_runs(Location(reference.unpacked(archive) / inside)).sources:
        for finding in check_health(Evidence(source.read(Wanted()), 0.95)):
            if finding.severity == "warning":
                raised.add(f"{finding.code}!" if finding.voids_score else finding.code)
    assert raised == set(expected.split())
