"""What the user asked for with --run, --task, --name, --filter, --metric and --pool."""

from collections.abc import Sequence
from typing import NamedTuple

from mmlu_post.readers.source import Wanted


class Filters(NamedTuple):
    """Of a folder's runs, those that fit any of the texts and any of the tasks are wanted."""

    texts: Sequence[str] = ()
    tasks: Sequence[str] = ()
    names: Sequence[str] = ()
    wanted: Wanted = Wanted()
    may_lack: bool = False  # A task of a list, as a candidate may.
    every_model: bool = False  # Also one that lacks MMLU, in a folder where others have it.
    pool: bool = False

    @classmethod
    def of(
        cls,
        *,
        texts: Sequence[str],
        tasks: Sequence[str],
        names: Sequence[str],
        filter: str | None,
        metric: str | None,
        pool: bool,
    ) -> "Filters":
        """An empty text, such as a script's unset variable, asks for nothing."""
        return cls(
            texts=texts if any(texts) else (),
            tasks=[task for task in tasks if task],
            names=names,
            wanted=Wanted(filter=filter or None, metric=metric or None),
            pool=pool,
        )

    def split(self) -> tuple["Filters", "Filters"]:
        """For a first run, and for the others. A single text or task applies to them all."""
        texts, tasks, names = self[:3]
        first = self._replace(texts=texts[:1], tasks=tasks[:1], names=names[:1], every_model=False)
        return first, self._replace(
            texts=texts[1:] or texts, tasks=tasks[1:] or tasks, names=names[1:], may_lack=True
        )
