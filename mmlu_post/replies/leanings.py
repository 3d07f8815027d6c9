"""Judge what a reply says of an option, by rules on the glosses around its mention."""

from mmlu_post.replies.mentions import Mention
from mmlu_post.replies.patterns import lazy

_BREAK = "(?:start|stop|ask|line|colon|comma|so|but|because|end) "
_IN_CLAUSE = rf"(?:(?!{_BREAK})\w+ )"
_IN_SENTENCE = r"(?:(?!stop|line|because|letter)\w+ )"
_LEAD = r"(?:(?:colon|line|option|answer) )*$"  # Between a cue and its letter.
_LETTER = "(?:option )?letter "
_VERDICT = rf"(?:(?:be|right|option|answer) )*{_BREAK}"

# What comes before the letter.
_STATED = lazy(
    r"(?:answer|right option|option right) "
    r"(?:(?:(?:word|right|option|answer|(?:comma )?so(?: comma)?|it|final) ){0,6}"
    rf"(?:be )+(?:so |comma )?|(?:right |final |option )*(?:colon|line) ){_LEAD}"
)
_FINAL = lazy(rf"(?:final (?:right )?answer|answer final) (?:be )?{_LEAD}")
_CHOSEN = lazy(rf"choose (?:it )?(?:be )?{_LEAD}")
_FAVOURED = lazy(
    rf"right (?:word )?be (?:so )?{_LEAD}"  # "The best one is B"
    r"|(?:be|points) (?:colon |line )*(?:option|answer) (?:colon |line )*$"  # "Which is option B"
    rf"|{_BREAK}(?:right|final|(?:final )?option) colon {_LEAD}"  # A field
    r"|start option $|(?:start|so|be|right) answer (?:right )?(?:option )?$"
    r"|(?:so|so comma) (?:right option|it be) $"
)
_INTRODUCED = lazy(rf"(?:be|colon) (?:comma )?{_LEAD}")
_CONCLUDED = lazy(r"(?:start|so|so comma|but|it be|so be|no comma|stop line) (?:option )?$")
_SUBJECT = lazy(rf"(?:{_BREAK}|option |answer )$")
_DENIED = lazy(
    rf"(?:no|wrong) {_IN_CLAUSE}*{_LEAD}|letter (?:option )?(?:comma |either )+(?:option )?$"
)
_UNSURE = lazy(rf"unsure (?:(?:word )?comma )?{_IN_CLAUSE}*{_LEAD}")
_SUPPOSED = lazy(r"unsure (?:(?!stop|line|ask|but)\w+ )*$")
_EXCLUDED = lazy(rf"(?:no|wrong) (?:{_IN_CLAUSE}|(?<=letter )comma )*$")

# What comes after it.
_ALONE = lazy(rf"(?:option )?(?:be )*(?:{_BREAK}|no {_LETTER})")
_ENDS = lazy(r"(?:be )*(?:stop )?end |(?:comma )?because ")
_PICKED = lazy("(?:option )?picked ")
_PRAISED = lazy(
    rf"(?:option )?(?:(?:(?:be|so|colon|comma) )*right {_VERDICT}"
    rf"|be (?:so )?(?:answer|choose) {_VERDICT}|fits (?!{_IN_SENTENCE}*but ))"
)
_THAT_IS = r"(?:but )?it (?:option |answer )?(?:be )*"
_REJECTED = rf"(?:wrong |no (?:right |it |answer |{_BREAK}))"
_DOUBTED = lazy(
    rf"(?:(?!letter){_IN_CLAUSE})*(?:unsure |wrong |ask |no (?!{_LETTER}))"
    rf"|(?:option |be )*(?:comma |colon )?(?:but |wrong |unsure |{_LETTER})"
    rf"|{_IN_SENTENCE}*either (?:unsure )?{_LETTER}"
    rf"|(?:stop|comma|colon|line) (?:line )?(?:{_THAT_IS}|\w+ colon )?{_REJECTED}"
)
_QUALIFIED = lazy(r"(?:be )*stop (?:line )?but ")
_DISMISSED = lazy(rf"(?:colon |stop )?(?:{_IN_CLAUSE}|comma )*(?:no|wrong) ")
_WEIGHED = lazy(
    rf"(?:stop |colon )?(?:no |{_IN_SENTENCE}*(?:wrong|ask) |be {_IN_SENTENCE}*(?:no|but|unsure) "
    rf"|{_IN_SENTENCE}*(?:stop |line )+(?:{_THAT_IS}(?:word )?)?{_REJECTED})"
)


