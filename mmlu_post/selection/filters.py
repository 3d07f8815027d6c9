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

    def for_first(self) -> "Filters":
        """Where two sides are chosen, the first of each option is for the first side."""
        return self._replace(
            texts=self.texts[:1], tasks=self.tasks[:1], names=self.names[:1], every_model=False
        )

    def for_others(self) -> "Filters":
        """The rest are for the other side. A single text or task is for both."""
        return self._replace(
            texts=self.texts[1:] or self.texts,
            tasks=self.tasks[1:] or self.tasks,
            names=self.names[1:],
            may_lack=True,
        )
