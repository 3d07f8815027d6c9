"""Read the chosen option out of a generated reply. No answer is better than a guess.

A reply counts if it is a bare letter, opens with one ("B. Paris"), states one ("the answer is B")
or quotes one option, and nothing else in it hedges, retracts or contradicts that.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mmlu_post.model.subjects import LETTERS

# Answers stand at the start or the end; the middle of a long reply is deliberation.
_WINDOW = 1000

_THINKING_STARTS = ("<think", "<reasoning>", "[THINK]", "<|channel|>analysis")
_THINKING_ENDS = ("</think>", "</thinking>", "</reasoning>", "[/THINK]", "final<|message|>")
_END_TOKENS = ("<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<|return|>", "<end_of_turn>", "</s>")

_OPEN = r"[\s*_`\"'$(\[{（「]{0,8}"
_CLOSE = r"[*_`\"'$)\]}）」]{0,6}"
_BARE = re.compile(r"[\W_]{0,8}(?:[Oo]ption )?([A-Za-z])[\W_]{0,8}")
# "A:" is left out, since the flan prompts use it for "Answer:".
_LEADING = re.compile(
    rf"{_OPEN}(?!A:)([A-Z]|[a-z](?=\)))"
    rf"(?:{_CLOSE}(?:[.:)\]）]{_CLOSE}(?=\s|$)|[ \t\r]*\n| [-–—] )|\*\*\s)"
)
_LISTED_OPTION = re.compile(
    r"(?:\n[ *(\[-]{0,4}|\s\(|\s(?=[B-Z][.)] ))([A-Za-z])(?:[.:)\]]+\s|$|\n)"
)
_NEXT_QUESTION = re.compile(r"\n\s{0,4}(?:Q|Question ?\d{0,3}):|\n[^\n]{0,300}\?\s{1,4}\(?A[.)] ")

_ANSWER_IS = (
    r"(?:answer|(?:correct|best|right) (?:option|choice)|antwort|réponse|respuesta|resposta"
    r"|risposta|jibu|ответ|答案|正解|答え|정답|উত্তর|उत्तर)"
    r"(?: (?:correcte|correcta|correta|corretta|sahihi))?[*\"]{0,2}"
    r"(?: (?:is|would be|should be|must be|ist|lautet|est|es|é|è|ni)\b ?[:：]?"
    r"| ?[:：是为為は은=>\n][:：]?)"
)
# A letter that starts a phrase ("A virus", "B cells", "D-glucose") or a list ("B or C") is no pick.
_ALONE = (
    rf"(?!{_CLOSE}(?: \([^)]{{1,80}}\))? ?(?:,|/|&|,? ?(?:or|and)) ?{_OPEN}[A-Z]\b)"
    r"(?=[*_`\"'$)\]}）」]*(?:[ \t\r]*(?:\n|$)|[.,:;!](?!\w)|[。，、：<]| ?です| [-–—(]"
    r"| (?:because|since|as)\b)|[)\]）]|\*\*)(?!['’]\w)"
)
_STATEMENTS = (
    re.compile(
        rf"(?<![A-Za-z])(?i:(?P<final>final )?{_ANSWER_IS}{_OPEN}"
        rf"(?:(?:option|choice|letter) {_OPEN})?)"
        rf"(?P<letter>[A-Z]|(?<=\()[a-z](?=\))|[b-z](?=\.?$)){_ALONE}"
    ),
    re.compile(
        r"(?=[*(A-Z])(?:^|(?<=[.,] )|(?<=\n)|(?<=[Oo]ption ))"
        r"(?P<final>)[*(]{0,3}(?P<letter>[A-Z])[*)]{0,3}"
        r" is (?:the (?:correct|best|right) (?:answer|option|choice)|correct(?=[.!]?$))"
    ),
    re.compile(r"(?P<final>\\boxed)\{(?:\\(?:text|math)[a-z]{0,2}\{)?\(?(?P<letter>[A-Z])\)?\}"),
)
# Earlier in its clause, these make a statement a supposition, a denial or an instruction.
_HEDGE = re.compile(
    r"(?i)(?:\b(?:maybe|perhaps|might|if|whether|suppose|assum\w+|not|incorrect|wrong|initial\w*"
    r"|find|determine|choose|select|identify)\b|n['’]t\b)(?:(?!\bso\b)[^.,;:!?\n])*$"
)
_SECOND_THOUGHTS = re.compile(
    r"\b(?i:wait|hmm+|on second thought|let me (?:re|double|check)"
    r"|that(?:'s| is) (?:wrong|incorrect))"
    r"|\b(?:actually|should be|go with|rather|instead),? \(?[A-Z](?:[.)]|$)"
)
_QUOTED_OPTION = re.compile(r"[:：][ *]{0,3}\n\s{0,4}\*{0,2}([A-Z])[.)]\*{0,2} ([^\n]+)")
_REJECTION = re.compile(r"(?i)\b(?:incorrect|wrong|not (?:correct|right))\b")


class _Statement(NamedTuple):
    letter: str
    final: bool
    end: int


def bare_letter(text: str, n_options: int) -> int | None:
    """The option that `text` names if it is one letter, give or take case and punctuation."""
    match = _BARE.fullmatch(text.strip())
    return _option(match[1], n_options) if match else None


def reextract(reply: str, choices: Sequence[str]) -> int | None:
    """The option that a reply commits to, if there is exactly one."""
    text = _without_thinking(reply) if len(reply) > 3 else reply.strip()
    if text == "a":  # The article, in a reply that was cut off.
        return None
    if len(text) < 3 or _BARE.fullmatch(text):
        return bare_letter(text, len(choices))
    if len(text) > 2 * _WINDOW:
        # The x keeps a word that is cut from passing for a letter.
        text = f"{text[:_WINDOW]}x\n\nx{text[-_WINDOW:]}"
    # A base model may go on to make up another question, and answer that.
    if (run_on := _NEXT_QUESTION.search(text)) and (own := text[: run_on.start()].strip()):
        pick = bare_letter(own, len(choices)) if _BARE.fullmatch(own) else _read(own, choices)
        if pick is not None or _LEADING.match(text):
            return pick
    return _read(text, choices)


def _without_thinking(reply: str) -> str:
    """What follows any reasoning; nothing, if the reasoning never ends."""
    for mark in _THINKING_ENDS:
        reply = reply.rpartition(mark)[2]
    for token in _END_TOKENS:
        reply = reply.partition(token)[0]
    text = reply.strip()
    return "" if text.startswith(_THINKING_STARTS) else text


def _read(text: str, choices: Sequence[str]) -> int | None:
    stated = list(_statements(text))
    decisive = [statement for statement in stated if statement.final]
    decisive = decisive or [*stated, *_opening(text, choices)] or list(_quotation(text, choices))
    if len({statement.letter for statement in decisive}) != 1:
        return None
    last = max(statement.end for statement in decisive)
    return (
        None if _SECOND_THOUGHTS.search(text, last) else _option(decisive[0].letter, len(choices))
    )


def _option(letter: str, n_options: int) -> int | None:
    index = LETTERS.index(letter.upper())
    return index if index < n_options else None


def _statements(text: str) -> Iterator[_Statement]:
    for pattern in _STATEMENTS:
        for match in pattern.finditer(text):
            letter, end = match["letter"].upper(), match.end()
            # "... the answer:", and then the options one by one.
            heads_list = "\n" in match[0] and letter == "A" and "B" in _listed(text, end)
            if not heads_list and not _hedged(text, match.start()):
                yield _Statement(letter, bool(match["final"]), end)


def _hedged(text: str, position: int) -> bool:
    return _HEDGE.search(text, max(position - 60, 0), position) is not None


def _listed(text: str, start: int) -> set[str]:
    return {letter.upper() for letter in _LISTED_OPTION.findall(text, start, start + _WINDOW)}


def _opening(text: str, choices: Sequence[str]) -> Iterator[_Statement]:
    """The letter in "B. Paris", unless the reply goes through the options or quotes another one."""
    match = _LEADING.match(text)
    if not match or (option := _option(match[1], len(choices))) is None:
        return
    first_line = text.partition("\n")[0]
    others = (choice.strip() for index, choice in enumerate(choices) if index != option)
    quotes_another = any(len(other) > len(match[0]) and text.startswith(other) for other in others)
    listed = _listed(text, match.end(1)) & set(LETTERS[: len(choices)])
    # A walk through the options starts at A, and an explanation after "B" may well list them.
    explains = option > 0 and _BARE.fullmatch(first_line) and "\n\n" in text[: len(first_line) + 3]
    recites = listed - {LETTERS[option]} and not explains
    rejects = _REJECTION.search(first_line) and not _REJECTION.search(choices[option])
    if not (quotes_another or recites or rejects):
        yield _Statement(LETTERS[option], False, match.end())


def _quotation(text: str, choices: Sequence[str]) -> Iterator[_Statement]:
    """The letter in "The capital is:", then "B. Paris" word for word, if no other is listed."""
    for match in _QUOTED_OPTION.finditer(text):
        option = _option(match[1], len(choices))
        if (
            option is None
            or match[2].strip("*.。 \r").lower() != choices[option].strip(". ").lower()
        ):
            continue
        cut_off_list = option == 0 and match.end() == len(text)
        alone = _listed(text, 0) | _listed(text, match.end()) <= {match[1]}
        if alone and not cut_off_list and not _hedged(text, match.start()):
            yield _Statement(match[1], False, match.end())
