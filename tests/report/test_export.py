"""Tables for other documents, and figures for trackers."""

import csv
import io
import re

import calls
import logs
import pytest
from logs import write_run
from markdown_it import MarkdownIt

from mmlu_post import InputError, audit, compare, rank, trend

DOCS = logs.questions(100, "anatomy") + logs.questions(100)
NAMES = [r"=a_b & 5% $x^2$ #1 {c} ~ \d <e|f> --", "[1]*", "3-4"]


@pytest.fixture
def runs():
    return [
        write_run(f"runs/{i}", DOCS, logs.picks(DOCS, range(30 * i)), model=f"m{i}")
        for i in (1, 2, 3)
    ]


def test_csv_has_plain_numbers_and_names_that_stay_text(runs):
    rows = list(
        csv.DictReader(io.StringIO(rank(runs, False, name=NAMES, by="subject").format("csv")))
    )
    assert [row["Run"] for row in rows] == [f"'{NAMES[0]}", NAMES[1], "'3-4"]
    # Wilson's interval for 170 of 200.
    assert [rows[0][f"Score (%){end}"] for end in ("", " low", " high")] == ["85.0", "79.4", "89.3"]
    assert [row["anatomy (%)"] for row in rows] == ["70.0", "40.0", "10.0"]
    (row,) = csv.DictReader(io.StringIO(compare(*runs[:2], False).format("csv")))
    assert (row["Difference (points)"], row["Verdict"]) == ("-15.00", "worse")


def test_markdown_and_latex_keep_their_columns(runs):
    result = rank(runs, False, name=NAMES, by="category")
    html = MarkdownIt("commonmark").enable("table").render(result.format("markdown"))
    assert re.findall("<td[^>]*>(.*?)</td>", html)[:2] == [
        r"=a_b &amp; 5% $x^2$ #1 {c} ~ \d &lt;e|f&gt; --",
        "85.0 (79.4 to 89.3)",
    ]
    assert "not all of MMLU" in html
    latex = result.format("latex")
    rows = [line for line in latex.splitlines() if line.endswith(r"\\")]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [2] * 8  # In two tables.
    assert r"b \& 5\% \$x\textasciicircum{}2\$ \#1 \{c\}" in rows[1]
    assert rows[2].startswith(r"\raggedright {[}1{]}{*} & ")
    assert all(rule in latex for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    with pytest.raises(InputError, match="markdown, csv, latex"):
        result.format("xlsx")


@pytest.mark.parametrize("style", ["markdown", "csv", "latex"])
def test_stdout_holds_the_table_and_nothing_else(command, runs, style):
    results = {
        ("audit", runs[0]): audit(runs[0], False),
        ("compare", *runs[:2]): compare(*runs[:2], False),
        ("rank", "runs", "--by", "category"): rank("runs", False, by="category"),
        ("trend", *runs, "--step=1", "--step=2", "--step=3"): trend(runs, False, step=[1, 2, 3]),
    }
    for words, result in results.items():
        done = command(*words, "--no-labels", "--format", style)
        assert done.stdout == result.format(style)
        assert "Warning partial_run" in done.stderr
    command("audit", runs[0], "--format", style, "--json", status=2)


def test_metrics_are_flat_and_safely_named(runs):
    own = audit(runs[0], False).metrics
    assert [own[name] for name in ("accuracy", "n", "subject/anatomy", "category/other")] == [
        0.85,
        200,
        0.7,
        1,
    ]
    assert compare(*runs[:2], False, max_drop=0.01).metrics["gate_passed"] == 0
    assert trend(runs, False, step=[1, 2, 3]).metrics["change"] == pytest.approx(-0.3)
    ranked = rank(runs, False, name=NAMES).metrics
    assert ranked["run/3-4/accuracy"] == 0.55
    assert all(re.fullmatch(r"[\w./-]+", name) for name in ranked)


@pytest.mark.parametrize("arguments", ["audit base", "compare base copy", "rank base copy"])
def test_csv_holds_every_task(command, arguments):
    for name, wrong in (("base", range(40)), ("copy", range(60))):
        sums = calls.Task("gsm8k", {"exact_match": calls.hits(200, wrong)})
        calls.write_call(name, calls.mmlu(wrong=wrong), sums, model=f"org/{name}")
    table = command(*arguments.split(), "--no-labels", "--format", "csv").stdout
    assert "MMLU" in table
    assert "gsm8k" in table
    assert "80.0" in table
