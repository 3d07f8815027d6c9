"""Find the runs that have a term, or a part of one, without going through them all each time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from itertools import pairwise

from mmlu_post.readers.source import Source

_SCANS_BEFORE_SORTING = 50  # Sorting costs about as much as these.
_SORTED_LENGTH = 32  # Of each ending. A longer word is looked up by its start.


class Terms:
    def __init__(self, terms_of: Mapping[Source, Iterable[str]]) -> None:
        self._having: dict[str, set[Source]] = defaultdict(set)
        for source, terms in terms_of.items():
            for term in terms:
                self._having[term].add(source)
        self._n_searches = 0

    def having(self, term: str) -> Set[Source]:
        return self._having.get(term, frozenset())

    def having_part(self, word: str) -> Set[Source]:
        """Part of a name will do, but not part of a number: step1000 is not step10000."""
        self._n_searches += 1
        is_often = self._n_searches > _SCANS_BEFORE_SORTING
        terms = self._that_may_hold(word) if is_often else self._having
        return {source for term in terms if _holds(term, word) for source in self._having[term]}

    def _that_may_hold(self, word: str) -> set[str]:
        start = word[:_SORTED_LENGTH]
        endings, terms_by_ending = self._endings, self._terms_by_ending
        terms: set[str] = set()
        for position in range(bisect_left(endings, start), len(endings)):
            if not endings[position].startswith(start):
                break
            terms.update(terms_by_ending[endings[position]])
        return terms

    @cached_property
    def _terms_by_ending(self) -> dict[str, list[str]]:
        terms = defaultdict(list)
        for term in self._having:
            for position, (before, first) in enumerate(pairwise(f" {term}")):
                if not (before + first).isdecimal():
                    terms[term[position : position + _SORTED_LENGTH]].append(term)
        return terms

    @cached_property
    def _endings(self) -> list[str]:
        return sorted(self._terms_by_ending)


def _holds(term: str, word: str) -> bool:
    start = term.find(word)
    while start >= 0:
        if not _splits_number(term, start) and not _splits_number(term, start + len(word)):
            return True
        start = term.find(word, start + 1)
    return False


def _splits_number(term: str, position: int) -> bool:
    return 0 < position < len(term) and term[position - 1 : position + 1].isdecimal()
