"""`make bench`: time mmlu-post against errorbars, taking turns, then on larger inputs."""

import argparse
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import inputs, reference
from benchmarks.measure import Command, peak_mib, seconds

_OURS = Path(sys.executable).with_name("mmlu-post")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def race(name: str, ours: Command, peer: Command, rounds: int, must: float, aim: float) -> float:
    memory = peak_mib(ours), peak_mib(peer)  # This also warms the file cache.
    times = [(seconds(ours), seconds(peer)) for _ in range(rounds)]
    our_time, peer_time = median(t for t, _ in times), median(t for _, t in times)
    ratio = our_time / peer_time
    goals = (f"{goal} {'met' if ratio <= goal else 'missed'}" for goal in (must, aim))
    sizes = (f"{mib:.0f} MiB" for mib in memory)
    row(name, f"{our_time:.2f} s", f"{peer_time:.2f} s", f"{ratio:.2f}", *goals, *sizes)
    return our_time


def alone(name: str, command: Command, rounds: int) -> None:
    memory = peak_mib(command)
    row(name, f"{median(seconds(command) for _ in range(rounds)):.2f} s", f"{memory:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the errorbars executable")
    parser.add_argument("--runs", type=Path, help="a folder with one folder for each mmlu run")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--no-scale", action="store_true", help="skip the larger inputs (2 GB)")
    arguments = parser.parse_args()
    if not arguments.runs and not reference.DATA.exists():
        parser.error("the reference data is absent; name a folder of runs, as in RUNS=results")
    folder = arguments.runs or reference.unpacked("full_runs") / "mmlu"
    runs = sorted({path.parent for path in folder.rglob("samples_*.jsonl")})
    if len(runs) < 2:
        parser.error(f"{folder} must hold two or more runs, each in a folder of its own")
    if reference.REDUX.exists():
        os.environ.setdefault("MMLU_POST_LABELS", str(reference.REDUX))
    peer, rounds = arguments.peer, arguments.rounds
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}\n")

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)

        def ours(command: str, *paths: Path) -> Command:
            return [_OURS, command, *paths, "-o", scratch / command]

        row("Command", "Ours", "Peer", "Ratio", "Must", "Aim", "Our memory", "Peer's memory")
        row(*"-" * 8)
        audit = race(
            "audit", ours("audit", runs[0]), [peer, "summarize", runs[0]], rounds, 1.0, 0.5
        )
        race(
            "compare", ours("compare", *runs[:2]), [peer, "compare", *runs[:2]], rounds, 0.65, 0.35
        )
        leaderboard = [peer, "leaderboard", folder]
        race(
            f"rank, {len(runs)} runs",
            ours("rank", folder),
            leaderboard,
            rounds // 2 + 1,
            0.33,
            0.15,
        )
        help_time = median(seconds([_OURS, "--help"]) for _ in range(rounds))
        print(f"\n--help takes {help_time:.2f} s, {help_time / audit:.2f} of the audit's time.\n")
        if arguments.no_scale:
            return
        row("Input", "Time", "Memory")
        row(*"-" * 3)
        alone("rank, 100 runs", ours("rank", inputs.linked_copies(runs, 100, scratch / "links")), 1)
        for name, change in (
            ("audit, ten times the prompts", inputs.ten_times_the_prompts),
            ("audit, ten times the rows", inputs.ten_times_the_rows),
            ("audit, 30 kB in each reply", inputs.long_reasoning),
        ):
            alone(name, ours("audit", inputs.rewritten(runs[0], change, scratch / "run")), 3)
            shutil.rmtree(scratch / "run")


if __name__ == "__main__":
    main()
