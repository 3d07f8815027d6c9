"""Folders that hold nothing but copies of calls, as a backup does."""

import filecmp
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import note
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.privacy import public_path
from mmlu_post.readers.find import Place
from mmlu_post.readers.source import Reported, Source


class _Call(NamedTuple):
    """Equal for a run and its copy. lm-eval records when it began, to the millisecond."""

    model_key: str | None
    date: str
    tasks: tuple[str, ...]
    reported: Reported | None


def without_copied_folders(place: Place) -> Place:
    """Of two that are alike, the one with the shorter path stays."""
    in_folder = defaultdict(list)
    for source in place.sources:
        in_folder[source.path.parent].append(source)

    def merit(folder: Location) -> tuple[int, int]:
        n_files = sum(1 + len(source.files) for source in in_folder[folder])
        return -n_files, len(str(folder))

    originals: dict[_Call | None, Source] = {}
    copied = []
    for folder in sorted(in_folder, key=merit):
        sources = in_folder[folder]
        if all(_is_copy(source, originals.get(_call_of(source))) for source in sources):
            copied.append(folder)
        else:
            originals.update({call: source for source in sources if (call := _call_of(source))})
    return _without(place, copied) if copied else place


def _call_of(source: Source) -> _Call | None:
    date = source.settings.date
    return _Call(source.model_key, date, source.tasks, source.reported) if date else None


def _is_copy(source: Source, original: Source | None) -> bool:
    if original is None or source.settings != original.settings:
        return False
    if not source.has_samples:
        return True
    if len(source.files) != len(original.files):
        return False
    return all(map(_are_alike, source.files, original.files))


def _are_alike(file: Location, other: Location) -> bool:
    """Files that are not on disk are only known to be copies once they have been read."""
    if not (file.is_on_disk and other.is_on_disk):
        return False
    try:
        return filecmp.cmp(file.path, other.path, shallow=False)
    except OSError:
        return False


def _without(place: Place, folders: Sequence[Location]) -> Place:
    names = listed(public_path(folder.under(place.root)) for folder in folders)
    message = f"Left out {names}, for holding only copies of calls that are already counted."
    copied = set(folders)
    return place._replace(
        sources=[source for source in place.sources if source.path.parent not in copied],
        findings=[*place.findings, note("duplicate_runs", message)],
    )
