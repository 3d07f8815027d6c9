"""Count the replies in which a task's filter found nothing."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from mmlu_post.core.scoring import Unread
from mmlu_post.readers.lm_eval.answers import extracted_of, replies_of
from mmlu_post.readers.lm_eval.records import Record


class FilterCount(Struct):
    """Of one filter, on one task."""

    n: int = 0
    n_empty: int = 0  # The reply itself is, which is no fault of the filter's.
    n_unread: int = 0

    def add(self, record: Record, scores: Sequence[object], fallbacks: Collection[str]) -> None:
        self.n += 1
        extracted = extracted_of(record)
        if extracted is not None and not isinstance(extracted, str):
            return
        text = (extracted or "").strip().casefold()
        # Nothing may be the right answer, as to a question that has none.
        if (text and text not in fallbacks) or 1 in scores:
            return
        reply = str(replies_of(record)[0]).casefold()
        if not reply.strip():
            self.n_empty += 1
        elif not (text and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", reply)):
            self.n_unread += 1  # A fallback such as 0 may also be what the reply says.


def unread_in(counts: Sequence[FilterCount]) -> Unread | None:
    """None if there are none, or most replies are empty: then the rest tell little."""
    n = sum(count.n for count in counts)
    n_empty = sum(count.n_empty for count in counts)
    n_unread = sum(count.n_unread for count in counts)
    if not n_unread or 2 * n_empty > n:
        return None
    return Unread(n_unread, among=n - n_empty)
