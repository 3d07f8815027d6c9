"""A cell of the grid before it is read."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.core.findings import Finding, voiding
from mmlu_post.core.run import Run
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.privacy import path_parts, without_owners
from mmlu_post.readers.source import Source, Wanted


class Chosen(NamedTuple):
    source: Source
    wanted: Wanted
    findings: tuple[Finding, ...] = ()  # About the choice.
    name: str | None = None  # What the user calls it.
    reruns: tuple[Source, ...] = ()  # To be pooled with it.

    @property
    def files(self) -> list[Location]:
        return [file for source in (self.source, *self.reruns) for file in source.files]

    def read(self) -> Run:
        run = self.source.read(self.wanted).renamed(self.name and mended(self.name))
        # Two, since lm-eval makes a folder for the model inside the one that the user named.
        paths = (f"./{file.path}" for file in self.source.files[:1])
        folders = [mended(name) for path in paths for name in reversed(path_parts(path)[:-1])]
        choices = tuple(
            dict.fromkeys((*run.choices, *(f for f in self.findings if not f.voids_score)))
        )
        reruns = tuple(source.read(self.wanted) for source in self.reruns)
        run = dataclasses.replace(
            run, log_folders=without_owners(folders)[:2], choices=choices, reruns=reruns
        )
        return run.with_findings(voiding(self.findings, ()))  # These go wherever the run does.

    def noting(self, findings: Sequence[Finding]) -> "Chosen":
        return self._replace(findings=(*self.findings, *findings))
