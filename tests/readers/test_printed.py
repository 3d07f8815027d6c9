"""The table that lm-eval prints, as people keep it. test_stock_suite.py has the real one."""

import math
import random
import re
import textwrap
from pathlib import Path

import pytest
from logs import codes

from mmlu_post import InputError, audit, compare, rank
from mmlu_post.catalogue.subjects import SIZES, subjects_by_category
from mmlu_post.readers.lm_eval.printed_results import TableAsResults
from mmlu_post.readers.lm_eval.printed_table import printed_tables

SETTINGS = (
    "hf (pretrained=org/model,dtype=bfloat16), gen_kwargs: (None), limit: None, "
    "num_fewshot: None, batch_size: 8\n"
)
TABLE = """\
|  Tasks  |Version|     Filter     |n-shot|    Metric     |   |Value |   |Stderr|
|---------|------:|----------------|-----:|---------------|---|-----:|---|------|
|gsm8k    |      3|flexible-extract|     5|exact_match    |↑  |0.7597|±  |0.0118|
|         |       |strict-match    |     5|exact_match    |↑  |0.7498|±  |0.0119|
|hellaswag|      1|none            |     0|acc            |↑  |0.6000|±  |0.0049|
|         |       |none            |     0|acc_norm       |↑  |0.7900|±  |0.0041|
|wikitext |      2|none            |     0|word_perplexity|↓  |8.6400|±  |   N/A|
"""
GROUPS = """\
|      Groups      |Version|Filter|n-shot|Metric|   |Value |   |Stderr|
|------------------|------:|------|------|------|---|-----:|---|-----:|
|mmlu              |      2|none  |      |acc   |↑  |0.6540|±  |0.0038|
| - humanities     |      2|none  |      |acc   |↑  |0.6000|±  |0.0068|
"""
OLD = """\
hf-causal (pretrained=org/old), limit: None, provide_description: False, num_fewshot: 0, \
batch_size: None
|Task|Version| Metric |Value |   |Stderr|
|----|------:|--------|-----:|---|-----:|
|piqa|      0|acc     |0.7000|±  |0.0107|
|    |       |acc_norm|0.7100|±  |0.0106|
"""
KEPT = {
    "README.md": f"# A model\n\nSome | words.\n\n```\n{SETTINGS}{TABLE}```\n\nMore words.\n",
    "slurm-17.out": f"Running loglikelihood requests: 100%|███| 9/9\r\n{SETTINGS}{TABLE}",
    "job.log": "".join(f"2026-01-05T10:00:00Z {n}\n" for n in (SETTINGS + TABLE).splitlines()),
    "windows.txt": (SETTINGS + TABLE).replace("\n", "\r\n"),
    "no-break.md": (SETTINGS + TABLE).replace(" ", "\u00a0"),
    "tabs.txt": SETTINGS + re.sub(r" *\| *", "\t", re.sub(r"(?m)^\||\|$", "", TABLE)),
    "trimmed-tabs.txt": SETTINGS + re.sub(r"(?m)^\t+|\t+$", "", re.sub(r" *\| *", "\t", TABLE)),
    "folded.log": re.sub("(.{37})(?=.)", "\\1\n", SETTINGS + TABLE),
    "mailed.txt": "\n".join(textwrap.fill(line, 60) for line in (SETTINGS + TABLE).splitlines()),
    "commas.md": SETTINGS + TABLE.replace(".", ","),
    "named-rows.md": SETTINGS + TABLE.replace("|         |", "|gsm8k    |", 1),
    "spaced.md": SETTINGS + TABLE.replace("\n", "\n\n").replace("|0.7900|", "| **0.7900** |"),
}


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def row(name, n_right, n, stderr=None):
    share = n_right / n
    stderr = stderr or math.sqrt(share * (1 - share) / (n - 1))
    return f"|{name}|2|none|0|acc|↑|{share:.4f}|±|{stderr:.4f}|\n"


def table(*rows):
    return "|Tasks|Version|Filter|n-shot|Metric||Value||Stderr|\n|-|-|-|-|-|-|-|-|-|\n" + "".join(
        rows
    )


