"""The one table that puts a verdict into words."""

from typing import NamedTuple

from mmlu_post.analysis.verdict import Kind, Verdict
from mmlu_post.phrases import in_points

NO_VERDICT = "no verdict"


class Words(NamedTuple):
    word: str  # In a table.
    narrow: str  # In a table that must fit 80 columns.
    on_card: str  # For readers who have never seen the manual.
    of_trend: str
    predicate: str  # Completes "It is ...".
    adjective: str  # Completes "It is ... on this task".
    relation: str  # Completes "It is ... the baseline".
    of_one: str  # Completes "The candidate ...".
    of_many: str  # Completes "These candidates ...".
    mark: str = " "  # Beside a score.

    def claim(self, n_candidates: int, tie: float) -> str:
        return (self.of_one if n_candidates == 1 else self.of_many).format(tie=in_points(tie))


def _words(word: str, **special: str) -> Words:
    """Most places take the plain word."""
    phrases = {"relation": f"{word} than", "of_one": f"is {word}", "of_many": f"are {word}"}
    usual = dict.fromkeys(("word", "narrow", "on_card", "of_trend", "predicate", "adjective"), word)
    return Words(**usual | phrases | special)


def _or_chance(word: str, mark: str) -> Words:
    return _words(
        f"{word}, or chance",
        mark=mark,
        adjective=f"perhaps {word}",
        relation=f"{word} than",
        of_one=f"looks {word}, which could be chance",
        of_many=f"look {word}, which could be chance",
    )


BETTER = _words("better", of_trend="improving", mark="▲")
WORSE = _words("worse", of_trend="getting worse", mark="▼")
TIE = _words(
    "tie",
    on_card="level",
    of_trend="flat",
    predicate="a tie",
    adjective="level",
    relation="level with",
    of_one="ties within {tie}",
    of_many="tie within {tie}",
)
INCONCLUSIVE = _words(
    "inconclusive",
    narrow="unclear",
    on_card="no clear change",
    adjective="not shown to differ",
    relation="not shown to differ from",
    of_one="may be better or worse",
    of_many="may be better or worse",
)
BETTER_OR_CHANCE = _or_chance("better", "△")
WORSE_OR_CHANCE = _or_chance("worse", "▽")
VOID = _words(NO_VERDICT, of_one=f"gets {NO_VERDICT}", of_many=f"get {NO_VERDICT}", mark="?")
NO_INTERVAL = _words("no interval", of_one="has no interval", of_many="have no interval")

# In the order in which a sentence on several candidates takes them.
ALL_WORDS = (BETTER, TIE, WORSE, BETTER_OR_CHANCE, WORSE_OR_CHANCE, INCONCLUSIVE, VOID, NO_INTERVAL)
OF_KIND: dict[Kind, Words] = {
    "better": BETTER,
    "worse": WORSE,
    "tie": TIE,
    "inconclusive": INCONCLUSIVE,
}


def words_for(verdict: Verdict) -> Words:
    if verdict.void:
        return VOID
    if not verdict.has_interval:
        return NO_INTERVAL
    if verdict.could_be_chance:
        return BETTER_OR_CHANCE if verdict.for_pair == "better" else WORSE_OR_CHANCE
    return OF_KIND[verdict.kind]


def on_card(verdict: Verdict) -> str:
    word = words_for(verdict).on_card
    return f"slightly {word}" if verdict.has_moved and verdict.is_close else word
