"""Read the chosen option out of a generated reply. No answer is better than a guess.

In order of trust, a reply is a bare letter or one option's text, states a letter ("the answer is
B") or opens with one, or leans to one option ("I'd go with B"). Nothing in it may hedge, retract
or contradict that.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mmlu_post.core.samples import LETTERS
from mmlu_post.replies import leanings, patterns
from mmlu_post.replies.mentions import Mention, last_text, mentions
from mmlu_post.replies.reasoning import after_reasoning
from mmlu_post.replies.spelling import respelled

_NEARBY = 1000  # Characters within which a list of options goes on.
_CLOSING = 200  # A statement this near the end concludes the reply.


class _Statement(NamedTuple):
    end: int
    letter: str
    final: bool = False
    conditional: bool = False  # As in "would be", which may be about another case.


def bare_letter(text: str, n_options: int) -> int | None:
    """The option that `text` names if it is one letter, give or take case and punctuation."""
    match = patterns.BARE.fullmatch(text.strip())
    return _option(match[1], n_options) if match else None


def reextract(reply: str, choices: Sequence[str]) -> int | None:
    """The option that a reply commits to, if there is exactly one."""
    text = after_reasoning(reply) if len(reply) > 3 else reply.strip()
    if text == "a":  # The article, in a reply that was cut off.
        return None
    if len(text) > 1 or not text.isascii():
        text, choices = respelled(text), [respelled(choice) for choice in choices]
    # A base model may go on to make up another question, and answer that.
    if (run_on := patterns.NEXT_QUESTION.search(text)) and (
        before := text[: run_on.start()].strip()
    ):
        pick = _read(before, choices)
        if (
            pick is not None
            or patterns.LEADING.match(text)
            or _asks_anew(text, run_on.start(), choices)
        ):
            return pick
    return _read(text, choices)


def last_of_several(reply: str, n_options: int) -> int | None:
    """The option that a reply ends on after stating others. It may or may not be its answer."""
    if not any(_statements(reply[-_CLOSING:])):
        return None
    letters = [statement.letter for statement in sorted(_statements(after_reasoning(reply)))]
    return _option(letters[-1], n_options) if len(set(letters)) > 1 else None


def _asks_anew(text: str, start: int, choices: Sequence[str]) -> bool:
    """Whether options are listed here that are not this question's."""
    listing = text[start : start + _NEARBY]
    return "B" in _listed(text, start) and not all(c.strip()[:40] in listing for c in choices[:2])


def _read(text: str, choices: Sequence[str]) -> int | None:
    if patterns.BARE.fullmatch(text) and (pick := bare_letter(text, len(choices))) is not None:
        return pick
    if (pick := _by_text(text, choices)) is not None:
        return pick
    stated = sorted(_statements(text))
    found = [] if stated else mentions(text, choices)
    stated += (
        _Statement(mention.end, mention.letter, leanings.is_final(mention))
        for mention in found
        if leanings.states(mention) and not _is_idle(mention)
    )
    if not any(statement.final for statement in stated):
        opening = list(_opening(text, choices))
        if opening and stated and opening[0].letter != stated[-1].letter:
            return None
        stated = opening + stated
    if stated:
        decisive = _conclusion(text, stated)
        if decisive and _drifts(text, choices, decisive):
            return None
    else:
        decisive = _leaning(text, choices, found) or _stated_as_text(text, choices)
    if decisive is None or _is_unsettled(text, decisive.end):
        return None
    return _option(decisive.letter, len(choices))


def _conclusion(text: str, stated: Sequence[_Statement]) -> _Statement | None:
    """The last statement, if it agrees with the others or plainly overrules them."""
    last = stated[-1]
    rivals = [statement for statement in stated if statement.letter != last.letter]
    if rivals and patterns.ALTERNATIVE.fullmatch(text, rivals[-1].end, last.end):
        return None
    if not rivals or any(s.final and s.end > rivals[-1].end for s in stated):
        return last
    if len(text) - last.end > _CLOSING or (last.conditional and not rivals[-1].conditional):
        return None
    # Some models answer the prompt's examples too, between two statements of their own answer.
    framed = stated[0].letter == last.letter
    return last if framed or patterns.REVISION.search(text, rivals[-1].end, last.end) else None


def _drifts(text: str, choices: Sequence[str], stated: _Statement) -> bool:
    """Whether the reply ends up leaning to another option than it stated."""
    return any(
        mention.letter != stated.letter and leanings.favours(mention) and not _heads_list(mention)
        for mention in mentions(text, choices, max(stated.end, len(text) - _CLOSING))
    )


def _leaning(text: str, choices: Sequence[str], found: Sequence[Mention]) -> _Statement | None:
    """The only option that the reply speaks for."""
    if not found or _breaks_off(text, found[-1].end):
        return None
    considered = [m for m in found if leanings.considers(m) and not _heads_list(m)]
    favoured = [m for m in considered if leanings.favours(m)]
    if not favoured:
        return None
    pick = favoured[0]
    is_first = all(m.letter == pick.letter for m in found if m.end < pick.end)
    if is_first and leanings.presents(pick) and not _is_idle(pick):
        # The explanation that follows may name the other options, and list them.
        considered = [
            m for m in considered if not (leanings.presents(m) and leanings.opens_line(m))
        ]
    elif not _has_last_word(pick := favoured[-1], choices):
        return None
    rivals = (m for m in considered if m.letter != pick.letter)
    if any(m in favoured or not leanings.dismisses(m) for m in rivals):
        return None
    unfinished = _breaks_off(text, pick.end) or _ends_cut_list(pick, found)
    return None if unfinished else _Statement(pick.end, pick.letter)


