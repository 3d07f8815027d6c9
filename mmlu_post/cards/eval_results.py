"""The Hub's `.eval_results` file. Of our benchmarks, only MMLU-Pro is registered for it."""

import json
from collections.abc import Sequence

from mmlu_post.cards.entry import IndexedScore, why_not_indexed
from mmlu_post.catalogue.variants import PRO
from mmlu_post.errors import InputError
from mmlu_post.phrases import level, points
from mmlu_post.report.escape import printable
from mmlu_post.report.views.wording import protocol


def eval_results_name(key: str) -> str:
    return f".eval_results/mmlu-post-{key}.yaml"


def eval_results_text(listings: Sequence[IndexedScore]) -> str:
    listing = max(listings, key=lambda each: each.task.info.benchmark.dataset == PRO.dataset)
    info, obstacle = listing.task.info, why_not_indexed(listing)
    if obstacle or info.benchmark.dataset != PRO.dataset:
        raise InputError(
            f"--eval-results takes a sound, whole run of MMLU-Pro, but "
            f"{obstacle or f'this one is of {info.benchmark.title}'}.\n"
            "Leave it out; nothing was changed."
        )
    score = listing.task.main.score
    facts = [
        ", ".join(
            filter(None, [protocol(info), info.settings.quantization, *listing.identity.version])
        ),
        f"{level(listing.confidence)} interval {points(score.low, 2)} to {points(score.high, 2)}",
        *(f"warning: {code}" for code in listing.task.warnings),
        listing.signature,
    ]
    day = (info.settings.date or "")[:10]
    return (
        f"- dataset:\n    id: {PRO.dataset}\n    task_id: mmlu_pro\n"
        f"  value: {points(score.accuracy, 2)}\n"
        + (f"  date: {json.dumps(day)}\n" if day else "")
        + f"  notes: {json.dumps(printable('; '.join(facts)), ensure_ascii=False)}\n"
    )
