"""What a --run text fits."""

import re
from collections.abc import Sequence

from mmlu_post.core.argument_names import every_phrase
from mmlu_post.core.run import default_name
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.readers.source import Source
from mmlu_post.selection.sources import facts_of, first_that_fits

_MARK = "calls="
_COLON_IN_TIME = re.compile(r"(?<=\d\d):(?=\d\d)")  # File names have a hyphen there.


class Matcher:
    """Tries texts on some of the sources under a root."""

    def __init__(self, sources: Sequence[Source], root: Location) -> None:
        self._sources = sources
        self._terms = {source: _terms(source, root) for source in sources}

    def fitting(self, text: str) -> list[Source]:
        """Those that the whole text fits; failing that, those that all its words fit."""
        text = _COLON_IN_TIME.sub("-", mended(text).lower().strip())
        if text.startswith(_MARK):
            return [source for source in self._sources if mark_of(source) == text]
        if by_whole_text := self._with_word(self._sources, text):
            return by_whole_text
        remaining = list(self._sources)
        for word in text.replace(", ", " ").split():
            remaining = self._with_word(remaining, word)
        return remaining

    def _with_word(self, sources: Sequence[Source], word: str) -> list[Source]:
        # Part of a name will do, but not part of a number: step1000 is not step10000.
        part = re.compile(rf"(?!(?<=\d)\d){re.escape(word)}(?!(?<=\d)\d)")
        return first_that_fits(
            sources,
            lambda source: word in self._terms[source],
            lambda source: any(map(part.search, self._terms[source])),
        )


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
