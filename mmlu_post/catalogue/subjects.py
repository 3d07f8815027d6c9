"""MMLU's 57 subjects: their test sizes, and their categories as lm-eval assigns them."""

from collections.abc import Collection
from functools import lru_cache

_SIZES_BY_CATEGORY = {
    "stem": {
        "abstract_algebra": 100,
        "anatomy": 135,
        "astronomy": 152,
        "college_biology": 144,
        "college_chemistry": 100,
        "college_computer_science": 100,
        "college_mathematics": 100,
        "college_physics": 102,
        "computer_security": 100,
        "conceptual_physics": 235,
        "electrical_engineering": 145,
        "elementary_mathematics": 378,
        "high_school_biology": 310,
        "high_school_chemistry": 203,
        "high_school_computer_science": 100,
        "high_school_mathematics": 270,
        "high_school_physics": 151,
        "high_school_statistics": 216,
        "machine_learning": 112,
    },
    "humanities": {
        "formal_logic": 126,
        "high_school_european_history": 165,
        "high_school_us_history": 204,
        "high_school_world_history": 237,
        "international_law": 121,
        "jurisprudence": 108,
        "logical_fallacies": 163,
        "moral_disputes": 346,
        "moral_scenarios": 895,
        "philosophy": 311,
        "prehistory": 324,
        "professional_law": 1534,
        "world_religions": 171,
    },
    "social_sciences": {
        "econometrics": 114,
        "high_school_geography": 198,
        "high_school_government_and_politics": 193,
        "high_school_macroeconomics": 390,
        "high_school_microeconomics": 238,
        "high_school_psychology": 545,
        "human_sexuality": 131,
        "professional_psychology": 612,
        "public_relations": 110,
        "security_studies": 245,
        "sociology": 201,
        "us_foreign_policy": 100,
    },
    "other": {
        "business_ethics": 100,
        "clinical_knowledge": 265,
        "college_medicine": 173,
        "global_facts": 100,
        "human_aging": 223,
        "management": 103,
        "marketing": 234,
        "medical_genetics": 100,
        "miscellaneous": 783,
        "nutrition": 306,
        "professional_accounting": 282,
        "professional_medicine": 272,
        "virology": 166,
    },
}

CATEGORIES = tuple(_SIZES_BY_CATEGORY)
SIZES = dict(sorted(item for sizes in _SIZES_BY_CATEGORY.values() for item in sizes.items()))
_CATEGORY_OF = {subject: name for name, sizes in _SIZES_BY_CATEGORY.items() for subject in sizes}

TEST_SIZE = sum(SIZES.values())
VALIDATION_SIZE = 1531
PRO_SIZES = {
    "biology": 717,
    "business": 789,
    "chemistry": 1132,
    "computer_science": 410,
    "economics": 844,
    "engineering": 969,
    "health": 818,
    "history": 381,
    "law": 1101,
    "math": 1351,
    "other": 924,
    "philosophy": 499,
    "physics": 1299,
    "psychology": 798,
}
PRO_SIZE = sum(PRO_SIZES.values())
PRO_CATEGORIES = tuple(PRO_SIZES)

# What always answering D scores on the whole test split: the best that one letter can do.
BEST_LETTER_SCORE = 3776 / TEST_SIZE


def categories_of(subjects: Collection[str]) -> dict[str, str]:
    """Other benchmarks share some of MMLU's names by chance; there, a subject is its own."""
    are_mmlus = sum(subject in SIZES for subject in subjects) > 0.75 * len(subjects)
    known = _CATEGORY_OF if are_mmlus else {}
    return {subject: known.get(subject, subject) for subject in subjects}


@lru_cache
def subject_id(name: str) -> str:
    """The one spelling of a subject: "College Chemistry" gives "college_chemistry"."""
    return "_".join(name.lower().replace("-", " ").split())


def subjects_by_category(subjects: Collection[str]) -> dict[str, list[str]]:
    """MMLU's four categories come in their usual order."""
    categories = categories_of(subjects)
    groups: dict[str, list[str]] = {
        name: [] for name in (*CATEGORIES, *sorted(categories.values()))
    }
    for subject, category in categories.items():
        groups[category].append(subject)
    return {name: members for name, members in groups.items() if members}
