"""The cases: command lines, run in a folder that holds what `inputs.py` prepares."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tools.snapshots.places import digest


@dataclass(frozen=True)
class Case:
    name: str
    commands: tuple[str, ...]
    slow: bool = False
    files: Mapping[str, str] = field(default_factory=dict)  # Written before the first command.

    @property
    def key(self) -> str:
        """Changes with the case, so that no snapshot of an earlier form is taken for it."""
        return f"{self.name}.{digest(repr((self.commands, self.files)).encode())[:6]}"


def quick(name: str, *commands: str) -> Case:
    return Case(name, commands)


def slow(name: str, *commands: str) -> Case:
    return Case(name, commands, slow=True)


def on_readme(name: str, *commands: str, slow: bool = False) -> Case:
    readme = "---\nlicense: mit\n---\n# A model\n\nIts story.\n\n## Licence\n\nMIT.\n"
    return Case(name, commands, slow, {"README.md": readme})


def in_every_form(command: str, *more_formats: str) -> list[str]:
    formats = ("markdown", "csv", "latex", "methods", *more_formats)
    printed = [f"{command} --format {name}" for name in formats]
    return [*printed, f"{command} --json --figure figure.png --figure figure.pdf"]


LABELS = "--labels made/labels.csv"
REDUX = "--labels redux"
BASE = "sample/runs/google__flan-t5-base"
INT8 = "sample/quantised/quantised__flan-t5-base-int8"
INT3 = "sample/quantised/quantised__flan-t5-base-int3"

# Each kind of grid has the models base, same, worse and better.
GRIDS = ("mmlu", "gsm8k", "suite", "others", "perplexity", "scores", "suite-scores", "many")
MAIN_GRIDS = GRIDS[:4]
FAULTS = ("missing", "shots", "part", "one-worse", "mixed", "extra", "unreadable", "void")


def grid_cases(grid: str) -> Iterator[Case]:
    """Every command on one kind of grid."""
    folder, base = f"made/{grid}", f"made/{grid}/base"
    options = f"{LABELS} --unpaired" if "scores" in grid else LABELS
    commands = {
        "audit": f"audit {base} {LABELS}",
        "compare": f"compare {base} {folder}/worse --max-drop 3 {options}",
        "candidates": f"compare {base} {folder} --max-drop 5 {options}",
        "rank": f"rank {folder} {options}",
    }
    for name, command in commands.items():
        yield quick(f"{name}-{grid}", command)
        more_formats = ["comment"] if command.startswith("compare") else []
        yield slow(f"{name}-{grid}-forms", *in_every_form(command, *more_formats))
    yield quick(f"card-{grid}", f"card {folder}/same --baseline {base} {LABELS}")
    yield on_readme(f"card-{grid}-readme", f"card {base} --readme README.md {LABELS}", slow=True)


def fault_cases(grid: str) -> Iterator[Case]:
    base, folder = f"made/{grid}/base", f"made/odd-{grid}"
    for fault in FAULTS:
        command = f"compare {base} {folder}/{fault} --max-drop 5 {LABELS}"
        yield quick(f"compare-{grid}-{fault}", command)
    yield quick(f"candidates-{grid}-faults", f"compare {base} {folder} --max-drop 5 {LABELS}")


CASES = [
    *(case for grid in GRIDS for case in grid_cases(grid)),
    *(case for grid in ("suite", "others") for case in fault_cases(grid)),
    *(quick(f"trend-{grid}", f"trend made/steps-{grid} {LABELS}") for grid in MAIN_GRIDS),
    quick("audit-sample", f"audit {BASE} --baseline-file baseline.parquet"),
    quick("compare-sample", f"compare {BASE} {INT8} --tie 4 --max-drop 4 --min-recovery 97"),
    quick("candidates-sample", f"compare {BASE} sample/quantised --max-drop 4 --max-changed 5"),
    quick("compare-sample-planned", f"compare {BASE} sample/planned"),
    quick("rank-sample", "rank sample/runs --by subject"),
    quick("suspects-sample", "suspects sample/runs"),
    quick("card-sample", f"card {INT8} --baseline {BASE} --task all --tie 4"),
    quick("plan-sample", f"plan {BASE} --questions 60"),
    quick("runs-sample", "runs sample"),
    quick("margin", "margin 70 71.5 90"),
    quick("labels", "labels --export labels.csv"),
    slow("audit-replay", f"audit replays/gpt-4o {REDUX}"),
    slow("compare-replay", f"compare replays/gpt-4o replays/opus --max-drop 1 {REDUX}"),
]
