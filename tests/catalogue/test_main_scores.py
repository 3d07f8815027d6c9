"""The table of main scores, also against the task files of the installed lm-eval."""

import importlib.util
from functools import cache
from pathlib import Path

import pytest

from mmlu_post.catalogue.metrics import MAIN_SCORES, main_score
from mmlu_post.core.scoring import Scoring


@pytest.mark.parametrize(
    ("task", "offered", "main"),
    [
        ("HellaSwag_de", ["acc", "acc_norm"], "acc_norm"),
        ("arc_easy", ["acc", "acc_norm"], "acc_norm"),
        ("arc_challenge_chat", ["f1", "exact_match"], "exact_match"),
        ("research", ["acc_norm", "acc"], "acc"),
        ("wikitext", ["bits_per_byte", "word_perplexity"], "word_perplexity"),
        ("cola", ["mcc", "brier_score"], "mcc"),
        ("minerva_math_algebra", ["exact_match"], "exact_match"),
        ("niah_single_1", ["131072", "8192"], "8192"),
    ],
)
def test_a_row_comes_before_the_usual_metrics_and_those_before_the_first(task, offered, main):
    assert main_score(task, [Scoring(metric, "none") for metric in offered]).metric == main


@pytest.fixture(scope="module")
def configs():
    """Those of the stock tasks and groups, with what they include."""
    spec = importlib.util.find_spec("lm_eval")
    if spec is None:
        pytest.skip("needs lm-eval")
    import yaml

    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        pass

    Loader.add_constructor("!function", lambda loader, node: node.value.rpartition(".")[2])

    @cache
    def load(path):
        config = yaml.load(path.read_bytes(), Loader) or {}
        included = config.get("include", [])
        for name in [included] if isinstance(included, str) else included:
            config = load(path.parent / name) | config
        return config

    return [load(path) for path in (Path(spec.origin).parent / "tasks").rglob("*.yaml")]


@pytest.fixture(scope="module")
def offered(configs):
    """The scores of each task that has several."""
    by_task = {}
    for config in configs:
        metrics = [str(entry["metric"]) for entry in config.get("metric_list") or []]
        filters = [entry["name"] for entry in config.get("filter_list") or []] or ["none"]
        scorings = [Scoring(metric, name) for name in filters for metric in metrics]
        if isinstance(config.get("task"), str) and len(scorings) > 1:
            by_task[config["task"]] = scorings
    return by_task


def test_every_row_decides_for_some_stock_task(offered):
    deciding = set()
    for task, scorings in offered.items():
        fitting = (row for row in MAIN_SCORES if any(row.fits(task, s) for s in scorings))
        deciding.add(next(fitting, None))
    assert set(MAIN_SCORES) - deciding == set()


def test_a_task_is_judged_by_a_score_that_its_group_adds_up(configs, offered):
    added_up = {}
    for group in configs:
        entries = group.get("aggregate_metric_list") or []
        for entry in [entries] if isinstance(entries, dict) else entries:
            names = entry.get("filter_list", "none")
            filters = [names] if isinstance(names, str) else names
            for task in group.get("task") or []:
                if isinstance(task, str) and task in offered:
                    scorings = {Scoring(str(entry["metric"]), name) for name in filters}
                    added_up.setdefault(task, set()).update(scorings & set(offered[task]))
    assert len(added_up) > 1000
    others = {
        task: scorings
        for task, scorings in added_up.items()
        if scorings and main_score(task, offered[task]) not in scorings
    }
    assert others == {}


PUBLISHED = {
    "acc,none": "sciq lambada_openai agieval_logiqa_en belebele_eng_Latn mrpc gpqa_main_zeroshot",
    "acc_norm,none": "hellaswag arc_challenge arc_easy piqa openbookqa mathqa logiqa",
    "exact_match,strict-match": "gsm8k gsm8k_cot gsm8k_cot_llama gsm8k_platinum gsm_plus",
    "exact_match,flexible-extract": "bbh_zeroshot_snarks bbh_cot_zeroshot_snarks "
    "gpqa_diamond_cot_zeroshot gpqa_main_generative_n_shot mgsm_direct_de mgsm_native_cot_de "
    "mmlu_flan_cot_zeroshot_virology gsm8k_cot_zeroshot",
    "exact_match,maj@64": "gsm8k_cot_self_consistency gsm8k_platinum_cot_self_consistency",
    "exact_match,none": "leaderboard_math_algebra_hard",
    "math_verify,none": "minerva_math_algebra minerva_math500",
    "prompt_level_strict_acc,none": "ifeval leaderboard_ifeval",
    "f1,none": "drop coqa record xquad_de mlqa_de_de",
    "word_perplexity,none": "wikitext pile_10k",
    "bits_per_byte,none": "pile_arxiv",
    "bleu,none": "wmt16-en-de",
    "bleu_acc,none": "truthfulqa_gen",
    "pct_stereotype,none": "crows_pairs_english",
    "4096,none": "niah_single_1",
}


@pytest.mark.parametrize("score", PUBLISHED)
def test_well_known_tasks(offered, score):
    tasks = PUBLISHED[score].split()
    assert {task: main_score(task, offered[task]).key for task in tasks} == dict.fromkeys(
        tasks, score
    )