def states(mention: Mention) -> bool:
    """As in "die richtige Antwort ist B"."""
    closed = mention.quoted or mention.text.startswith((")", "）", "**", "」"), mention.end)
    return bool(
        _STATED.search(mention.before)
        and (closed or _ALONE.match(mention.after))
        and not (_is_doubted(mention) or _UNSURE.search(mention.before))
    )


def is_final(mention: Mention) -> bool:
    return _FINAL.search(mention.before) is not None


def settles_on(named: Mention) -> bool:
    """Whether an option's text ends the reply as its answer: "I'd go with Paris"."""
    signed = named.text.endswith("- ", 0, named.start)
    if signed or named.after.removeprefix("be ") not in ("end ", "stop end "):
        return False
    return states(named) or (_CHOSEN.search(named.before) is not None and favours(named))


def presents(mention: Mention) -> bool:
    """As in "the capital is: B. Paris"."""
    following = mention.text[mention.end + mention.quoted :][:1]
    whole = mention.quoted and (following > "\u3000" or _ALONE.match(mention.after))
    bold = mention.text.endswith("**", 0, mention.start) and mention.after.startswith("stop word")
    return bool((whole or bold) and _INTRODUCED.search(mention.before))


def considers(mention: Mention) -> bool:
    """Whether the words speak for the option, leaving aside any doubt."""
    before, after = mention.before, mention.after
    if _PICKED.match(after) or (_PRAISED.match(after) and _SUBJECT.search(before)):
        return True
    if _ENDS.match(after) and _CONCLUDED.search(before) and not _may_be_cut(mention):
        return True
    cued = _ALONE.match(after) and any(cue.search(before) for cue in (_STATED, _CHOSEN, _FAVOURED))
    return bool(cued) or presents(mention)


def favours(mention: Mention) -> bool:
    if not considers(mention) or _is_doubted(mention):
        return False
    # What leads up to an option on its own line restates the question, "could" and all.
    set_off = opens_line(mention) and presents(mention)
    return set_off or not (_SUPPOSED.search(mention.before) or _QUALIFIED.match(mention.after))


def dismisses(mention: Mention) -> bool:
    return bool(_EXCLUDED.search(mention.before) or _DISMISSED.match(mention.after))


def weighs(opening: Mention) -> bool:
    """Whether a reply opens with a letter only to discuss it, as in "A. is tempting, but"."""
    is_subject = not opening.quoted and opening.after.startswith(("be word", "stop be word"))
    return is_subject or _WEIGHED.match(opening.after) is not None


def runs_on(opening: Mention) -> bool:
    """Whether the letter starts a sentence, which may say anything of its option."""
    is_whole = opening.quoted or opening.after.startswith(("line ", "stop line "))
    return not (is_whole and _ALONE.match(opening.after))


def opens_line(mention: Mention) -> bool:
    return mention.before.endswith(("line ", "line option "))


def _may_be_cut(mention: Mention) -> bool:
    """Whether a reply's last character may start a phrase or a formula: "so I", "so F"."""
    set_off = mention.text.endswith("\n\n", 0, mention.start)
    return mention.end == len(mention.text) and (mention.letter in "AI" or not set_off)


def _is_doubted(mention: Mention) -> bool:
    return bool(_DENIED.search(mention.before) or _DOUBTED.match(mention.after))
