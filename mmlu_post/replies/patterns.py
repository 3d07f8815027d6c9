"""The shapes in which a reply states, doubts or lists options in plain English."""

import re
from typing import cast

_OPEN = r"[\s*_`\"'$(\[{（「“【]{0,8}"
_CLOSERS = r"*_`\"'$)\]}）」”】"
_CLOSE = rf"[{_CLOSERS}]{{0,6}}"


class _CompiledOnUse:
    """Runs that are scored by log-likelihood need none of these, and compiling them is slow."""

    def __init__(self, pattern: str, flags: int) -> None:
        self._pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(self._pattern, self._flags), name)
        setattr(self, name, attribute)  # So that the next look-up does not come here.
        return attribute


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _CompiledOnUse(pattern, flags))


BARE = lazy(r"[\W_]{0,8}(?:[Oo]ption )?([A-Za-z])(?:입니다|です)?[\W_]{0,8}")
# "A:" is left out, since the flan prompts use it for "Answer:".
LEADING = lazy(
    rf"{_OPEN}(?!A:)([A-Z]|[a-z](?=\)))"
    rf"(?:{_CLOSE}(?:[.:)\]）]{_CLOSE}(?=\s|$)|[ \t\r]*\n| [-–—] )|\*\*\s)"
)
LISTED_OPTION = lazy(
    r"(?:\n[ *(\[-]{0,4}(?:Option )?|\s\(|\s(?=[B-Z][.)] ))([A-Za-z])(?:[.:)\]]+\s|$|\n)"
)
OPTION_ON_NEXT_LINE = lazy(r"[^\n]{0,300}\n[ *(-]{0,4}[A-Z][.)] ")
NEXT_QUESTION = lazy(r"\n\s{0,4}(?:Q|Question ?\d{0,3}):|\n[^\n]{0,300}\?\s{1,4}\(?A[.)] ")

# The lookahead lets the search skip most positions at once.
_ANSWER_IS = (
    r"(?=[abcfr])(?<![a-z])(?P<final>final[ _])?"
    r"(?:answer(?: (?:to|for) (?:the|this|your) (?:question|problem))?"
    r"|(?:correct|best|right) (?:option|choice))"
    r"[*\"']{0,2}(?: (?:is|would be|should be|must be)\b ?[:：]?| ?[:：=>\n][:：]?)"
)
_OPTION_WORD = rf"(?:(?i:option|choice|letter) {_OPEN})?"
# A letter that starts a phrase ("A virus", "B cells", "D-glucose") or a list ("B or C") is no pick.
_ALONE = (
    rf"(?!{_CLOSE}(?: \([^)]{{1,80}}\))? ?(?:[,/&、，或和]|,? ?(?:or|and)) ?{_OPEN}[A-Z](?![a-z]))"
    rf"(?=[{_CLOSERS}]*(?:[ \t\r]*(?:\n|$)|[.,:;!](?![A-Za-z0-9])|[。，、：（<]| [-–—(]"
    r"| (?:because|since|as)\b)|[)\]）]|\*\*)(?!'\w)"
)
_LETTER = rf"(?P<letter>[A-Z]|(?<=\()[a-z](?=\))|[b-z](?=\.?$)){_ALONE}"
_TEX_TEXT = r"(?:\\(?:text|math)[a-z]{0,2}\{ ?){0,2}"
# Each under texts of which a reply must hold one, which is far quicker to look for.
STATEMENTS = {
    ("",): lazy(rf"(?i:{_ANSWER_IS}){_OPEN}{_OPTION_WORD}{_LETTER}"),
    (" is the correct", " is the best", " is the right"): lazy(
        r"(?=[*(A-Z])(?:^|(?<=[.,] )|(?<=\n)|(?<=[Oo]ption ))"
        r"(?P<final>)[*(]{0,3}(?P<letter>[A-Z])[*)]{0,3}"
        r" is the (?:correct|best|right) (?:answer|option|choice)"
    ),
    ("boxed",): lazy(
        rf"(?P<final>\\boxed)\{{ ?{_TEX_TEXT}\(?(?P<letter>[A-Z])"
        r"(?:\)? ?\}+(?=[^+\-=^_/}]|$)|[.):](?=[ \\}]))"
    ),
}
BOXED_TEXT = lazy(rf"\\boxed\{{{_TEX_TEXT}(?P<text>[^{{}}]{{1,300}})\}}+[\s$\\\]).]*$")

# Earlier in its clause, these make a statement a supposition, a denial or an instruction.
HEDGE = lazy(
    r"(?i)(?:(?:\b(?:maybe|perhaps|might|if|whether|suppose|assum\w+|not|incorrect|wrong|tempt\w+"
    r"|doubt|claims?|argue|(?:some|many|others|would|may|could) (?:say|think)|each|example"
    r"|thought|find|determine|choose|select|identify|worst|naive"
    r"|(?:popular|second|next)(?=[ -](?:best|answer|$)))\b|n't\b)"
    r"(?:(?!\bso\b)[^.,;:!?\n。，])*"
    r"|\b(?:initial(?:ly)?|originally|at first(?: \w+)?),?[^.,;:!?\n]*)$"
)
DELIBERATION = (
    r"\b(?:Wait\b|wait[,.!]|(?i:hmm+|on second thought|let me (?:re|double|check|think)))"
)
SECOND_THOUGHTS = lazy(
    rf"{DELIBERATION}|\b(?i:that(?:'s| is) (?:wrong|incorrect)|correction:)"
    r"|\b(?:(?i:actually)|should be|go with|rather|instead),? (?:it(?:'s| is) )?\(?[A-Z](?:[.)]|$)"
)
BUT = lazy(rf"{_CLOSE}[,;]? (?:but|however|if)\b")
DENIED = lazy(rf"{_CLOSE} is (?:wrong|incorrect|not)\b")
ALTERNATIVE = lazy(r"[\s$,]*(?:or|and|或)[\s$]*\S{1,24}")
REVISION = lazy(rf"{DELIBERATION}|(?i:\b(?:but|however|actually|instead|correction)\b)")
REJECTION = lazy(r"(?i)\b(?:incorrect|wrong|not (?:correct|right))\b")
FINISHED = lazy(rf"(?:[.!?。！]{_CLOSE}|[{_CLOSERS}>])$")
