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
# The last two letters of a list that goes through the options, or its only one.
_IN_LIST_ORDER = {"A", *(first + second for first, second in pairwise(LETTERS))}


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
        text = respelled(text)
        choices = [respelled(choice) for choice in choices]
    # A base model may go on to make up another question, and answer that.
    run_on = patterns.NEXT_QUESTION.search(text)
    if run_on and (before := text[: run_on.start()].strip()):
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
    repeats_these = all(choice.strip()[:40] in listing for choice in choices[:2])
    return "B" in _listed(text, start) and not repeats_these


def _read(text: str, choices: Sequence[str]) -> int | None:
    if patterns.BARE.fullmatch(text) and (pick := bare_letter(text, len(choices))) is not None:
        return pick
    if (pick := _by_text(text, choices)) is not None:
        return pick
    stated = sorted(_statements(text))
    mentioned = [] if stated else mentions(text, choices)
    for mention in mentioned:
        if leanings.states(mention) and not _is_idle(mention):
            stated.append(_Statement(mention.end, mention.letter, leanings.is_final(mention)))
    has_final = any(statement.final for statement in stated)
    if not has_final and (opening := _opening(text, choices)):
        if stated and opening.letter != stated[-1].letter:
            return None
        stated.insert(0, opening)
    if stated:
        decisive = _conclusion(text, stated)
        if decisive and _drifts(text, choices, decisive):
            return None
    else:
        decisive = _leaning(text, choices, mentioned) or _stated_as_text(text, choices)
    if decisive is None or _is_unsettled(text, decisive.end):
        return None
    return _option(decisive.letter, len(choices))


def _conclusion(text: str, stated: Sequence[_Statement]) -> _Statement | None:
    """The last statement, if it agrees with the others or plainly overrules them."""
    last = stated[-1]
    rivals = [statement for statement in stated if statement.letter != last.letter]
    if not rivals:
        return last
    rival = rivals[-1]
    if patterns.ALTERNATIVE.fullmatch(text, rival.end, last.end):
        return None
    if any(statement.final and statement.end > rival.end for statement in stated):
        return last
    if len(text) - last.end > _CLOSING or (last.conditional and not rival.conditional):
        return None
    # Some models answer the prompt's examples too, between two statements of their own answer.
    framed = stated[0].letter == last.letter
    return last if framed or patterns.REVISION.search(text, rival.end, last.end) else None


def _drifts(text: str, choices: Sequence[str], stated: _Statement) -> bool:
    """Whether the reply ends up leaning to another option than it stated."""
    return any(
        mention.letter != stated.letter and leanings.favours(mention) and not _heads_list(mention)
        for mention in mentions(text, choices, max(stated.end, len(text) - _CLOSING))
    )


def _leaning(text: str, choices: Sequence[str], mentioned: Sequence[Mention]) -> _Statement | None:
    """The only option that the reply speaks for."""
    if not mentioned or _breaks_off(text, mentioned[-1].end):
        return None
    considered = [
        mention for mention in mentioned if leanings.considers(mention) and not _heads_list(mention)
    ]
    favoured = [mention for mention in considered if leanings.favours(mention)]
    if not favoured:
        return None
    pick = favoured[0]
    is_first = all(mention.letter == pick.letter for mention in mentioned if mention.end < pick.end)
    if is_first and leanings.presents(pick) and not _is_idle(pick):
        # The explanation that follows may name the other options, and list them.
        considered = [
            mention
            for mention in considered
            if not (leanings.presents(mention) and leanings.opens_line(mention))
        ]
    else:
        pick = favoured[-1]
        if not _has_last_word(pick, choices):
            return None
    rivals = (mention for mention in considered if mention.letter != pick.letter)
    if any(mention in favoured or not leanings.dismisses(mention) for mention in rivals):
        return None
    unfinished = _breaks_off(text, pick.end) or _ends_cut_list(pick, mentioned)
    return None if unfinished else _Statement(pick.end, pick.letter)


def _has_last_word(pick: Mention, choices: Sequence[str]) -> bool:
    """Whether other options come up later only to be dismissed."""
    since = pick.end + pick.quoted
    later = (*mentions(pick.text, choices, since), *last_text(pick.text, choices, since))
    return all(mention.letter == pick.letter or leanings.dismisses(mention) for mention in later)


def _ends_cut_list(pick: Mention, mentioned: Sequence[Mention]) -> bool:
    """Whether the reply may have been going through the options when it was cut off."""
    listed = (
        mention
        for mention in mentioned
        if mention.before == "start " or leanings.opens_line(mention)
    )
    items = "".join(mention.letter for mention in listed if mention.end <= pick.end)
    is_next = leanings.opens_line(pick) and items[-2:] in _IN_LIST_ORDER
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
            letter = match["letter"].upper()
            end = match.end()
            heads_list = "\n" in match[0] and _list_follows(text, end, letter)
            hedged = patterns.HEDGE.search(match[0]) or _hedged(text, match.start())
            if not (heads_list or hedged or patterns.DENIED.match(text, end)):
                yield _Statement(
                    end, letter, final=bool(match["final"]), conditional="would" in match[0]
                )


def _hedged(text: str, position: int) -> bool:
    before = text[max(position - 60, 0) : position].replace("_", " ")  # As in "wrong_answer".
    return patterns.HEDGE.search(before) is not None


def _is_idle(mention: Mention) -> bool:
    before = mention.text[: mention.start].rstrip("*(: \n")
    return _heads_list(mention) or _hedged(before, len(before))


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


def _opening(text: str, choices: Sequence[str]) -> _Statement | None:
    """The letter in "B. Paris", unless the reply goes through the options or quotes another one."""
    match = patterns.LEADING.match(text)
    option = _option(match[1], len(choices)) if match else None
    if match is None or option is None:
        return None
    letter, choice = LETTERS[option], choices[option]
    first_line = text.partition("\n")[0]
    # "(a)" and "(I)" also number the parts of a worked solution.
    quotes_its_option = _plain(text[match.end() :][:400]).startswith(_plain(choice)[:100])
    if match[1] in "aiI" and len(first_line) > 60 and not quotes_its_option:
        return None
    if option == 0 and len(first_line) > _CLOSING and not patterns.FINISHED.search(text[-10:]):
        return None  # A walk through the options that never got beyond the first.
    others = [other.strip() for index, other in enumerate(choices) if index != option]
    if any(len(other) > len(match[0]) and text.startswith(other) for other in others):
        return None  # The letter begins another option's text.
    listed = _listed(text, match.end(1)) & set(LETTERS[: len(choices)])
    # A walk through the options starts at A, and an explanation after "B" may well list them.
    stands_apart = patterns.BARE.fullmatch(first_line) and "\n\n" in text[: len(first_line) + 3]
    explains = option > 0 and stands_apart
    if listed - {letter} and not explains:
        return None
    if patterns.REJECTION.search(first_line) and not patterns.REJECTION.search(choice):
        return None
    mention = Mention(text, match.start(1), match.end(1), letter, choice)
    if leanings.weighs(mention):
        return None
    if leanings.runs_on(mention) and not _has_last_word(mention, choices):
        return None
    return _Statement(match.end(), letter)
