"""Find where a reply names an option, and gloss the words around each place.

A gloss has each word's role in `languages`, or "word", so one set of rules reads every language:
"Por tanto, la opción correcta es la " becomes "start so , option right is ".
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mmlu_post.core.samples import LETTERS
from mmlu_post.replies.languages import IN_WORD, LANGUAGES, Language
from mmlu_post.replies.patterns import lazy

_REACH = 80  # Characters on either side that bear on a mention.
_MOST = 50  # A reply with more is a formula or a loop, and only its end can conclude it.
_QUOTES = "*_`\"'$[]{}「」『』“”„‘«»【】"

# Not the pronoun, an initial, a unit or part of a formula.
_LETTER = lazy(
    r"[A-Z](?<![A-Za-zÀ-ɏ0-9_^\\°+-].)(?<![0-9+×] .)(?<![A-Z]\..)(?<!I(?= [a-z]))"
    r"(?![A-Za-zÀ-ɏḀ-ỿ0-9_^(]|['.-][A-Za-z0-9]| ?[=+×])"
    r"|[a-z](?=\))(?<=[ (].)(?<!\w\(.)|[a-z](?=\")(?<=\".)"
)
_SIGNS = {
    "letter": "§",
    "stop": r"[.;!。]|[<\[]/\w+[>\]]",
    "ask": r"\?",
    "line": r"\n[\s>•*-]*",
    "colon": r"[:=]|(?<=[a-z])>|[-–—](?= )",
    "comma": r"[,、]|\((?!\W?§|\W*$)",
    "either": "[/&]",
    "answer": r"\\(?:boxed|fbox)",
    "so": r"∴|\\therefore",
    "filler": rf"(?!'s )[ \t\r()#{re.escape(_QUOTES)}]|<(?=[a-z])|^>"
    r"|\\(?:text|math|bold)[a-z]*|\\[][(),; ]",
}
_ROLES = (*_SIGNS, *Language._fields, "word")
_WORDS = ("|".join(entry for entry in entries if entry) for entries in zip(*LANGUAGES, strict=True))
# One group a role. A word ends unless both sides of the place are within a spaced word.
_TOKEN = lazy(
    " *(?:"
    + "|".join(f"({sign})" for sign in _SIGNS.values())
    + rf"|(?:{'|'.join(f'({words})' for words in _WORDS)})(?:(?<!{IN_WORD})|(?!{IN_WORD}))"
    + rf"|({IN_WORD}+|.))"
)


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    letter: str
    choice: str

    @cached_property
    def before(self) -> str:
        """What leads up to the letter, from the start of its sentence at most."""
        since = max(self.start - _REACH, 0)
        since = max(since, *(self.text.rfind(stop, since, self.start) for stop in (". ", "。")))
        return ("" if since else "start ") + _gloss(self.text[since : self.start])

    @cached_property
    def after(self) -> str:
        """What follows the letter and any quotation of its option."""
        since = self.end + self.quoted
        ends = since + _REACH >= len(self.text)
        return _gloss(self.text[since : since + _REACH]) + ("end " if ends else "")

    @cached_property
    def quoted(self) -> int:
        """The length of the option's own text after the letter, if it is there."""
        own = _own_text(self.choice).lstrip("(-")
        rest = self.text[self.end : self.end + len(own) + 12].lower()
        bare = rest.lstrip(f"{_QUOTES}.:,-–—()（）：，、 \n")
        whole = own and bare.startswith(own) and not re.match("[a-z0-9]", bare[len(own) :])
        return len(rest) - len(bare) + len(own) if whole else 0


def mentions(text: str, choices: Sequence[str], start: int = 0) -> list[Mention]:
    found: list[Mention] = []
    for match in _LETTER.finditer(text, start):
        position, option = match.start(), LETTERS.index(match[0].upper())
        # Neither the "A" of "D. Both A and B", nor the "C" of "C. elegans".
        if option >= len(choices) or (found and position < found[-1].end + found[-1].quoted):
            continue
        if not any(len(choice) > 3 and text.startswith(choice, position) for choice in choices):
            found.append(Mention(text, *match.span(), LETTERS[option], choices[option]))
    return found[-_MOST:]


def last_text(text: str, choices: Sequence[str], start: int) -> list[Mention]:
    """The last place that holds an option's text, unless it is the text of several."""
    lower = text[start:].lower()
    places: dict[tuple[int, int], str] = {}
    for letter, choice in zip(LETTERS, choices, strict=False):
        if (own := _own_text(choice)) and (position := lower.rfind(own)) >= 0:
            # Of "5" and "-5", which end together, the longer.
            place = (position + len(own), -position)
            places[place] = "" if place in places else letter
    if not places or not (letter := places[max(places)]):
        return []
    end, negated_start = max(places)
    return [Mention(text, start - negated_start, start + end, letter, "")]


def _own_text(choice: str) -> str:
    return choice.strip().rstrip(".。").strip(_QUOTES).lower()


@lru_cache(maxsize=256)  # Replies that loop repeat their words.
def _gloss(text: str) -> str:
    text = unicodedata.normalize("NFKC", _LETTER.sub("§", text)).lower()
    roles = (_ROLES[(token.lastindex or 0) - 1] for token in _TOKEN.finditer(text))
    return "".join(f"{role} " for role in roles if role != "filler")
