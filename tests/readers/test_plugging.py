"""A new format needs one registry entry, and a new store no change to any reader."""

import json
from functools import partial
from pathlib import Path, PurePosixPath

import logs
import pytest
from helm_logs import state, write_state
from logs import write_labels, write_run

from mmlu_post import InputError, audit, compare, load_run, rank
from mmlu_post.core.run import Benchmark, RunInfo, Settings, build_run
from mmlu_post.core.samples import Sample, Samples
from mmlu_post.io.compression import Squeezed
from mmlu_post.io.location import in_memory
from mmlu_post.io.opening import open_input
from mmlu_post.readers.find import find_runs
from mmlu_post.readers.registry import FORMATS
from mmlu_post.readers.scan import FileKind
from mmlu_post.readers.source import Format, Source
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.shortlist import one_column

VERDICTS = FileKind(json_holding=rb'"verdicts"\s*:')


def read_verdicts(file, settings, wanted):
    """Right or wrong by id: no question text, no options and no picks."""
    with open_input(file) as opened:
        hits = json.load(opened)["verdicts"]
    rows = (
        Sample("trivia", n, f"{n:016x}", None, None, (), None, None, hit)
        for n, hit in enumerate(hits)
    )
    info = RunInfo(settings=settings, benchmark=Benchmark("Trivia", 40, 1), picks_known=False)
    return build_run(info, Samples.of(rows))


def verdict_sources(listing):
    runs = [(file, Settings(model=file.path.stem)) for file in listing.files[VERDICTS]]
    return [Source(*run, (), True, partial(read_verdicts, *run)) for run in runs]


@pytest.fixture
def plugged_in():
    FORMATS.append(Format((VERDICTS,), verdict_sources))
    yield
    FORMATS.pop()


def test_a_format_without_text_or_options_works_everywhere(command, plugged_in):
    Path("runs").mkdir()
    for name, right in (("weak", 20), ("strong", 36)):
        Path(f"runs/{name}.json").write_text(
            json.dumps({"verdicts": [n < right for n in range(40)]})
        )
    labels = write_labels("labels.csv", logs.label_rows(logs.questions(4)))
    assert "weak scores 50.0%" in command("card", "runs/weak.json", "--labels", labels).said
    stored = audit("runs", False, select="strong").save("stored")
    assert load_run(stored) == load_run("runs/strong.json")
    comparison = compare("runs/weak.json", stored, labels)
    assert (comparison.difference.value, len(comparison.flips)) == (0.4, 16)
    assert (comparison.save("out") / "report.html").exists()
    assert rank("runs", False).ranks.name.tolist() == ["strong", "weak"]


def read_from_memory(folder):
    root = PurePosixPath("nowhere")
    files = {root / name: Squeezed.of([data]) for name, data in logs.contents(folder).items()}
    return one_column(find_runs(in_memory(root, files, "memory:")), Filters()).chosen.read()


@pytest.mark.parametrize(
    "write",
    [
        lambda: write_run("run"),
        lambda: write_run("run", logs.questions(2), ["A", "The answer is C."]),
        lambda: write_state("mmlu:subject=nutrition", [state(0, "A")]).parents[1],
        lambda: audit(write_run("run"), False).save("stored"),
    ],
)
def test_every_format_reads_from_another_store(write):
    folder = write()
    assert read_from_memory(folder) == load_run(folder)


def test_errors_name_the_file_as_its_store_does():
    logs.samples_file(run := write_run("run")).write_text('{"doc_id": ')
    with pytest.raises(InputError, match=r"^memory:nowhere/samples_mmlu_virology.*cut short"):
        read_from_memory(run)
