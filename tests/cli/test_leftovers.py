"""What a command leaves on disk, and in a comment, when it fails or runs again."""

from pathlib import Path

import pytest
from calls import Task, hits, write_call


def sums(name, misses):
    return write_call(name, Task("gsm8k", {"exact_match": hits(100, range(misses))}), model=name)


def everything():
    return sorted(map(str, Path().rglob("*")))


@pytest.mark.parametrize("path", ["{home}/absent", "/home/ada/absent", "out/__home__ada__absent"])
def test_an_errors_comment_shows_no_home_folder(command, monkeypatch, tmp_path, path):
    monkeypatch.setenv("HOME", str(tmp_path / "ada"))
    absent = path.format(home=tmp_path / "ada")
    comment = command("compare", sums("base", 9), absent, "--format", "comment", status=2).stdout
    assert "absent" in comment
    assert "ada" not in comment


@pytest.mark.parametrize(
    "options",
    [
        "-o out --baseline-file notes.txt/baseline.parquet",
        "-o out --baseline-file out/samples.parquet",
        "-o out --figure notes.txt/figure.png",
        "-o notes.txt/out --baseline-file kept/baseline.parquet",
    ],
)
def test_exit_status_2_writes_nothing(command, options):
    sums("base", 9)
    Path("notes.txt").write_text("A file, where a folder is needed.")
    before = everything()
    command("audit", "base", *options.split(), status=2)
    assert everything() == before


def test_a_baseline_file_may_lie_in_the_reports_folder(command):
    command("audit", sums("base", 9), "-o", "out", "--baseline-file", "out/baseline.parquet")
    assert command.json("compare", "out/baseline.parquet", sums("copy", 12))["n"] == 100


@pytest.mark.parametrize("candidates", [["c"], ["b", "c"]])
def test_a_second_comparison_removes_the_first_ones_details(command, candidates):
    for misses, name in enumerate(["base", "a", "b", "c", "d"]):
        sums(name, 10 + misses)
    command("compare", "base", "d")  # A report of its own, in the folder that the others use.
    command("compare", "base", "a", "b", "-o", "mmlu-report")
    notes = next(Path("mmlu-report").glob("a-vs-*")) / "notes.txt"
    notes.write_text("Mine.")
    command("compare", "base", *candidates, "-o", "mmlu-report")
    kept = sorted(path.parent.name[0] for path in Path("mmlu-report").glob("*/comparison.json"))
    assert kept == (["b", "c", "d"] if len(candidates) > 1 else ["d"])
    assert list(notes.parent.iterdir()) == [notes]
    assert bool(list(Path("mmlu-report").glob("b-vs-*"))) == ("b" in candidates)
