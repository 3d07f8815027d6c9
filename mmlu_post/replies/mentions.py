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
        option_text = _option_text(self.choice).lstrip("(-")
        rest = self.text[self.end : self.end + len(option_text) + 12].lower()
        bare = rest.lstrip(f"{_QUOTES}.:,-–—()（）：，、 \n")
        whole = (
            option_text
            and bare.startswith(option_text)
            and not re.match("[a-z0-9]", bare[len(option_text) :])
        )
        return len(rest) - len(bare) + len(option_text) if whole else 0


def mentions(text: str, choices: Sequence[str], start: int = 0) -> list[Mention]:
    named: list[Mention] = []
    for match in _LETTER.finditer(text, start):
        position = match.start()
        option = LETTERS.index(match[0].upper())
        if option >= len(choices):
            continue
        if named and position < named[-1].end + named[-1].quoted:
            continue  # The "A" of "D. Both A and B".
        if any(len(choice) > 3 and text.startswith(choice, position) for choice in choices):
            continue  # The "C" of "C. elegans".
        named.append(Mention(text, position, match.end(), LETTERS[option], choices[option]))
    return named[-_MOST:]


def last_text(text: str, choices: Sequence[str], start: int) -> list[Mention]:
    """The last place that holds an option's text, unless it is the text of several."""
    lower = text[start:].lower()
    named = []
    for letter, choice in zip(LETTERS, choices, strict=False):
        option_text = _option_text(choice)
        if option_text and (offset := lower.rfind(option_text)) >= 0:
            position = start + offset
            named.append(Mention(text, position, position + len(option_text), letter, ""))
    if not named:
        return []
    # Of "5" and "-5", which end together, the longer.
    last = max(named, key=lambda mention: (mention.end, -mention.start))
    alike = [
        mention for mention in named if mention.start == last.start and mention.end == last.end
    ]
    return [last] if len(alike) == 1 else []


def _option_text(choice: str) -> str:
    return choice.strip().rstrip(".。").strip(_QUOTES).lower()


@lru_cache(maxsize=256)  # Replies that loop repeat their words.
def _gloss(text: str) -> str:
    text = unicodedata.normalize("NFKC", _LETTER.sub("§", text)).lower()
    roles = (_ROLES[(token.lastindex or 0) - 1] for token in _TOKEN.finditer(text))
    return "".join(f"{role} " for role in roles if role != "filler")
