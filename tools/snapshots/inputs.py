"""The folder of inputs. Both checkouts read the same one, and a case names its parts."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import reference
from tools.snapshots.case import Case
from tools.snapshots.places import ROOT, digest

_COPIED = {"sample": ROOT / "sample_runs", "stored": ROOT / "tests" / "stored"}
_ARCHIVES = {
    "formats": "formats",
    "full": "full_runs",
    "gsm8k_runs": "gsm8k_runs",
    "hard": "hard_runs",
    "more": "more_runs",
    "public": "public_runs",
    "suites": "suite_runs",
}
# Models with a replay of both MMLU and gsm8k.
_REPLAYED = {
    "gpt-4o": "replay__openai_gpt-4o-2024-05-13",
    "gpt-4": "replay__openai_gpt-4-1106-preview",
    "opus": "replay__anthropic_claude-3-opus-20240229",
}
_FROM_REFERENCE_DATA = {*_ARCHIVES, "redux", "replays"}
# A snapshot holds for as long as these do, and the package.
_RECIPES = ("inputs.py", "made_up.py", "record.py", "describe.py")


def prepared(cache: Path) -> Path:
    recipes = b"".join(Path(__file__).with_name(name).read_bytes() for name in _RECIPES)
    has_reference_data = reference.DATA.is_dir()
    folder = cache / digest(recipes + bytes([has_reference_data])) / "inputs"
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staging = Path(scratch, "inputs")
        for name, source in _COPIED.items():
            shutil.copytree(source, staging / name)
        writer = [sys.executable, "-m", "tools.snapshots.made_up", str(staging / "made")]
        subprocess.run(writer, cwd=ROOT, check=True)
        if has_reference_data:
            _link_reference_data(staging)
        if not folder.exists():  # Another process may have been quicker.
            staging.rename(folder)
    return folder


def _link_reference_data(folder: Path) -> None:
    (folder / "redux").symlink_to(reference.REDUX.resolve())
    for name, archive in _ARCHIVES.items():
        (folder / name).symlink_to(reference.unpacked(archive))
    for name, model in _REPLAYED.items():
        suite = folder / "replays" / name
        suite.mkdir(parents=True)
        for call in (folder / "full" / "mmlu" / model, folder / "gsm8k_runs" / model):
            for path in call.iterdir():
                (suite / path.name).symlink_to(path.resolve())


def are_at_hand(case: Case, folder: Path) -> bool:
    arguments = [argument for command in case.commands for argument in shlex.split(command)]
    places = {argument.partition("/")[0] for argument in arguments}
    return all((folder / place).exists() for place in places & _FROM_REFERENCE_DATA)
