"""Show what the commands write differently in two checkouts. Exits with 1 if anything differs."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.snapshots import inputs
from tools.snapshots.case import Case
from tools.snapshots.cases import CASES
from tools.snapshots.differences import differences
from tools.snapshots.places import CACHE, ROOT, digest


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.snapshots", description=__doc__)
    parser.add_argument("old", nargs="?", default="HEAD", help="a revision or a folder [HEAD]")
    parser.add_argument("new", nargs="?", default=str(ROOT), help="the same [the working tree]")
    parser.add_argument("--full", action="store_true", help="add the slower cases")
    parser.add_argument("-k", metavar="REGEX", help="the cases, quick or slow, whose names match")
    parser.add_argument("--list", action="store_true", help="print the cases, and run none")
    parser.add_argument("--lines", type=int, default=40, help="of each file's diff to print [40]")
    return parser.parse_args()


def chosen_cases(pattern: str | None, full: bool) -> list[Case]:
    if pattern:
        return [case for case in CASES if re.search(pattern, case.name)]
    return [case for case in CASES if full or not case.slow]


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def record(checkout: Path, cases: Sequence[Case], given: Path, snapshots: Path) -> None:
    """In a process of its own, since a process can import only one checkout's package."""
    places = [str(checkout), str(given), str(snapshots)]
    command = [sys.executable, "-m", "tools.snapshots.record", *places]
    subprocess.run([*command, *(case.name for case in cases)], cwd=ROOT, check=True)


def snapshots_of_folder(checkout: Path, cases: Sequence[Case], given: Path) -> Path:
    """A folder may have been edited, so its snapshots are always made anew."""
    snapshots = given.parent / f"{checkout.name}-{digest(str(checkout).encode())}"
    for case in cases:
        shutil.rmtree(snapshots / case.key, ignore_errors=True)
    record(checkout, cases, given, snapshots)
    return snapshots


def snapshots_of_revision(revision: str, cases: Sequence[Case], given: Path) -> Path:
    package = git("rev-parse", "--short=12", f"{revision}:mmlu_post").decode().strip()
    snapshots = given.parent / package
    unrecorded = [case for case in cases if not (snapshots / case.key).exists()]
    if unrecorded:
        with tempfile.TemporaryDirectory() as checkout:
            archive = git("archive", revision, "mmlu_post")
            subprocess.run(["tar", "-x", "-C", checkout], input=archive, check=True)
            record(Path(checkout), unrecorded, given, snapshots)
    return snapshots


def snapshots_of(side: str, cases: Sequence[Case], given: Path) -> Path:
    if Path(side, "mmlu_post").is_dir():
        return snapshots_of_folder(Path(side).resolve(), cases, given)
    return snapshots_of_revision(side, cases, given)


def compare(cases: Sequence[Case], old: Path, new: Path, most_lines: int) -> int:
    """Prints the diffs and then their summary, and returns how many cases differ."""
    summary = []
    for case in cases:
        diffs = differences(old / case.key, new / case.key)
        for name, lines in diffs.items():
            print(f"=== {case.name}: {name}", *lines[:most_lines], sep="\n")
            if len(lines) > most_lines:
                print(f"... and {len(lines) - most_lines} more lines")
        if diffs:
            summary.append(f"{case.name}: {', '.join(diffs)}")
    print("", *summary, sep="\n")
    print(f"{len(summary)} of {len(cases)} cases differ.\nOld: {old}\nNew: {new}")
    return len(summary)


def main() -> int:
    options = parse_options()
    cases = chosen_cases(options.k, options.full)
    if options.list:
        for case in cases:
            print(case.name, *case.commands, sep="\n    ")
        return 0

    given = inputs.prepared(CACHE)
    runnable = [case for case in cases if inputs.are_at_hand(case, given)]
    if len(runnable) < len(cases):
        print(f"Left out {len(cases) - len(runnable)} cases that need the reference data.")
    if not runnable:
        sys.exit("There is no case to run. --list --full prints them all.")
    old = snapshots_of(options.old, runnable, given)
    new = snapshots_of(options.new, runnable, given)
    return 1 if compare(runnable, old, new, options.lines) else 0


if __name__ == "__main__":
    sys.exit(main())
