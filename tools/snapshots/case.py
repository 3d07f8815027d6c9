"""A case, and the ways to write one down."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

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


_README = "---\nlicense: mit\n---\n# A model\n\nIts story.\n\n## Licence\n\nMIT.\n"


def quick(name: str, *commands: str) -> Case:
    return Case(name, commands)


def slow(name: str, *commands: str) -> Case:
    return Case(name, commands, slow=True)


def with_readme(case: Case, readme: str = _README) -> Case:
    return replace(case, files={"README.md": readme})


def in_every_form(command: str) -> list[str]:
    formats = ["markdown", "csv", "latex", "methods"]
    if command.startswith("compare"):
        formats.append("comment")
    printed = [f"{command} --format {name}" for name in formats]
    return [*printed, f"{command} --json", f"{command} -q --figure figure.png --figure figure.pdf"]
