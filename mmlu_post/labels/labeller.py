"""The labels of one command. They are loaded, downloaded or found lacking only once."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Literal

from mmlu_post.core.run import Benchmark
from mmlu_post.io.download import Progress
from mmlu_post.labels.choose import (
    Labelling,
    LabelsArgument,
    added_labels,
    at_hand,
    labelling_for,
    with_added,
)
from mmlu_post.labels.label import Labels


class Labeller:
    def __init__(
        self,
        labels: LabelsArgument,
        add_labels: Sequence[str | os.PathLike[str]],
        progress: Callable[[str], AbstractContextManager[Progress]],
        alert: Callable[[str], None],
    ) -> None:
        self._labels, self._added = labels, added_labels(add_labels)
        self._progress, self._alert = progress, alert
        self._downloaded: Labelling | None = None

    def preload(self) -> None:
        """Load what takes no download, at a time when this process would only wait."""
        self._at_hand  # noqa: B018

    def __call__(self, benchmarks: list[Benchmark]) -> Labelling:
        """The labels for runs of these benchmarks."""
        added = self._added if benchmarks else Labels(())
        return with_added(self._without_added(benchmarks), added)

    @cached_property
    def _at_hand(self) -> Labels | Literal[False] | None:
        return at_hand(self._labels)

    def _without_added(self, benchmarks: list[Benchmark]) -> Labelling:
        earlier = self._downloaded
        if earlier and earlier.labels is None:
            return earlier
        with self._progress("Downloading labels") as progress:
            labels = earlier.labels if earlier else self._at_hand
            labelling = labelling_for(benchmarks, labels, progress)
        if labelling.status == "unavailable" or labelling.labels:
            self._downloaded = labelling
        if labelling.status == "unavailable":
            self._alert(labelling.reason)
        return labelling
