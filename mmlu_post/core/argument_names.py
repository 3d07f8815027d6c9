"""Say briefly how the values of one model argument differ, as in "steps=64" or "alpha=-5"."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, takewhile

# By name, with a dot before that of a nested one. They hold no secret, and no path's owner.
Arguments = Mapping[str, str]

_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_ENDING = re.compile(r"\.[A-Za-z]+\d?$")
_SLASH = re.compile(r"(?<!<)/")  # That of "</think>" is no path's.
# Between the words of a path. Before a digit, a hyphen may be a sign and a dot a decimal point.
_BEFORE_GAP = re.compile(r"(?=/|[-.][A-Za-z])")
# A word and its number, as in a file's name. A hyphen may be a sign, or only stand between them.
_SETTING = re.compile(
    rf"(?<![A-Za-z\d])(?P<word>[A-Za-z]+)(?P<gap>[_=]?)(?P<number>-?{_NUMBER})(?![A-Za-z\d])"
)


def phrases_for(name: str, values: Sequence[str | None]) -> list[str | None]:
    """For each run; None for one that lacks the argument."""
    # The outer name says what was turned on, where some runs do without it.
    label = name if None in values else name.rpartition(".")[2]
    distinct = list(dict.fromkeys(value for value in values if value is not None))
    tails = _shortest_tails(distinct)
    phrases = _by_numbers(tails) or [f"{label}={tail}" for tail in differing_parts(tails)]
    by_value = dict(zip(distinct, phrases, strict=True))
    return [None if value is None else by_value[value] for value in values]


def every_phrase(arguments: Arguments) -> Iterator[str]:
    """All that `phrases_for` may say of these, whatever the other runs are."""
    for name, value in arguments.items():
        folders = _SLASH.split(value)
        tails = ["/".join(folders[start:]) for start in range(len(folders))]
        for part in (*tails, *_parts_of(value)):
            yield f"{name}={part}"
            yield f"{name.rpartition('.')[2]}={part}"
        for setting in _SETTING.finditer(_ENDING.sub("", value)):
            yield f"{setting['word']}={_plain(setting['number'])}"
            if not setting["gap"] and setting["number"].startswith("-"):
                # With the space it fits only in part, so a run that has this very value goes first.
                yield f"{setting['word']}={_plain(setting['number'][1:])} "


def differing_parts(files: Sequence[str]) -> list[str]:
    """Distinct paths of files, without the words that all begin or end with."""
    if len(files) < 2 or not all(map(_ENDING.search, files)):
        return list(files)
    words = [_words(file) for file in files]
    start = _n_shared(words)
    n_at_end = _n_shared([of_file[::-1] for of_file in words])
    parts = [_joined(of_file[start : len(of_file) - n_at_end]) for of_file in words]
    # A part that another file has too would choose both in a --run.
    n_files_with = Counter(part for file in files for part in _parts_of(file))
    return parts if all(n_files_with[part] == 1 for part in parts) else list(files)


def _words(path: str) -> list[str]:
    """Each with the gap before it."""
    return _BEFORE_GAP.split(path)


def _joined(words: Sequence[str]) -> str:
    text = "".join(words)
    return text[1:] if _BEFORE_GAP.match(text) else text


def _n_shared(words: Sequence[Sequence[str]]) -> int:
    """How many all begin with."""
    columns = zip(*words, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))


def _parts_of(path: str) -> set[str]:
    """Every stretch of its words, if it is a file's."""
    words = _words(path) if _ENDING.search(path) else []
    return {_joined(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)}


def _shortest_tails(paths: Sequence[str]) -> list[str]:
    """With as many folders as it takes to keep them apart."""
    depth = 1
    while True:
        tails = ["/".join(_SLASH.split(path)[-depth:]) for path in paths]
        if len(set(tails)) == len(paths):
            return tails
        depth += 1


def _by_numbers(texts: Sequence[str]) -> list[str]:
    """Nothing, unless the texts differ only in the numbers that follow their words."""
    stems = [_ENDING.sub("", text) for text in texts]
    if len(stems) < 2 or len({_SETTING.sub(r"\g<word>", stem) for stem in stems}) > 1:
        return []
    differing = []
    for settings in zip(*(_SETTING.finditer(stem) for stem in stems), strict=False):
        numbers = [_plain(setting["number"]) for setting in settings]
        if all(setting["number"].startswith("-") and not setting["gap"] for setting in settings):
            numbers = [number.lstrip("-") for number in numbers]
        if len(set(numbers)) > 1:
            differing.append([f"{settings[0]['word']}={number}" for number in numbers])
    phrases = [", ".join(parts) for parts in zip(*differing, strict=True)]
    return phrases if len(set(phrases)) == len(texts) else []


def _plain(number: str) -> str:
    return re.sub(r"\.0+$", "", number)
