"""The Hub's `.eval_results` file. Of our benchmarks, only MMLU-Pro is registered for it."""

import json
from collections.abc import Sequence

from mmlu_post.cards.entry import IndexedScore, why_not_indexed
from mmlu_post.catalogue.variants import PRO
from mmlu_post.errors import InputError
from mmlu_post.phrases import level, points
from mmlu_post.report.escape import printable


def eval_results_name(key: str) -> str:
    return f".eval_results/mmlu-post-{key}.yaml"


def eval_results_text(listings: Sequence[IndexedScore]) -> str:
    listing = max(listings, key=lambda listing: listing.task.info.benchmark.dataset == PRO.dataset)
    info, obstacle = listing.task.info, why_not_indexed(listing)
    if obstacle or info.benchmark.dataset != PRO.dataset:
        raise InputError(
            f"--eval-results takes a sound, whole run of MMLU-Pro, but "
            f"{obstacle or f'this one is of {info.benchmark.title}'}.\n"
            "Leave it out; nothing was changed."
        )
    task, score = listing.task, listing.task.main.score
    bounds = f"{points(score.low, 2)} to {points(score.high, 2)}"
    facts = [
        listing.setting,
        f"{level(task.detail.confidence)} interval {bounds}",
        *(f"warning: {code}" for code in task.warnings),
        task.detail.signature,
    ]
    lines = [
        "- dataset:",
        f"    id: {PRO.dataset}",
        "    task_id: mmlu_pro",
        f"  value: {points(score.value, 2)}",
    ]
    if day := (info.settings.date or "")[:10]:
        lines.append(f"  date: {json.dumps(day)}")
    lines.append(f"  notes: {json.dumps(printable('; '.join(facts)), ensure_ascii=False)}")
    return "\n".join(lines) + "\n"
