"""Read the chosen option out of a generated reply. No answer is better than a guess."""

import re
from collections.abc import Iterator, Sequence

from mmlu_post.subjects import LETTERS

# Answers stand at the start or the end; the middle of a long reply is deliberation.
_WINDOW = 1000
_SLACK = 40

_OPEN = r"[\s*_`\"'$(\[{（「]{0,8}"
_CLOSE = r"[*_`\"'$)\]}）」]{0,6}"
_BARE = re.compile(r"[\W_]{0,8}([A-Za-z])[\W_]{0,8}")
_LEADING = re.compile(
    rf"{_OPEN}([A-Z])(?:{_CLOSE}(?:[.:)\]）]{_CLOSE}(?=\s|$)|[ \t\r]*\n| [-–—] )|\*\*\s)"
)
_LISTED_OPTION = re.compile(
    r"(?:^[ *(\[-]{0,4}|\s\()([A-Z])[.:)\]]+\s|\s([B-Z])[.)] ", re.MULTILINE
)

_ANSWER_IS = (
    r"(?<!incorrect )(?<!wrong )(?<!not the )(?<!if the )"
    r"(?:answer|(?<!in)(?:correct|best|right) (?:option|choice)|antwort|réponse|respuesta|resposta"
    r"|risposta|jibu|ответ|答案|正解|答え|정답|উত্তর|उत्तर)"
    r"(?: (?:correcte|correcta|correta|corretta|sahihi))?[*\"]{0,2}"
    r"(?: (?:is|would be|should be|must be|ist|lautet|est|es|é|è|ni)\b ?[:：]?"
    r"| ?[:：是为為は은=>][:：]?)"
)
# A letter that starts a phrase ("A virus", "B cells", "D-glucose") or a list ("B or C") is no pick.
_ALONE = (
    rf"(?!{_CLOSE} ?(?:,|/|&|,? ?(?:or|and)) ?{_OPEN}[A-Z]\b)"
    r"(?=[*_`\"'$)\]}）」]*(?:[ \t\r]*(?:\n|$)|[.,:;!](?!\w)|[。，、：<]| ?です| [-–—(]"
    r"| (?:because|since|as)\b)|[)\]）]|\*\*)(?!['’]\w)"
)
_STATEMENT = re.compile(
    rf"(?i:(?P<final>final )?{_ANSWER_IS}{_OPEN}(?:(?:option|choice|letter) {_OPEN})?)"
    rf"(?P<letter>[A-Z]|(?<=\()[a-z](?=\))){_ALONE}"
)
_REVERSED_STATEMENT = re.compile(
    r"(?:^|(?<=[.\n,] )|(?<=\n)|(?<=[Oo]ption ))[*(]{0,3}(?P<letter>[A-Z])[*)]{0,3}"
    r" is (?:the (?:correct|best|right) (?:answer|option|choice)|correct(?=[.!]?\s*$))"
)
_BOXED = re.compile(r"\\boxed\{(?:\\(?:text|textbf|mathrm|mathbf)\{)?\(?(?P<letter>[A-Z])\)?\}")


def bare_letter(text: str, n_options: int) -> int | None:
    """The option that `text` names if it is one letter, give or take case and punctuation."""
    match = _BARE.fullmatch(text.strip())
    return _option(match[1], n_options) if match else None


def reextract(reply: str, choices: Sequence[str]) -> int | None:
    """The option that a reply opens with or states as its answer, if it commits to exactly one."""
    text = reply.rpartition("</think>")[2].strip()
    if text == "a" or text.startswith("<think>"):  # An article; reasoning that was cut off.
        return None
    if len(text) < 3 or _BARE.fullmatch(text):
        return bare_letter(text, len(choices))
    stated = list(_statements(text))
    letters = {letter for letter, final in stated if final}
    if not letters:
        letters = {letter for letter, _ in stated} | _opening(text, choices)
    return _option(letters.pop(), len(choices)) if len(letters) == 1 else None


def _option(letter: str, n_options: int) -> int | None:
    index = LETTERS.index(letter.upper())
    return index if index < n_options else None


def _statements(text: str) -> Iterator[tuple[str, bool]]:
    """Each letter that is called the answer, and whether it is called the final one."""
    windows = [(0, len(text))]
    if len(text) > 2 * _WINDOW:
        windows = [(0, _WINDOW), (len(text) - _WINDOW, len(text))]
    for start, end in windows:
        for pattern in (_STATEMENT, _REVERSED_STATEMENT, _BOXED):
            # The slack keeps the window's end from looking like the end of the reply.
            for match in pattern.finditer(text, start, end + _SLACK):
                if match.end() <= end:
                    final = pattern is _BOXED or bool(match.groupdict().get("final"))
                    yield match["letter"].upper(), final


def _opening(text: str, choices: Sequence[str]) -> set[str]:
    """The letter in "B. Some option", unless the reply recites options or is one ("C. elegans")."""
    match = _LEADING.match(text)
    if not match or (option := _option(match[1], len(choices))) is None:
        return set()
    others = (choice.strip() for index, choice in enumerate(choices) if index != option)
    if any(len(other) > len(match[0]) and text.startswith(other) for other in others):
        return set()
    listed = {a or b for a, b in _LISTED_OPTION.findall(text, match.end(), _WINDOW)}
    alone_on_its_line = _BARE.fullmatch(text.partition("\n")[0])
    recites = any(x != match[1] and _option(x, len(choices)) is not None for x in listed)
    return set() if recites and not alone_on_its_line else {match[1]}