def _has_last_word(pick: Mention, choices: Sequence[str]) -> bool:
    """Whether other options come up later only to be dismissed."""
    since = pick.end + pick.quoted
    later = (*mentions(pick.text, choices, since), *last_text(pick.text, choices, since))
    return all(m.letter == pick.letter or leanings.dismisses(m) for m in later)


def _ends_cut_list(pick: Mention, found: Sequence[Mention]) -> bool:
    """Whether the reply may have been going through the options when it was cut off."""
    listed = (m for m in found if m.before == "start " or leanings.opens_line(m))
    items = "".join(m.letter for m in listed if m.end <= pick.end)
    is_next = leanings.opens_line(pick) and items[-2:] in ("A", *map("".join, pairwise(LETTERS)))
    goes_on = pick.after.startswith(("colon ", "end ", "stop end "))
    return is_next and (goes_on or not patterns.FINISHED.search(pick.text[-10:]))


def _is_unsettled(text: str, end: int) -> bool:
    """Whether the reply takes back what it said up to `end`, or breaks off while it deliberates."""
    if patterns.BUT.match(text, end) or patterns.SECOND_THOUGHTS.search(text, end):
        return True
    return _breaks_off(text, end) and re.search(patterns.DELIBERATION, text) is not None


def _breaks_off(text: str, end: int) -> bool:
    return len(text) - end > _CLOSING and not patterns.FINISHED.search(text[-10:])


def _option(letter: str, n_options: int) -> int | None:
    index = LETTERS.index(letter.upper())
    return index if index < n_options else None


def _plain(text: str) -> str:
    return text.strip(" \t\r\n*`\"'“”$").rstrip(".。").strip("*`\"'“”$").lower()


def _by_text(text: str, choices: Sequence[str]) -> int | None:
    """The one option that is this very text."""
    if len(text) > max(map(len, choices), default=0) + 10 or not (wanted := _plain(text)):
        return None
    fitting = [index for index, choice in enumerate(choices) if _plain(choice) == wanted]
    return fitting[0] if len(fitting) == 1 else None


def _stated_as_text(text: str, choices: Sequence[str]) -> _Statement | None:
    boxed = patterns.BOXED_TEXT.search(text, max(len(text) - 400, 0))
    if boxed and not _hedged(text, boxed.start()):
        pick = _by_text(boxed["text"], choices)
        return None if pick is None else _Statement(len(text), LETTERS[pick])
    for named in last_text(text, choices, max(len(text) - 400, 0)):
        if leanings.settles_on(named):
            return _Statement(named.end, named.letter)
    return None


def _statements(text: str) -> Iterator[_Statement]:
    for cues, pattern in patterns.STATEMENTS.items():
        if not any(cue in text for cue in cues):
            continue
        for match in pattern.finditer(text):
            letter, end = match["letter"].upper(), match.end()
            heads_list = "\n" in match[0] and _list_follows(text, end, letter)
            hedged = patterns.HEDGE.search(match[0]) or _hedged(text, match.start())
            if not (heads_list or hedged or patterns.DENIED.match(text, end)):
                yield _Statement(end, letter, bool(match["final"]), "would" in match[0])


def _hedged(text: str, position: int) -> bool:
    before = text[max(position - 60, 0) : position].replace("_", " ")  # As in "wrong_answer".
    return patterns.HEDGE.search(before) is not None


def _is_idle(mention: Mention) -> bool:
    lead = mention.text[: mention.start].rstrip("*(: \n")
    return _heads_list(mention) or _hedged(lead, len(lead))


def _heads_list(mention: Mention) -> bool:
    return leanings.opens_line(mention) and _list_follows(mention.text, mention.end, mention.letter)


def _list_follows(text: str, end: int, letter: str) -> bool:
    """As in "... the answer:", and then the options one by one."""
    goes_on = letter == "A" and "B" in _listed(text, end)
    return goes_on or patterns.OPTION_ON_NEXT_LINE.match(text, end) is not None


def _listed(text: str, start: int) -> set[str]:
    return {
        letter.upper() for letter in patterns.LISTED_OPTION.findall(text, start, start + _NEARBY)
    }


def _opening(text: str, choices: Sequence[str]) -> Iterator[_Statement]:
    """The letter in "B. Paris", unless the reply goes through the options or quotes another one."""
    match = patterns.LEADING.match(text)
    if not match or (option := _option(match[1], len(choices))) is None:
        return
    first_line = text.partition("\n")[0]
    # "(a)" and "(I)" also number the parts of a worked solution.
    quotes_own = _plain(text[match.end() :][:400]).startswith(_plain(choices[option])[:100])
    if match[1] in "aiI" and len(first_line) > 60 and not quotes_own:
        return
    if option == 0 and len(first_line) > _CLOSING and not patterns.FINISHED.search(text[-10:]):
        return  # A walk through the options that never got beyond the first.
    others = (choice.strip() for index, choice in enumerate(choices) if index != option)
    quotes_another = any(len(other) > len(match[0]) and text.startswith(other) for other in others)
    listed = _listed(text, match.end(1)) & set(LETTERS[: len(choices)])
    # A walk through the options starts at A, and an explanation after "B" may well list them.
    explains = (
        option > 0 and patterns.BARE.fullmatch(first_line) and "\n\n" in text[: len(first_line) + 3]
    )
    recites = listed - {LETTERS[option]} and not explains
    rejects = patterns.REJECTION.search(first_line) and not patterns.REJECTION.search(
        choices[option]
    )
    mention = Mention(text, *match.span(1), LETTERS[option], choices[option])
    if quotes_another or recites or rejects or leanings.weighs(mention):
        return
    if not leanings.runs_on(mention) or _has_last_word(mention, choices):
        yield _Statement(match.end(), LETTERS[option])
