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

    @property
    def title(self) -> str:
        """Of its task, or of the one part of it that is wanted."""
        if len(self.wanted.tasks) == 1:
            return self.wanted.tasks[0]
        return self.source.title or self.source.settings.task or "the run"

    def read(self) -> Run:
        run = self.source.read(self.wanted).renamed(self.name and mended(self.name))
        choices = [finding for finding in self.findings if not finding.voids_score]
        run = dataclasses.replace(
            run,
            log_folders=_log_folders(self.source),
            arguments=self.source.arguments or run.arguments,
            server=self.source.server or run.server,
            choices=tuple(dict.fromkeys([*run.choices, *choices])),
            reruns=tuple(source.read(self.wanted) for source in self.reruns),
        )
        return run.with_findings(voiding(self.findings, ()))  # These go wherever the run does.

    def noting(self, findings: Sequence[Finding]) -> "Chosen":
        return self._replace(findings=(*self.findings, *findings))


def _log_folders(source: Source) -> tuple[str, ...]:
    """The inner two, since lm-eval makes a folder for the model inside the one that was named."""
    folders = path_parts(f"./{source.files[0].path}")[:-1] if source.files else []
    return without_owners([mended(name) for name in reversed(folders)])[:2]
