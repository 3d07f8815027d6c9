"""What a --run text fits."""

import re
from collections.abc import Sequence, Set

from mmlu_post.core.argument_names import every_phrase
from mmlu_post.core.run import default_name
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.readers.source import Source
from mmlu_post.selection.sources import facts_of
from mmlu_post.selection.terms import Terms

_MARK = "calls="
_COLON_IN_TIME = re.compile(r"(?<=\d\d):(?=\d\d)")  # File names have a hyphen there.


class Matcher:
    """Tries texts on some of the sources under a root."""

    def __init__(self, sources: Sequence[Source], root: Location) -> None:
        self._position = {source: position for position, source in enumerate(sources)}
        self._terms = Terms({source: _terms(source, root) for source in sources})
        self._marks = Terms({source: [mark_of(source) or ""] for source in sources})

    def fitting(self, text: str) -> list[Source]:
        """Those that the whole text fits; failing that, those that all its words fit."""
        return sorted(self._fitting(text), key=self._position.__getitem__)

    def _fitting(self, text: str) -> Set[Source]:
        text = _COLON_IN_TIME.sub("-", mended(text).lower().strip())
        if text.startswith(_MARK):
            return self._marks.having(text)
        if by_whole_text := self._terms.having(text) or self._terms.having_part(text):
            return by_whole_text
        remaining: Set[Source] = self._position.keys()
        for word in text.replace(", ", " ").split():
            exact = _both(remaining, self._terms.having(word))
            remaining = exact or _both(remaining, self._terms.having_part(word))
        return remaining


def _both(some: Set[Source], others: Set[Source]) -> set[Source]:
    fewer, more = sorted((some, others), key=len)
    return {source for source in fewer if source in more}


def mark_of(source: Source) -> str | None:
    """Shared by the calls of one run, for when nothing else tells them from another's."""
    part = source.parts[0].part
    return _MARK + part.key if part else None


def _terms(source: Source, root: Location) -> list[str]:
    """All that --run may name a run by."""
    settings = source.settings
    (facts,) = facts_of([source])
    stated = [fact for fact in facts.values() if fact]
    values = [fact.partition("=")[2] for fact in stated]
    name, shots = default_name(settings), settings.num_fewshot
    terms = [
        *stated,
        *values,
        name,
        name.split("/")[-1],
        f"shots={shots}",
        f"num_fewshot={shots}",
        f"{shots}shot",
        source.time,
        source.path.under(root),
        *(f"{argument}={value}" for argument, value in settings.model_args.items()),
        *every_phrase({**settings.model_args, **source.arguments}),
        *str(settings.task).split("_")[1:],
        *source.tasks,
    ]
    return [mended(term).lower() for term in terms if term]
