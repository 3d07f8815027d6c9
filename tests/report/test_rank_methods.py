"""A ranking names the tests that gave its figures, and the runs that a finding is of."""

import re
from pathlib import Path

import logs
import pytest
from calls import Task, hits, mmlu, write_call
from scipy.stats import binomtest, fisher_exact

from mmlu_post import rank

MISSES = {"a": 20, "b": 30, "c": 45}
STUDENT = "Student's t-test"


def sums(misses, name="gsm8k", n=200):
    return Task(name, {"exact_match": hits(n, range(misses))})


def ranked(tasks_with, **options):
    """`tasks_with` gives the tasks of a model with so many misses."""
    for model, misses in MISSES.items():
        write_call(f"runs/{model}", *tasks_with(misses), model=model, **options)
    return rank("runs", False)


def named_by_pairs(result):
    report = (result.save("out") / "report.md").read_text("utf-8").replace("\\", "")
    (test,) = re.findall(r"This is (.*), with Holm's correction for the number of pairs", report)
    return test


def named_by_methods(result):
    return re.findall(r"McNemar|Fisher|Student", result.format("methods").partition("\n\n")[0])


def test_paired_hits_have_mcnemars_test():
    result = ranked(lambda misses: [sums(misses)])
    assert named_by_pairs(result) == "McNemar's exact test"
    assert named_by_methods(result) == ["McNemar"]
    assert result.pairs.p_exact[0] == pytest.approx(binomtest(0, 10).pvalue)


def test_hits_without_samples_have_fishers_test():
    result = ranked(lambda misses: [sums(misses)], samples=False)
    assert named_by_pairs(result) == "Fisher's exact test, unpaired"
    assert named_by_methods(result) == ["Fisher"]
    assert result.pairs.p_exact[0] == pytest.approx(fisher_exact([[180, 20], [170, 30]]).pvalue)


def test_the_mean_of_a_suite_has_a_t_test():
    result = ranked(lambda misses: [sums(misses), sums(misses, "triviaqa")])
    assert result.summary["scope"] == "the mean of 2 tasks"
    assert named_by_pairs(result) == STUDENT
    assert named_by_methods(result) == ["Student"]


def test_the_pairs_of_a_suite_with_mmlu_are_those_of_mmlu():
    result = ranked(lambda misses: [mmlu(wrong=range(misses)), sums(misses)])
    assert named_by_pairs(result) == "McNemar's exact test"
    assert named_by_methods(result) == ["McNemar"]


def test_a_score_that_is_no_hit_has_a_t_test():
    def overlaps(misses):
        return [Task("squad", {"f1": [0.3 + 0.6 * hit for hit in hits(200, range(misses))]})]

    result = ranked(overlaps)
    assert named_by_pairs(result) == STUDENT
    assert named_by_methods(result) == ["Student"]


def test_subjects_that_count_alike_have_a_t_test():
    for model, misses in MISSES.items():
        sizes = {"bbh_dates": 100, "bbh_maps": 300}
        parts = [sums(misses, name, n)._replace(dataset="org/bbh") for name, n in sizes.items()]
        plain_mean = 1 - (misses / 100 + misses / 300) / 2
        write_call(
            f"runs/{model}",
            *parts,
            model=model,
            groups={"bbh": list(sizes)},
            group_scores={"bbh": {"exact_match,none": plain_mean}},
        )
    result = rank("runs", False)
    assert result.ranks.accuracy[0] == pytest.approx(1 - (0.2 + 20 / 300) / 2)
    assert named_by_pairs(result) == STUDENT
    assert named_by_methods(result) == ["Student"]


@pytest.mark.parametrize(
    ("pooled", "test", "in_methods"),
    [
        ("ab", STUDENT, ["Student"]),
        (
            "a",
            f"McNemar's exact test or, where that does not apply, {STUDENT}",
            ["McNemar", "Student"],
        ),
    ],
)
def test_a_pair_with_a_pooled_run_has_a_t_test(pooled, test, in_methods):
    for model in pooled:
        rerun = sums(MISSES[model] + 3)
        write_call(f"runs/{model}-again", rerun, model=model, stamp="2026-10-11T00-00-00.0")
    ranked(lambda misses: [sums(misses)])
    result = rank("runs", False, pool=True)
    assert named_by_pairs(result) == test
    assert named_by_methods(result) == in_methods
    # Only McNemar's test counts the questions that just one run got right.
    assert result.pairs.only_a.notna().any() == ("McNemar" in in_methods)


def test_scores_without_an_interval_have_no_test():
    def bleu(misses):
        return [Task("wmt", {"bleu": [0.0] * 50}, reported={"bleu": (60.0 - misses, "N/A")})]

    assert named_by_methods(ranked(bleu)) == []


def test_every_short_run_is_marked_although_the_warning_names_only_three():
    docs = logs.questions(100, "professional_law")
    for n in (100, 99, 98, 97, 96, 95):
        asked = docs[:n]
        logs.write_run(f"runs/{n}", asked, logs.picks(asked, range(n - 90)), model=f"m{n}")
    result = rank("runs", False)
    with_runs = [finding for finding in result.summary["findings"] if "runs" in finding]
    assert [finding["code"] for finding in with_runs] == ["unpaired_questions"]
    assert with_runs[0]["runs"] == ["m95", "m96", "m97", "m98", "m99"]
    assert "m97 lacks 3 and 2 more" in with_runs[0]["message"]
    result.save("out")
    report = Path("out/report.md").read_text("utf-8").replace("\\", "")
    marked = re.findall(r"^\| *(m\d+) .*unpaired_questions", report, re.M)
    assert sorted(marked) == with_runs[0]["runs"]


def test_twins_are_void_and_a_model_named_like_a_word_of_the_warning_is_not():
    docs = logs.questions(400, "professional_law")
    for model, misses in (("a1", 150), ("a2", 150), ("server", 20), ("model", 80)):
        logs.write_run(f"runs/{model}", docs, logs.picks(docs, range(misses)), model=model)
    result = rank("runs", False)
    (twins,) = (finding for finding in result.findings if finding.code == "identical_answers")
    assert twins.runs == ("a1", "a2")
    assert "The scores of a1 and a2 cannot be trusted." in repr(result)
    assert "server is the best of the 2 other runs" in repr(result)
