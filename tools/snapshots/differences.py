"""How two snapshots of a case differ."""

import difflib
from pathlib import Path


def differences(old: Path, new: Path) -> dict[str, list[str]]:
    """The lines of a unified diff, for each file that differs."""
    old_files, new_files = _files(old), _files(new)
    diffs = {}
    for name in sorted(old_files.keys() | new_files.keys()):
        if name not in new_files:
            diffs[name] = ["Only the old checkout writes this file."]
        elif name not in old_files:
            diffs[name] = ["Only the new checkout writes this file."]
        elif old_files[name] != new_files[name]:
            old_lines, new_lines = old_files[name].split("\n"), new_files[name].split("\n")
            diff = difflib.unified_diff(old_lines, new_lines, "old", "new", n=2, lineterm="")
            diffs[name] = list(diff)[2:]  # Without the two lines that name the files.
    return diffs


def _files(folder: Path) -> dict[str, str]:
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in paths}
