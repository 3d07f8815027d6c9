"""Turn a reviewer's free-form correction into options, or into nothing."""

import re
from functools import lru_cache

from mmlu_post.labels.label import SEVERAL_CORRECT, WRONG_KEY
from mmlu_post.model.subjects import LETTERS

_SEPARATOR = re.compile(r"""[\s,;/&()\[\]"']+|\b(?:and|or)\b""", re.IGNORECASE)
_OPTION = re.compile(r"([0-9]{1,2})(?:[.,]0+)?(?:[Ee]\+0+)?|([A-Za-z])\.?")


@lru_cache
def parse_option(text: str, n_options: int) -> int | None:
    """An index from 0 or a letter. Spreadsheets and pandas write the index 2 as 2.0 or 2,0."""
    match = _OPTION.fullmatch(text)
    if not match:
        return None
    index = int(match[1]) if match[1] else LETTERS.index(match[2].upper())
    return index if index < n_options else None


def corrected_keys(
    error_type: str, correction: str | None, key: int | None, n_options: int
) -> tuple[int, ...] | None:
    """The options that are right according to a correction, if it says so beyond doubt.

    Under any other error type the field holds prose, an echo of the key, or the true answer as a
    value, where "2" is not option 2.
    """
    if correction is None or error_type not in (WRONG_KEY, SEVERAL_CORRECT):
        return None
    single = error_type == WRONG_KEY and _OPTION.fullmatch(correction)
    words = [correction] if single else _SEPARATOR.split(correction)
    parsed = {parse_option(word, n_options) for word in words if word}
    options = tuple(sorted(option for option in parsed if option is not None))
    if len(options) < len(parsed):
        return None
    if error_type == SEVERAL_CORRECT:
        return options if len(options) > 1 else None
    return options if options and key not in options else None
