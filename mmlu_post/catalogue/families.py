"""The families of tasks that have a total, whether or not a results file states it."""

import re
from collections.abc import Iterable

from mmlu_post.catalogue.subjects import PRO_CATEGORIES, SIZES

# The names of MATH's tasks shorten some subjects, so only the family tells where a subject begins.
NAMED_BY_PREFIX = ("minerva_math", "hendrycks_math")

# Each is one benchmark, cut into subjects. A family's name is that of its tasks, less the subject.
_WITH_A_TOTAL = (
    *NAMED_BY_PREFIX,
    "bbh_(cot_)?(few|zero)shot",
    "blimp",
    "ceval-valid",
    "leaderboard_(bbh|gpqa|math_hard|musr)",
    "mmmu_val",
    "tmlu",
    # MMLU's relatives.
    "(arabic|c|darija|egy|greek)mmlu",
    "AraDiCE_ArabicMMLU_(egy|lev)",
    "kmmlu(_direct|_cot)?(_hard)?",
    "tmmluplus",
    "turkishmmlu(_cot)?",
)
# Their tasks score the same questions in several ways. Old versions of lm-eval average them.
_SCORED_SEVERAL_WAYS = r"truthfulqa\w*_(mc1|mc2|gen)"


def has_total(family: str) -> bool:
    return re.fullmatch("|".join(_WITH_A_TOTAL), family) is not None


def are_mmlus_subjects(subjects: Iterable[str | None]) -> bool:
    """Or MMLU-Pro's."""
    return all(subject in SIZES or subject in PRO_CATEGORIES for subject in subjects)


def repeat_their_questions(tasks: Iterable[str]) -> bool:
    ways = {match[1] for task in tasks if (match := re.fullmatch(_SCORED_SEVERAL_WAYS, task))}
    return len(ways) > 1
