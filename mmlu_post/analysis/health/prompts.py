"""Checks that the model was shown what the settings say."""

from collections.abc import Iterator

from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.analysis.scores import score
from mmlu_post.core.findings import Finding, graded, note, warning
from mmlu_post.phrases import listed, percent, share_of
from mmlu_post.stats.outcomes import Tally

MIN_TOO_LONG = 20
MIN_SHARE_FOR_NOTE = 0.05
MAX_LEAKING = 0.002  # Some data sets have a few questions in two splits. MMLU has none.
MAX_AFFECTED = 0.05


def prompts_truncated(evidence: Evidence) -> Iterator[Finding]:
    """Cutting often costs only some of the examples, so the warning needs the harm to show."""
    prompts, overall = evidence.run.info.prompts, evidence.overall
    if prompts.n_too_long < MIN_TOO_LONG or overall.hits is None:
        return
    cut = score(Tally.of_hits(prompts.n_too_long_correct, prompts.n_too_long), evidence.confidence)
    chance = evidence.guessing
    facts = f"They score {percent(cut.accuracy)}"
    harmed = cut.low <= chance
    if n_rest := overall.n - cut.n:
        rest = (overall.hits - prompts.n_too_long_correct) / n_rest
        facts += f", and the others {percent(rest)}"
        harmed = rest > chance and cut.high < (chance + rest) / 2
    if harmed or cut.n >= MIN_SHARE_FOR_NOTE * overall.n:
        fewer = ", or use fewer shots" if evidence.run.info.settings.num_fewshot else ""
        yield graded(
            "prompts_truncated",
            f"By their length, {evidence.share(cut.n)} prompts do not fit the model's "
            f"{prompts.max_tokens:,} tokens, so their beginning was cut off (in "
            f"{listed(prompts.too_long_in)}). {facts}. Raise max_length{fewer}.",
            serious=harmed,
        )


def shots_missing(evidence: Evidence) -> Iterator[Finding]:
    info = evidence.run.info
    shots = info.settings.num_fewshot
    if isinstance(shots, int) and shots > 0 and info.prompts.have_examples is False:
        yield warning(
            "shots_missing",
            f"The run says {shots}-shot, but its prompts hold no examples, so this is a 0-shot "
            "score. Check the task's fewshot_split and fewshot_config.",
        )


def shots_unanswered(evidence: Evidence) -> Iterator[Finding]:
    if evidence.run.info.prompts.examples_answered is False:
        yield warning(
            "shots_unanswered",
            "The examples in the prompts have no answers, so they teach the model to give none. "
            "Check the task's doc_to_target, and that its fewshot_split has keys.",
        )


def answer_leaked(evidence: Evidence) -> Iterator[Finding]:
    prompts = evidence.run.info.prompts
    if prompts.n_leaking > max(MAX_LEAKING * prompts.n_read, 1):
        yield warning(
            "answer_leaked",
            f"In {share_of(prompts.n_leaking, prompts.n_read)} prompts the question itself is "
            "among the examples, with its answer, so the score is too high. Draw the examples "
            "from another split, by the task's fewshot_split.",
            voids_score=prompts.n_leaking > MAX_AFFECTED * prompts.n_read,
        )


def settings_not_applied(evidence: Evidence) -> Iterator[Finding]:
    prompts = evidence.run.info.prompts
    if prompts.n_foreign > max(MAX_AFFECTED * prompts.n_read, 1):
        yield warning(
            "settings_not_applied",
            f"In {share_of(prompts.n_foreign, prompts.n_read)} samples the prompt asks another "
            "question than the one that was scored. That happens when --samples meets requests "
            "from --cache_requests: run it again without that cache.",
            voids_score=True,
        )
    if prompts.not_applied:
        yield warning(
            "settings_not_applied",
            f"The results file says {'; and '.join(prompts.not_applied)}. The score is that of the "
            "requests. Run it again without --cache_requests and, to sample, with do_sample=True.",
        )


def prompts_shortened(evidence: Evidence) -> Iterator[Finding]:
    if evidence.run.info.prompts.shortened:
        yield note(
            "prompts_shortened",
            "By their hashes, the logged prompts were edited after the run. So we cannot check "
            "that they held the question and its examples, and fitted the model.",
        )


CHECKS = (
    Check(prompts_shortened, [Code("prompts_shortened", "note")], needs=["samples"]),
    Check(settings_not_applied, [Code("settings_not_applied", "warning")], needs=["samples"]),
    Check(answer_leaked, [Code("answer_leaked", "warning")], needs=["samples"]),
    Check(shots_missing, [Code("shots_missing", "warning")], needs=["samples"]),
    Check(shots_unanswered, [Code("shots_unanswered", "warning")], needs=["samples"]),
    Check(prompts_truncated, [Code("prompts_truncated", "warning")], needs=["samples"]),
)
