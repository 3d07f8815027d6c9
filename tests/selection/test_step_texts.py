import pytest
from made_up_sources import ROOT, source, subject

from mmlu_post.selection.texts import Matcher

RUNS = {
    "four": source(model="openai/gpt-4", revision="step1000"),
    "omni": source(model="openai/gpt-4o", revision="step10000", shots=5, day=2),
    "tuned": subject("anatomy", model="org/tuned", shots=5, day=3, model_args={"rank": "77"}),
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gpt-4", ["four"]),
        ("GPT", ["four", "omni"]),
        ("step1000", ["four"]),
        ("step100", []),
        ("5shot", ["omni", "tuned"]),
        ("gpt 5-shot", ["omni"]),
        ("rank=77", ["tuned"]),
        ("2026-01-02T10:00", ["omni"]),
        ("tuned/results", ["tuned"]),
        ("calls=org-tuned", ["tuned"]),
        ("calls=org", []),
    ],
)
def test_what_a_text_fits(text, expected):
    assert Matcher(list(RUNS.values()), ROOT).fitting(text) == [RUNS[name] for name in expected]


def test_a_text_fits_the_same_runs_once_the_terms_are_sorted():
    runs = [
        source(model=f"org/net-{number}b", folder="f" * 40 + str(number)) for number in range(60)
    ]
    matcher = Matcher(runs, ROOT)
    for _ in range(2):
        for number, run in enumerate(runs):
            assert matcher.fitting(f"{number}b") == [run]
            assert matcher.fitting("f" * 39 + f"{number}/") == [run]
