"""Checks that the score is more than guessing, or a liking for one letter, would give."""

from collections.abc import Iterator
from typing import NamedTuple

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.health.letters import unanswered_rows
from mmlu_post.catalogue.subjects import BEST_LETTER_SCORE, TEST_SIZE
from mmlu_post.core.findings import Finding, warning
from mmlu_post.core.run import Settings
from mmlu_post.phrases import listed, percent, points
from mmlu_post.stats.distributions import lower_tail

MAX_RECALL_SPAN = 0.25  # Sound models span up to 16 points.
MIN_PER_LETTER = 200
# A liking for one letter takes a real model's worst subject down to 0.6 of chance.
FAR_BELOW_CHANCE = 0.55
MAX_P_BELOW_CHANCE = 2e-4


class _Chance(NamedTuple):
    """The best score that takes no knowledge."""

    score: float
    strategy: str  # How to get it.


def near_chance(evidence: Evidence) -> Iterator[Finding]:
    chance = _chance(evidence)
    floor = chance.score
    result = evidence.score
    if result.low > floor or not floor or result.n_correct is None:
        return
    bounds = f"The interval ({points(result.low)} to {percent(result.high)})"
    if evidence.one_letter:
        kind = "answer" if evidence.classes else "letter"
        yield warning("near_chance", f"{bounds} is what one {kind} throughout gives.")
        return
    advice = likely_cause(evidence.run.info.settings)
    if evidence.shift or evidence.outage.any():
        advice = "Part of the run went wrong, as the warning above says."
    elif evidence.mostly_unscored:
        advice = "The harness found no letter in most replies."
    elif result.high > floor + 0.1 and not evidence.scope.complete:
        advice = "These are too few questions to tell; run more."
    yield warning(
        "near_chance",
        f"{bounds} does not clear the {percent(floor)} of {chance.strategy}. {advice}",
    )


def is_near_chance(evidence: Evidence) -> bool:
    return evidence.score.low <= _chance(evidence).score


def _chance(evidence: Evidence) -> _Chance:
    info = evidence.run.info
    best = max(evidence.letters, key=lambda row: row.n_key, default=None)
    # A task that scores each option's text apart may well list the key first every time.
    if best and (best.key_share < 1 or info.prompts.ask_for_letter is not False):
        return _Chance(best.key_share, f"always answering {evidence.answer_of(best)}")
    if evidence.scope.complete and info.benchmark.size == TEST_SIZE:
        return _Chance(BEST_LETTER_SCORE, "always answering D")
    return _Chance(evidence.guessing, "guessing")


def likely_cause(settings: Settings) -> str:
    has_bos = settings.model_args.get("add_bos_token", "").lower() == "true"
    if "gemma" in str(settings.model).lower() and not (has_bos or settings.chat_template):
        return "Gemma fails without its first token: add add_bos_token=True to --model_args."
    return "Small and early models do this; for any other, check the backend and the prompt."


def subject_below_chance(evidence: Evidence) -> Iterator[Finding]:
    if is_near_chance(evidence):
        return  # The whole run is at fault, and has its warning.
    chance = evidence.guessing
    low = {
        subject: tally
        for subject, tally in evidence.subjects.items()
        if chance
        and tally.value <= FAR_BELOW_CHANCE * chance
        and lower_tail(tally.hits or 0, tally.n, chance) < MAX_P_BELOW_CHANCE
    }
    if not low:
        return
    samples = evidence.run.samples
    by_subject = samples.subjects.count(unanswered_rows(samples))
    unanswered = sum(by_subject.get(subject, 0) for subject in low)
    advice = "Read its prompts and answers: the keys may be wrong, or the model may be refusing."
    misses = sum(tally.n - (tally.hits or 0) for tally in low.values())
    if 2 * unanswered > misses:
        advice = f"There, no letter is in {unanswered:,} of the replies."
    facts = [f"{subject} ({percent(tally.value)} of {tally.n:,})" for subject, tally in low.items()]
    yield warning(
        "subject_below_chance",
        f"The score is far below the {percent(chance, 0)} of guessing in {listed(facts)}, which "
        f"ignorance cannot explain. {advice}",
    )


def letter_bias(evidence: Evidence) -> Iterator[Finding]:
    if evidence.run.info.prompts.ask_for_letter is False:
        return  # Each option's text is scored apart, so it has no letter to be liked for.
    rows = [row for row in evidence.letters if row.n_key]
    if len(rows) < 2 or any(row.n_key < MIN_PER_LETTER for row in rows):
        return
    recall = {row.letter: row.recall or 0.0 for row in rows}
    by_recall = sorted(recall, key=lambda letter: recall[letter])
    worst, best = by_recall[0], by_recall[-1]
    if round(recall[best] - recall[worst], 9) < MAX_RECALL_SPAN:
        return
    message = (
        f"Accuracy is {percent(recall[best])} where the key is {best} and "
        f"{percent(recall[worst])} where it is {worst}, so the score depends on the options' order."
    )
    settings = evidence.run.info.settings
    remedies = []
    if settings.num_fewshot == 0:
        remedies.append("few-shot prompts")
    if settings.task == "mmlu":
        remedies.append("the task mmlu_continuation")
    if remedies:
        message += f" Try {listed(remedies, conjunction='or')}."
    yield warning("letter_bias", message)


CHECKS = (
    Check(near_chance, [Code("near_chance", "warning")], misled_by_a_plan=True),
    Check(
        subject_below_chance,
        [Code("subject_below_chance", "warning")],
        misled_by_a_plan=True,
    ),
    Check(
        letter_bias,
        [Code("letter_bias", "warning")],
        needs=["options"],
        misled_by_a_plan=True,
    ),
)