def mmlu_table(limit=math.inf, seed=0):
    """With its number of right answers, and of questions."""
    draw = random.Random(seed)
    sizes = {subject: min(size, limit) for subject, size in SIZES.items()}
    right = {subject: round(n * draw.uniform(0.4, 0.9)) for subject, n in sizes.items()}

    def group(name, subjects):
        n = sum(sizes[subject] for subject in subjects)
        spread = sum(right[subject] * (1 - right[subject] / sizes[subject]) for subject in subjects)
        stderr = math.sqrt(spread / (n - len(subjects)) / n)
        return row(name, sum(right[subject] for subject in subjects), n, stderr)

    rows = [group("mmlu", SIZES)]
    for category, subjects in subjects_by_category(SIZES).items():
        rows.append(group(f" - {category}", subjects))
        rows += [row(f"  - {subject}", right[subject], sizes[subject]) for subject in subjects]
    return table(*rows), sum(right.values()), sum(sizes.values())


def in_percent(text, form="{:.2f}"):
    return re.sub(r"0\.\d{4}", lambda match: form.format(100 * float(match[0])), text)


def main_row(text):
    result = audit(written("a.md", text), False)
    return result, result.tasks.query("leads").iloc[0]


@pytest.mark.parametrize("name", KEPT)
def test_a_table_is_read_wherever_it_was_kept(name):
    result = audit(Path(written(f"kept/{name}", KEPT[name])).parent, False)
    leading = result.tasks.query("leads")
    assert leading.value.tolist() == pytest.approx([0.7498, 0.79, 8.64], abs=5e-5)
    assert leading.shots.tolist() == ["5", "0", "0"]
    assert leading.higher_is_better.tolist() == [True, True, False]
    width = 2 * 1.96 * math.sqrt(0.79 * 0.21 / 10042)
    assert (leading.high - leading.low).iloc[1] == pytest.approx(width, abs=1e-4)
    assert (result.tasks.from_samples.any(), codes(result)) == (False, set())
    run = result.summary["run"]
    assert (run["model"], run["dtype"]) == ("org/model", "bfloat16")


def test_a_size_is_given_only_where_one_number_fits():
    text = table(row("small", 75, 100), row("large", 6025, 10042))
    rows = audit(written("a.md", text), False).tasks.set_index("task")
    assert (rows.n["small"], rows.n.isna()["large"]) == (100, True)


def test_without_its_settings_the_file_names_the_model_and_a_note_says_so():
    result = audit(written("tuned.md", TABLE), False)
    (said,) = (finding.message for finding in result.findings if finding.code == "printed_table")
    assert (result.summary["run"]["name"], "--limit are not stated" in said) == ("tuned", True)


def test_the_table_of_groups_alone_is_mmlu():
    whole = audit(written("a.md", SETTINGS + GROUPS), False).scores["all"]
    assert (whole.accuracy, whole.n) == (pytest.approx(0.654, abs=5e-5), 14042)


def test_the_table_of_version_0_3():
    assert audit(written("a.txt", OLD), False, task="all").tasks.value.tolist() == [0.71, 0.7]


def test_two_tables_in_a_file_are_two_runs():
    copy = SETTINGS.replace("org/model", "org/copy") + TABLE.replace("0.7900", "0.7000")
    written("README.md", f"## Before\n{SETTINGS}{TABLE}\n## After\n{copy}")
    assert rank("README.md", False).ranks.name.tolist() == ["org/model", "org/copy"]
    result = compare("README.md", "README.md", False, run=["org/model", "org/copy"])
    assert result.summary["suite"]["worse"] == ["hellaswag"]
    with pytest.raises(InputError, match="--run"):
        audit("README.md", False)


def test_a_row_that_holds_no_score_is_reported():
    result = audit(written("a.md", SETTINGS + TABLE.replace("8.6400", "  TODO")), False)
    said = {finding.code: finding for finding in result.findings if finding.severity == "warning"}
    assert "line 8" in said["files_unreadable"].message
    assert said["task_unreadable"].task == "wikitext"
    assert not any(map(len, result.tasks.warnings))


def test_a_line_that_another_process_wrote_into_the_table_loses_nothing():
    stray = TABLE.replace("|wikitext", "[rank1] Destroying the process group\n|wikitext")
    other = "Of others:\n\n|a|b|c|d|e|f|g|h|i|\n|-|-|-|-|-|-|-|-|-|\n|x|1|n|0|acc|↑|0.5|±|0.1|\n"
    result = audit(written("job.log", SETTINGS + stray + other), False)
    assert result.tasks.query("leads").task.tolist() == ["gsm8k", "hellaswag", "wikitext"]


def test_tables_without_settings_that_share_no_task_are_one_models():
    text = f"## MMLU\n\n{GROUPS}\n## The rest\n\n{TABLE}"
    copy = written("copy/README.md", re.sub(r"0.7\d+\|±  \|0.011\d", "0.1001|±  |0.0083", text))
    result = compare(written("base/README.md", text), copy, False, max_drop=0.03)
    assert (result.gate.passed, result.summary["suite"]["worse"]) == (False, ["gsm8k"])


