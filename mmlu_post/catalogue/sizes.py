"""How many questions well-known tasks have, for scores that come without their sizes."""

from mmlu_post.catalogue.subjects import PRO_SIZE, PRO_SIZES, SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import stock_group, stock_task

# Of the split that lm-eval's own task runs on.
_SIZE_OF_TASK = {
    "arc_challenge": 1172,
    "arc_easy": 2376,
    "boolq": 3270,
    "commonsense_qa": 1221,
    "copa": 100,
    "gsm8k": 1319,
    "gsm8k_cot": 1319,
    "gsm8k_cot_llama": 1319,
    "gsm8k_cot_zeroshot": 1319,
    "gsm8k_llama": 1319,
    "hellaswag": 10042,
    "humaneval": 164,
    "ifeval": 541,
    "lambada_openai": 5153,
    "lambada_standard": 5153,
    "leaderboard_ifeval": 541,
    "mathqa": 2985,
    "openbookqa": 500,
    "piqa": 1838,
    "race": 1045,
    "rte": 277,
    "sciq": 1000,
    "social_iqa": 1954,
    "triviaqa": 17944,
    "truthfulqa_mc1": 817,
    "winogrande": 1267,
}


def whole_size(name: str) -> int | None:
    """Of a task or a stock group. None if we do not know it."""
    task = stock_task(name) or stock_group(name)
    if task is None:
        return _SIZE_OF_TASK.get(name)
    if task.split is not None:
        return None
    if task.subject is None:
        return task.benchmark.size
    return subject_sizes(task.benchmark.size).get(task.subject)


def subject_sizes(total: int | None) -> dict[str, int]:
    """Of the benchmark with that many questions. Empty if we do not know them."""
    return {TEST_SIZE: SIZES, PRO_SIZE: PRO_SIZES}.get(total or 0, {})
