"""Checks on generated answers."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence, graded
from mmlu_post.analysis.health.letters import unanswered_rows
from mmlu_post.analysis.health.order import empty_rows
from mmlu_post.analysis.health.reasons import closing_letters
from mmlu_post.core.findings import Finding, note, warning
from mmlu_post.core.run import Settings
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.privacy import redact
from mmlu_post.replies.reasoning import cut_off_rows, is_cut_off

MAX_UNANSWERED = 0.02
MAX_MISREAD = 0.01
_SHOWN = 24  # Characters of a reply: too few to give a question away on a model card.
_BREAKS = {"\n": "a line break", "\n\n": "a blank line"}
_END_OF_PARAGRAPH = (*".:!?。：", "\\]")


def unanswered(evidence: Evidence) -> Iterator[Finding]:
    samples = evidence.run.samples
    if not evidence.run.info.picks_known:
        yield from _mostly_empty(evidence)
        return
    rows = np.flatnonzero(unanswered_rows(samples) & ~evidence.outage)
    if not len(rows):
        return
    starts: Counter[str] = Counter()
    settings, paused = evidence.run.info.settings, 0
    cut_reasoning = int(cut_off_rows(samples, settings)[rows].sum())
    for reply in samples.replies(rows):
        paused += reply.rstrip(" *$").endswith(_END_OF_PARAGRAPH)
        starts[redact(reply.strip()[:_SHOWN] + "…" * (len(reply.strip()) > _SHOWN))] += 1
        cut_reasoning += is_cut_off(reply)
    commonest, times = starts.most_common(1)[0]
    shown = f"“{' '.join(commonest.split())}”" if commonest else "empty"
    example = f" {times:,} of them are {shown}." if times > max(1, len(rows) // 10) else ""
    advice = _remedy(settings, commonest, 2 * cut_reasoning > len(rows), 2 * paused > len(rows))
    yield graded(
        "unanswered",
        f"Neither the scorer nor we find a letter in {evidence.share(len(rows))} replies, which "
        f"score as wrong.{example} {advice}",
        serious=len(rows) > MAX_UNANSWERED * evidence.overall.n,
        voids_score=evidence.mostly_unscored,
    )


def _mostly_empty(evidence: Evidence) -> Iterator[Finding]:
    """Where there is no letter to look for."""
    empty = int((empty_rows(evidence.run.samples) & ~evidence.outage).sum())
    if 2 * empty > len(evidence.run.samples):
        advice = _remedy(evidence.run.info.settings, "", False, False)
        said = f"{evidence.share(empty)} replies are empty. {advice}"
        yield warning("unanswered", said, voids_score=True)


def _remedy(settings: Settings, commonest: str, reasoning_is_cut: bool, paused: bool) -> str:
    """Replies that ran out of tokens end anywhere, and `paused` ones where a paragraph does."""
    generation = settings.generation or {}
    given = generation.get("until") or generation.get("stop") or []
    stops = [given] if isinstance(given, str) else given if isinstance(given, list) else []
    stop = next((name for mark, name in _BREAKS.items() if mark in stops), None)
    if stop and (reasoning_is_cut or paused or not commonest):
        what = "reasoning" if reasoning_is_cut else "answer" if commonest else "reply"
        return f"The task stops at {stop}, before the {what} is out: change its `until`."
    if reasoning_is_cut:
        return "The reasoning never ends: allow more tokens, or turn thinking off."
    if not commonest:
        return "Check the backend, and the task's stop sequences."
    untemplated = ", or use a chat template" if settings.chat_template is False else ""
    longer = f"allow more tokens, or take {stop} out of `until`" if stop else "allow more tokens"
    return f"Read them in the report. If they are cut short, {longer}{untemplated}."


def extraction_loss(evidence: Evidence) -> Iterator[Finding]:
    samples = evidence.run.samples
    read, key = samples.reextracted_pick, samples.key
    lost = int((samples.missed & (read == key) & (read != NO_OPTION)).sum())
    other = samples.without("reply").where(samples.correct & (read != key) & (read != NO_OPTION))
    # An option with the key's very text is no wrong answer.
    texts = zip(other.values("choices"), other.reextracted_pick, other.key, strict=True)
    gifted = sum(choices[picked] != choices[right] for choices, picked, right in texts)
    if lost or gifted:
        facts = [f"the right letter scored 0 in {evidence.share(lost)} replies"] if lost else []
        facts += [f"a wrong letter scored 1 in {evidence.share(gifted)} replies"] if gifted else []
        yield graded(
            "extraction_loss",
            f"{', and '.join(facts).capitalize()}. "
            "See how we read them, and mend the task's filter.",
            serious=lost + gifted > MAX_MISREAD * evidence.overall.n,
            voids_score=evidence.mostly_unscored,
        )


def several_answers(evidence: Evidence) -> Iterator[Finding]:
    """No warning, since we decline to say which of them a reply means."""
    samples = evidence.run.samples
    last = closing_letters(samples)
    rows = last != NO_OPTION
    scored, ending = int(samples.correct[rows].sum()), int((last == samples.key)[rows].sum())
    if ending - scored > MAX_MISREAD * evidence.overall.n:
        yield note(
            "several_answers",
            f"{evidence.share(int(rows.sum()))} replies give several answers, as when a model "
            f"answers the examples too. {scored:,} of them scored right, but {ending:,} end on the "
            "right letter. Have the filter take the last answer.",
        )


CHECKS = (
    Check(unanswered, [Code("unanswered", "warning", place=5)], needs=["replies"]),
    Check(extraction_loss, [Code("extraction_loss", "warning", place=6)], needs=["replies"]),
    Check(
        several_answers, [Code("several_answers", "note", place=45)], needs=["options", "replies"]
    ),
)
