import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import mmlu_post
from benchmarks import reference
from mmlu_post.cli import cli

# Before huggingface_hub is imported: no test may reach the Hub, or find a developer's labels.
for name in [n for n in os.environ if n.startswith(("HF_", "HUGGINGFACE_", "MMLU_POST_"))]:
    del os.environ[name]
os.environ.update(
    HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HOME=os.devnull, COLUMNS="80"
)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on our cores.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "fuzz", max_examples=100_000, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since the tests of downloads and of pages mostly wait."""
    cores = yield
    return cores + 1


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the groups.
def pytest_collection_modifyitems(items):
    """Tests that share whole runs go to one worker, so that each is read once."""
    for item in items:
        if {"replayed", "llama", "metamath"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("whole runs"))


def pytest_collection_finish():
    # Searching all that was imported for cycles, again and again, takes a sixth of the tests' time.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    # Anyone may lack the reference data. Where CI has it, it must have all that tests need.
    if report.skipped and os.environ.get("CI") and reference.DATA.is_dir():
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def one_core():
    """Forking a process as large as pytest's costs more than workers save. See `two_cores`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
        yield


@pytest.fixture
def two_cores(monkeypatch):
    """Large runs are then read by workers, as they always are by a command in its own process."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


@pytest.fixture(scope="session")
def data():
    if not reference.DATA.is_dir():
        pytest.skip("needs the reference data in ../shared/data")
    return reference.DATA


@pytest.fixture(scope="session")
def redux(data):
    return mmlu_post.load_labels(reference.REDUX)


@pytest.fixture(scope="session")
def formats(data):
    return reference.unpacked("formats")


@pytest.fixture(scope="session")
def public(data):
    return reference.unpacked("public_runs")


@pytest.fixture(scope="session")
def more(data):
    return reference.unpacked("more_runs")


@pytest.fixture(scope="session")
def suites(data):
    return reference.unpacked("suite_runs")


@pytest.fixture(scope="session")
def replays(data):
    return reference.unpacked("full_runs")


@pytest.fixture
def redux_parsed_once(redux, monkeypatch):
    """For a test of many commands, each of which would take longer to parse Redux than to run."""
    from mmlu_post.labels import choose

    parse = choose.labels_at

    def labels_at(path, **options):
        return redux if path == reference.REDUX and not options else parse(path, **options)

    monkeypatch.setattr(choose, "labels_at", labels_at)
    return reference.REDUX


@pytest.fixture(scope="session")
def replayed(replays):
    """The ten whole runs of MMLU, by model."""
    folders = sorted((replays / "mmlu").iterdir())
    return {folder.name.removeprefix("replay__"): mmlu_post.load_run(folder) for folder in folders}


@pytest.fixture(scope="session")
def gpt4o(replayed):
    return replayed["openai_gpt-4o-2024-05-13"]


@pytest.fixture(scope="session")
def opus(replayed):
    return replayed["anthropic_claude-3-opus-20240229"]


@pytest.fixture(scope="session")
def replays_ranked(replayed, redux):
    return mmlu_post.rank(list(replayed.values()), redux)


@pytest.fixture(scope="session")
def replays_suspects(replayed, redux):
    return mmlu_post.suspects(list(replayed.values()), redux)


@pytest.fixture(scope="session")
def llama(public):
    return mmlu_post.load_run(public / "llama2-70b-chat")


@pytest.fixture(scope="session")
def metamath(public):
    return mmlu_post.load_run(public / "metamath-70b")


class Command:
    """The command line, in this process or in one of its own."""

    def attempt(self, *arguments):
        return CliRunner().invoke(cli, list(map(str, arguments)), prog_name="mmlu-post")

    def __call__(self, *arguments, status=0):
        result = self.attempt(*arguments)
        assert result.exit_code == status, result.output
        result.said = " ".join(result.output.split())  # Both streams, without the line wrapping.
        return result

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def argv(self, *arguments):
        return [sys.executable, "-m", "mmlu_post", *map(str, arguments)]

    def spawn(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen(self.argv(*arguments), **options)

    def process(self, *arguments, status=0, **options):
        process = self.spawn(*arguments, **options)
        stdout, stderr = process.communicate(timeout=60)
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)


@pytest.fixture(scope="session")
def command():
    return Command()


@pytest.fixture(scope="session")
def python():
    """Runs what uses the real lm-eval, offline, with its caches in the folder."""

    def run(folder, arguments):
        caches = {"HF_HOME": str(folder / "cache"), "NLTK_DATA": str(folder / "nltk_data")}
        environment = os.environ | caches | {"HF_DATASETS_OFFLINE": "1"}
        argv = [sys.executable, *arguments]
        done = subprocess.run(argv, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[1]
