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
