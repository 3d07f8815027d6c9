"""Comparing and ranking by the scores alone."""

import json
from pathlib import Path

import logs
import numpy as np
import pytest
from logs import codes, write_run
from scipy.stats import chi2_contingency, fisher_exact
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from mmlu_post import InputError, MismatchError, audit, compare, rank
from mmlu_post.stats import unpaired
from mmlu_post.stats.contrast import unpaired_contrast
from mmlu_post.stats.outcomes import Tally

DOCS = logs.questions(160) + logs.questions(130, "anatomy")


def scores_only(name, wrong, docs=DOCS, **options):
    folder = write_run(name, docs, logs.picks(docs, wrong), model=Path(name).name, **options)
    for path in list(folder.glob("samples_*")):
        path.unlink()
    return folder


def fisher(a, b):
    table = [[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]
    return min(1, 2 * min(fisher_exact(table, side).pvalue for side in ("less", "greater")))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((48, 80), (56, 70)),
        ((0, 10), (3, 20)),
        ((9, 10), (10, 10)),
        ((30, 200), (5, 12)),
        ((11910, 14042), (11940, 14042)),
    ],
)
def test_the_formulas_against_other_libraries(a, b):
    a, b = unpaired.Count(*a), unpaired.Count(*b)
    expected = confint_proportions_2indep(*b, *a, method="newcomb")
    assert [*unpaired.newcombe(a, b, 0.95)][1:] == pytest.approx(expected)
    assert unpaired.exact_p(a, b) == unpaired.exact_p(b, a) == pytest.approx(fisher(a, b))
    table = [[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]
    assert unpaired.score_p(a, b) == pytest.approx(chi2_contingency(table, False).pvalue)


def test_the_detectable_difference_is_found_four_times_in_five():
    gap = unpaired_contrast(Tally.of_hits(2400, 4000), Tally.of_hits(1800, 3000)).detectable(
        0.95, 0.8
    )
    draws = np.random.default_rng(1).binomial([4000, 3000], [0.6, 0.6 + gap], (4000, 2))
    power = np.mean(
        [
            unpaired.score_p(unpaired.Count(a, 4000), unpaired.Count(b, 3000)) < 0.05
            for a, b in draws
        ]
    )
    assert power == pytest.approx(0.8, abs=0.02)


def test_scores_without_samples_are_compared_by_subject_too(command):
    runs = scores_only("a", range(20)), scores_only("b", range(70))
    result = compare(*runs, False)
    assert (result.verdict, result.summary["paired"], result.flips) == ("worse", False, None)
    assert (result.summary["both"], result.summary["flip_rate"]) == (None, None)
    subjects = result.subjects.set_index("subject")
    assert subjects.difference.to_dict() == {"anatomy": 0, "virology": -50 / 160}
    assert subjects.p_holm["virology"] == pytest.approx(2 * fisher((140, 160), (90, 160)))
    assert "--log_samples would give a sharper test" in command("compare", *runs, "-o", "out").said
    assert "unpaired 95% interval" in Path("out/report.html").read_text("utf-8")


def test_the_gate():
    runs = scores_only("a", range(20)), scores_only("b", range(1, 21))
    assert compare(*runs, False, max_drop=0.05).gate
    gate = compare(*runs, False, max_drop=0.01).gate
    assert (gate.status, gate.too_small) == ("undecided", True)
    # The margin of equal scores is 4.24 points, and 80% power takes (1.96 + 0.84) / 1.96 of that.
    assert "--max-drop 6.1" in gate.reason
    short = scores_only("c", [], DOCS[:160])
    assert "lacks 130" in compare(runs[0], short, False, max_drop=0.5).gate.reason


def test_another_mix_of_subjects_never_passes_for_a_difference():
    whole = scores_only("a", range(80))
    result = compare(whole, scores_only("b", range(5), DOCS[150:]), False)
    assert (result.summary["n"], result.difference.value) == (130, 0)
    assert "unpaired_questions" in codes(result)
    with pytest.raises(InputError, match="different numbers of questions in every subject"):
        compare(whole, scores_only("c", [], DOCS[150:170]), False)


@pytest.mark.parametrize(("lacking", "subjects"), [(6, ["anatomy", "virology"]), (7, ["anatomy"])])
def test_the_mix_may_differ_by_one_percent(lacking, subjects):
    """Anatomy is 44.8% of 290 questions, 45.8% of 284 and 45.9% of 283."""
    result = compare(scores_only("a", []), scores_only("b", [0], DOCS[lacking:]), False)
    assert sorted(result.subjects.subject) == subjects


def test_a_folder_of_unlike_runs_says_how_to_choose_among_them(command):
    for name, prompt in (("ours-a", "Hush. "), ("ours-b", "Hush. "), ("theirs", "Think. ")):
        scores_only(name, range(20), prompt=prompt)
    with pytest.raises(MismatchError, match="choose them with --run"):
        rank(".", False)
    assert "2 runs" in command("rank", ".", "--run", "ours", "--no-labels").said


def test_settings_still_have_to_match():
    with pytest.raises(MismatchError, match="prompts"):
        compare(scores_only("a", []), scores_only("b", [1], prompt="Hush. "), False)


def test_a_folder_of_both_kinds(command):
    for name, wrong in (("a", 10), ("b", 45)):
        write_run(f"runs/{name}", DOCS, logs.picks(DOCS, range(wrong)), model=name)
    scores_only("runs/c", range(25))
    done = command("rank", "runs", "--no-labels", "--json")
    assert (len(json.loads(done.stdout)["ranks"]), "--unpaired" in done.stderr) == (2, True)
    for result in (rank("runs", False, unpaired=True), rank(Path("runs").iterdir(), False)):
        assert (result.ranks.name.tolist(), result.summary["paired"]) == (["a", "c", "b"], False)
    counts = [((280, 290), (265, 290)), ((280, 290), (245, 290)), ((265, 290), (245, 290))]
    expected = multipletests([fisher(*pair) for pair in counts], method="holm")[1]
    assert result.pairs.p_holm.tolist() == pytest.approx(expected)
    assert result.ranks.rank_worst.tolist() == [1, 2, 3]


def test_an_overall_score_against_a_run_by_subject():
    docs = logs.full_size()
    Path("other.json").write_text(json.dumps({"mmlu": {"acc,none": 9001 / 14042}}))
    result = compare(audit(scores_only("a", range(42), docs), False), "other.json", False)
    assert (result.difference.value, codes(result)) == (pytest.approx(-4999 / 14042), set())


def test_known_answers(gpt4o, opus, more):
    difference = compare(gpt4o, opus, False, unpaired=True).difference
    assert (round(difference.low, 6), round(difference.high, 6)) == (-0.006234, 0.010507)
    assert len(rank(more / "pythia-12b", False).ranks) == 15
    assert len(rank(more / "scores-only", False, run="5-shot").ranks) == 4