@pytest.mark.parametrize("limit", [10, 250, 1000, math.inf])
@pytest.mark.parametrize("form", [None, "{:.2f}", "{:.2f}%"])
def test_mmlus_limit_follows_from_its_scores(limit, form):
    text, n_right, n = mmlu_table(limit)
    result, mmlu = main_row(in_percent(text, form) if form else text)
    is_whole = limit == math.inf
    assert (mmlu.value, mmlu.n, mmlu.complete) == (pytest.approx(n_right / n), n, is_whole)
    assert codes(result) == (set() if is_whole else {"partial_run"})


def test_percent_with_one_decimal_voids_nothing():
    text, n_right, n = mmlu_table()
    result, mmlu = main_row(in_percent(text, "{:.1f}"))
    assert (mmlu.value, mmlu.n) == (pytest.approx(n_right / n, abs=5e-4), n)
    assert codes(result) == set()


@pytest.mark.parametrize("limit", [10, 1000, math.inf])
def test_the_groups_alone_are_whole_only_if_their_scores_show_it(limit):
    text, n_right, n = mmlu_table(limit)
    result, mmlu = main_row(re.sub(r"\|  - .*\n", "", text))
    assert (mmlu.value, mmlu.complete) == (pytest.approx(n_right / n, abs=5e-5), n == 14042)
    assert codes(result) == ({"partial_run"} if limit == 10 else set())


def test_a_table_that_was_pasted_in_part_has_its_groups_score():
    text, n_right, n = mmlu_table()
    result, mmlu = main_row("\n".join(text.splitlines()[:12]))
    assert (mmlu.value, codes(result)) == (pytest.approx(n_right / n, abs=5e-5), set())


def test_a_task_is_whole_only_on_evidence():
    def complete(*rows):
        result = audit(written("a.md", table(*rows)), False, task="all")
        return dict(zip(result.tasks.task, result.tasks.complete, strict=True))

    quiz = row("quiz", 300, 500)
    assert complete(quiz) == {"quiz": False}
    assert complete(quiz, row("gsm8k", 989, 1319)) == {"gsm8k": True, "quiz": True}
    assert complete(quiz, row("gsm8k", 350, 500)) == {"gsm8k": False, "quiz": False}


def test_a_limit_that_rounding_leaves_open_is_said_to_be():
    result, hellaswag = main_row(table(row("hellaswag", 3000, 5000)))
    (message,) = (note.message for note in result.findings if note.code == "printed_table")
    assert (hellaswag.n, "Rounding allows others too" in message) == (5000, True)


@pytest.mark.parametrize("stderr", ["1.19", "1.19%", "0.0119"])
def test_a_standard_error_beside_a_percentage_may_be_in_points_or_not(stderr):
    _, quiz = main_row(table(f"|quiz|1|none|0|acc|↑|74.98|±|{stderr}|\n"))
    assert (quiz.value, quiz.high - quiz.low) == pytest.approx((0.7498, 3.92 * 0.0119), abs=2e-4)


def test_a_score_below_1_among_percentages_is_one_too():
    text = in_percent(table(row("gsm8k", 10, 1319), row("piqa", 1366, 1838)))
    scores = audit(written("a.md", text), False).tasks.value.tolist()
    assert scores == pytest.approx([10 / 1319, 1366 / 1838])


def test_a_score_that_may_be_in_percent_or_not_is_refused():
    with pytest.raises(InputError, match=r"line 3: acc is 0\.76, which may be in percent"):
        main_row(in_percent(table(row("gsm8k", 10, 1319))))
    _, of_four = main_row(table("|quiz|1|none|0|acc|↑|0.75|±|0.25|\n"))  # As lm-eval prints it.
    assert (of_four.value, of_four.n) == (0.75, 4)


def test_subjects_that_cannot_be_weighed_get_no_total():
    text = table(row("cmmlu_virology", 75, 100), row("cmmlu_anatomy", 6025, 10042))
    assert set(audit(written("a.md", text), False, task="all").tasks.task) == {
        "cmmlu_virology",
        "cmmlu_anatomy",
    }


def test_rounding_does_not_part_a_group_from_its_subjects():
    for seed in range(20):
        (printed,) = printed_tables(mmlu_table(seed=seed)[0])
        assert TableAsResults(printed, "model").remarks == []
