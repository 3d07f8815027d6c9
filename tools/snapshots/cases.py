"""The table of cases. They run in a folder that holds what `inputs.py` prepares.

A name is COMMAND-INPUT-DETAIL, with `candidates` for a comparison of several.
"""

from collections.abc import Iterator

from tools.snapshots.case import Case, in_every_form, quick, slow, with_readme
from tools.snapshots.places import ROOT

LABELS = "--labels made/labels.csv"
REDUX = "--labels redux"
BASE = "sample/runs/google__flan-t5-base"
INT8 = "sample/quantised/quantised__flan-t5-base-int8"
INT3 = "sample/quantised/quantised__flan-t5-base-int3"
FLAN = "more/quantised/google__flan-t5-base"
FLAN_INT4 = "more/quantised/quantised__flan-t5-base-int4"
LLAMA = "gsm8k_runs/replay__meta_llama-3.1-405b"
LANGUAGES = "public/global-mmlu-unscored"
PRO = "more/mmlu-pro-authors/model_outputs_Meta-Llama-3_1"

# Made-up grids of the models base, same, worse and better. "others" is a suite without MMLU.
MAIN_GRIDS = ["mmlu", "gsm8k", "suite", "others"]
RARE_GRIDS = ["perplexity", "scores", "suite-scores", "many", "bleu", "no-intervals", "grouped"]
# Made-up candidates with one thing wrong.
SUITE_FAULTS = ["missing", "shots", "part", "one-worse", "unreadable", "void"]
RARE_SUITE_FAULTS = ["mixed", "extra", "no-samples"]
MMLU_FAULTS = ["replies", "repeats", "always-a", "shots", "prompt", "keys", "part", "void"]

AUDITED = {
    "hard/made-up": """cents empty garbage gpqa-same-options humaneval-chat ifeval-think math-boxed
        sound truncated two-arms""",
    "hard/published": "steering two-options",
    "hard/stand-ins": """boolq chat-single-turn gpqa-generative longbench minerva/good
        perplexity/good piqa-bfloat16 ruler/long-only self-consistency squadv2""",
    "suites": "mixed-metrics cached-hellaswag gsm8k reruns samples-in-json/ifeval",
    "more": """hle mmlu-pro-plus results-late relatives/tinyMMLU relatives/m_mmlu_de
        rebuilt/leaderboard-v1 scores-only/google__gemma-2-9b""",
    "public": """llama2-70b-chat ollama-generative mmlu-pro-many-runs global-mmlu-unscored
        results-only/solar results-only/harness-0.3 helm-states/openai_gpt-4o-2024-05-13""",
    "formats": """0.4.0-default 0.4.13-chat_5shot 0.4.13-edge 0.4.13-flan_cot_zeroshot
        0.4.13-mixed 0.4.13-mmmlu 0.4.13-pro 0.4.13-predict_only 0.4.13-samples 0.4.13-secret
        0.4.13-smollm2_generative 0.4.13-two_runs 0.4.5-custom_two_filters""",
}


def options_for(grid: str) -> str:
    return f"{LABELS} --unpaired" if "scores" in grid else LABELS


def main_commands(grid: str) -> dict[str, str]:
    folder, options = f"made/{grid}", options_for(grid)
    return {
        "audit": f"audit {folder}/base {LABELS}",
        "compare": f"compare {folder}/base {folder}/worse --max-drop 3 {options}",
        "candidates": f"compare {folder}/base {folder} --max-drop 5 {options}",
        "rank": f"rank {folder} {options}",
    }


def grid_cases() -> Iterator[Case]:
    for grid in MAIN_GRIDS + RARE_GRIDS:
        is_rare = grid in RARE_GRIDS
        for name, command in main_commands(grid).items():
            yield Case(f"{name}-{grid}", (command,), slow=is_rare)
            if is_rare:
                yield slow(f"{name}-{grid}-forms", f"{command} --format csv")
            else:
                yield slow(f"{name}-{grid}-forms", *in_every_form(command))
        base, same = f"made/{grid}/base", f"made/{grid}/same"
        card = f"card {same} --baseline {base} {LABELS}"
        yield Case(f"card-{grid}", (card,), slow=is_rare)
        yield with_readme(slow(f"card-{grid}-readme", f"card {base} --readme README.md {LABELS}"))
        yield slow(f"compare-{grid}-no-gate", f"compare {base} {same} {options_for(grid)}")
        yield slow(f"plan-{grid}", f"plan {base} --questions 240", f"plan {base} --max-drop 8")


def option_cases(grid: str) -> Iterator[Case]:
    folder = f"made/{grid}"
    base, same, worse, better = (f"{folder}/{name}" for name in ("base", "same", "worse", "better"))
    details = {
        "passes": f"{same} --max-drop 8 --tie 8 --min-recovery 85",
        "better": f"{better} --max-drop 1 --confidence 0.9 --name old --name new",
        "undecided": f"{same} --max-drop 0.1",
        "recovery": f"{worse} --min-recovery 95",
        "changed": f"{worse} --max-changed 2",
        "unchanged": f"{same} --max-changed 20",
        "unpaired": f"{worse} --unpaired --max-drop 3",
        "all": f"{worse} --task all --max-drop 3",
        "itself": base,
    }
    for detail, words in details.items():
        command = f"compare {base} {words} {LABELS}"
        yield Case(f"compare-{grid}-{detail}", (command,), slow=detail != "passes")
    details = {
        "no-gate": folder,
        "passes": f"{same} {better} --max-drop 8 --tie 8",
        "none-passes": f"{same} {worse} --min-recovery 120",
        "changed": f"{folder} --max-changed 5 --min-recovery 90",
        "unpaired": f"{folder} --unpaired",
        "all": f"{folder} --task all --max-drop 5",
    }
    for detail, words in details.items():
        yield slow(f"candidates-{grid}-{detail}", f"compare {base} {words} {LABELS}")

    yield slow(f"audit-{grid}-all", f"audit {base} --task all --no-labels --strict")
    yield slow(f"audit-{grid}-published", f"audit {base} --published 80 {LABELS}")
    yield slow(f"rank-{grid}-all", f"rank {folder} --task all --no-labels")
    yield slow(f"rank-{grid}-by", f"rank {folder} --by subject {LABELS}")
    yield slow(f"rank-{grid}-unpaired", f"rank {folder} --unpaired {LABELS}")
    yield slow(f"rank-{grid}-close", f"rank {base} {same} {LABELS}")
    yield slow(f"suspects-{grid}", f"suspects {folder} --top 10 {LABELS}")
    yield slow(f"runs-{grid}", f"runs {folder}", f"runs {folder} --json")

    trend = f"trend made/steps-{grid} {LABELS}"
    yield quick(f"trend-{grid}", trend)
    yield slow(f"trend-{grid}-forms", *in_every_form(trend))
    yield slow(f"trend-{grid}-all", f"{trend} --task all --last 3 --unpaired")

    yield Case(
        f"compare-{grid}-stored",
        (
            f"audit {base} -q -o audit --baseline-file baseline.parquet {LABELS}",
            f"compare audit {worse} -o from-audit --max-drop 3 {LABELS}",
            f"compare baseline.parquet {worse} -o from-file --max-drop 3 {LABELS}",
        ),
        slow=grid != "suite",
    )
    stored = [f"audit {base} -q -o audit {LABELS}", f"audit audit -o again {LABELS}"]
    yield slow(f"audit-{grid}-stored", *stored, f"card audit {LABELS}", "runs audit")

    card = f"card {worse} {LABELS}"
    yield slow(
        f"card-{grid}-forms", card, f"{card} --short", f"{card} --json", f"{card} --task all"
    )
    card += f" --baseline {base}"
    yield slow(f"card-{grid}-baseline-forms", f"{card} --short", f"{card} --json")
    card += " --readme README.md"
    updates = [f"{card} --dry-run", card, card, f"{card} --task all", f"{card} --short --json"]
    yield with_readme(slow(f"card-{grid}-updates", *updates))


def suite_fault_cases(grid: str) -> Iterator[Case]:
    base, folder = f"made/{grid}/base", f"made/odd-{grid}"
    for fault in SUITE_FAULTS + RARE_SUITE_FAULTS:
        odd = f"{folder}/{fault}"
        command = f"compare {base} {odd} --max-drop 5 {LABELS}"
        yield Case(f"compare-{grid}-{fault}", (command,), slow=fault in RARE_SUITE_FAULTS)
        on_all = f"{command} --task all --min-recovery 90 --format comment"
        yield slow(f"compare-{grid}-{fault}-all", on_all)
        yield slow(f"card-{grid}-{fault}", f"card {odd} --baseline {base} --task all {LABELS}")
        yield slow(f"rank-{grid}-{fault}", f"rank made/{grid} {odd} --task all {LABELS}")
    for fault in ("unreadable", "void", "extra"):
        odd = f"{folder}/{fault}"
        yield slow(f"audit-{grid}-{fault}", f"audit {odd} {LABELS}")
        yield slow(f"audit-{grid}-{fault}-all", f"audit {odd} --task all {LABELS}")
        yield slow(f"compare-{grid}-{fault}-baseline", f"compare {odd} {base} --max-drop 5")
        series = f"{base} {odd} made/{grid}/better --step 1 --step 2 --step 3"
        yield slow(f"trend-{grid}-{fault}", f"trend {series} --task all --no-labels")
    unjudged = f"compare {folder}/extra {folder}/extra-worse --max-drop 5 {LABELS}"
    yield slow(f"compare-{grid}-unjudged", unjudged)
    ignored = f"compare {base} {folder}/missing --max-drop 9 --ignore task_missing {LABELS}"
    yield slow(f"compare-{grid}-ignored", ignored)
    allowed = f"compare {base} {folder}/shots --max-drop 9 --allow-mismatch shots {LABELS}"
    yield slow(f"compare-{grid}-allowed", allowed)
    odd_ones = " ".join(f"{folder}/{fault}" for fault in [*SUITE_FAULTS, "mixed"])
    several = f"compare {base} {odd_ones} --max-drop 5 {LABELS}"
    yield quick(f"candidates-{grid}-faults", several)
    yield slow(f"candidates-{grid}-faults-all", f"{several} --task all --format comment")


def mmlu_fault_cases() -> Iterator[Case]:
    base = "made/mmlu/base"
    for fault in MMLU_FAULTS:
        odd = f"made/odd-mmlu/{fault}"
        yield slow(f"audit-mmlu-{fault}", f"audit {odd} {LABELS}")
        command = f"compare {base} {odd} --max-drop 5 {LABELS}"
        yield slow(f"compare-mmlu-{fault}", command, f"{command} --allow-mismatch all -o allowed")
        yield slow(f"card-mmlu-{fault}", f"card {odd} --baseline {base} --allow-mismatch all")
    options = f"--allow-mismatch all {LABELS}"
    odd_ones = " ".join(f"made/odd-mmlu/{fault}" for fault in MMLU_FAULTS[2:])
    yield slow("candidates-mmlu-faults", f"compare {base} {odd_ones} --max-drop 5 {options}")
    yield slow("rank-mmlu-faults", f"rank {base} {odd_ones} {options}")
    series = f"{base} made/odd-mmlu/void made/mmlu/better --step 1 --step 2 --step 3"
    yield slow("trend-mmlu-void", f"trend {series} {LABELS}")
    void = "made/odd-suite/void-mmlu"
    yield slow("audit-suite-void-mmlu", f"audit {void} {LABELS}")
    yield slow("compare-suite-void-mmlu", f"compare made/suite/base {void} --max-drop 5 {LABELS}")


def planned_and_pooled_cases() -> Iterator[Case]:
    for grid in ("mmlu", "gsm8k", "hits"):
        base, planned = f"made/{grid}/base", f"made/planned/{grid}"
        yield slow(f"audit-{grid}-planned", f"audit {planned}/worse {LABELS}")
        yield slow(f"compare-{grid}-planned", f"compare {base} {planned}/worse --max-drop 3")
        yield slow(f"candidates-{grid}-planned", f"compare {base} {planned} --max-drop 9")
        yield slow(f"card-{grid}-planned", f"card {planned}/same --baseline {base} {LABELS}")
        mixed = f"{planned}/same made/{grid}/better"
        yield slow(f"candidates-{grid}-one-planned", f"compare {base} {mixed} --max-drop 1")
    for grid in ("whole", "hits"):
        folder = f"made/limited/{grid}"
        yield slow(f"audit-{grid}-limited", f"audit {folder}/worse --published 70 {LABELS}")
        command = f"compare {folder}/base {folder}/worse --no-labels"
        yield slow(f"compare-{grid}-limited", f"{command} --max-drop 30", f"{command} --format csv")
        yield slow(f"rank-{grid}-limited", f"rank {folder} --no-labels")
        yield slow(f"card-{grid}-limited", f"card {folder}/worse --baseline {folder}/base")
    for grid in ("mmlu", "suite"):
        folder, options = f"made/reruns-{grid}", f"--pool {LABELS}"
        yield quick(f"audit-{grid}-pool", f"audit {folder}/base {options}")
        yield slow(f"audit-{grid}-reruns", f"audit {folder}/base {LABELS}", f"runs {folder}")
        yield slow(f"compare-{grid}-pool", f"compare {folder}/base {folder}/worse {options}")
        yield slow(f"rank-{grid}-pool", f"rank {folder} {options}")
        yield slow(f"card-{grid}-pool", f"card {folder}/worse --baseline {folder}/base {options}")
        yield slow(f"plan-{grid}-pool", f"plan {folder}/base --pool --questions 100")


def stored_file_cases() -> Iterator[Case]:
    for release in ("v1", "0.2.0", "0.2.0-grouped", "0.3.0"):
        yield slow(f"audit-stored-{release}", f"audit stored/{release}/samples.parquet")
    yield slow("compare-stored-baseline", f"compare stored/0.3.0/baseline.parquet {INT3}")
    for release in ("v1", "0.2.0", "0.3.0"):
        old_card = (ROOT / "tests" / "stored" / release / "card.md").read_text("utf-8")
        updates = [f"card {run} --readme README.md" for run in (BASE, INT8, f"{BASE} --task all")]
        yield with_readme(slow(f"card-stored-{release}", *updates), old_card)


def model_index_cases() -> Iterator[Case]:
    """Only whole runs get an entry there."""
    readme = (
        "---\nmodel-index:\n- name: {}\n  results:\n  - task: {{type: text-generation}}\n"
        "    dataset: {{type: drop, name: DROP}}\n    metrics: [{{type: f1, value: 61.5}}]\n"
        "---\n# A model\n\n## Evaluation\n\nSee below.\n\n## Citation\n"
    )
    base, worse = "made/others/base", "made/others/worse"
    runs = [f"{base} --task gsm8k", base, f"{base} --task gsm8k,arc_easy", worse]
    updates = [f"card {run} --readme README.md" for run in runs]
    for name in ("base", "another"):
        yield with_readme(slow(f"card-others-index-of-{name}", *updates), readme.format(name))
    card = f"card made/whole-suite/worse --baseline made/whole-suite/base {LABELS}"
    yield slow("card-whole-suite-json", f"{card} --json", f"{card} --task all --json")
    updates = [f"{card} --readme README.md", f"{card} --task all --readme README.md"]
    yield with_readme(slow("card-whole-suite", *updates), readme.format("worse"))


def reference_cases() -> Iterator[Case]:
    """An audit and a card of each of many odd runs. Where a folder holds several, the menu."""
    for folder, names in AUDITED.items():
        for name in names.split():
            run = f"{folder}/{name}"
            title = run.replace("/", "-")
            yield slow(f"audit-{title}", f"audit {run} {REDUX}")
            yield slow(f"card-{title}", f"card {run} --no-labels")
    for name in ("minerva", "ruler", "perplexity", "small-tasks"):
        pair = f"hard/stand-ins/{name}/good hard/stand-ins/{name}/bad"
        yield slow(f"compare-hard-{name}", f"compare {pair} --max-drop 5 --min-recovery 95")
    for name in ("stand-ins/gpqa-shuffled", "made-up/ifeval-scorer"):
        title = name.partition("/")[2]
        yield slow(f"compare-hard-{title}", f"compare hard/{name}/a hard/{name}/b")
    for place in ("hard/published", "suites", "more/scores-only", "public/mmlu-pro-many-runs"):
        yield slow(f"runs-{place.replace('/', '-')}", f"runs {place}")


SAMPLE_CASES = [
    quick("audit-sample", f"audit {BASE} --baseline-file baseline.parquet"),
    quick("audit-sample-list", f"audit {BASE} --task sample_stories,sample_prose --format csv"),
    quick("compare-sample", f"compare {BASE} {INT8} --tie 4 --max-drop 4 --format comment"),
    quick("compare-sample-planned", f"compare {BASE} sample/planned"),
    quick("candidates-sample", f"compare {BASE} sample/quantised --max-drop 4 --max-changed 5"),
    quick("rank-sample", "rank sample/runs --by category"),
    quick("suspects-sample", "suspects sample/runs"),
    with_readme(quick("card-sample", f"card {INT8} --baseline {BASE} --readme README.md")),
    quick("plan-sample", f"plan {BASE} --questions 60"),
    quick("runs-sample", "runs sample"),
    slow("audit-sample-metric", f"audit {BASE} --task sample_prose --metric bits_per_byte"),
    slow("audit-sample-no-labels-found", f"audit {BASE} --labels nowhere.csv"),
    slow("compare-sample-list", f"compare {BASE} {INT3} --task mmlu_sample,sample_prose"),
    slow("compare-sample-all", f"compare {BASE} {INT3} --task all --min-recovery 97"),
    slow("candidates-sample-all", f"compare {BASE} sample/quantised --task all --max-drop 4"),
    slow("rank-sample-all", "rank sample/runs sample/quantised --task all"),
    slow("rank-sample-list", "rank sample/runs --task sample_stories,sample_prose"),
    slow("suspects-sample-forms", "suspects sample/runs --json"),
    slow("plan-sample-forms", f"plan {BASE} --max-drop 9 --task all --json"),
    slow("card-sample-all", f"card {INT8} --baseline {BASE} --task all --tie 4"),
]

OTHER_CASES = [
    quick("margin", "margin 70 71.5 90", "margin 70 -n virology", "margin 40 41 -n 500 --json"),
    quick("labels", "labels --export labels.csv"),
    slow("labels-forms", "labels --json --export labels.parquet", "labels --export-task task"),
    slow("labels-added", f"labels {LABELS} --add-labels made/added.csv --export labels.jsonl"),
    slow("audit-mmlu-added", f"audit made/mmlu/base {LABELS} --add-labels made/added.csv"),
    slow("audit-whole", f"audit made/whole/base --published 81 {LABELS}"),
    with_readme(
        slow(
            "card-whole",
            f"card made/whole/worse --baseline made/whole/base --readme README.md {LABELS}",
        )
    ),
    slow("trend-suite-falling", f"trend made/steps-falling {LABELS}"),
    slow("trend-suite-falling-all", f"trend made/steps-falling --task all {LABELS}"),
    slow("trend-suite-flat", f"trend made/steps-flat --tie 5 {LABELS}"),
    slow("trend-suite-flat-all", f"trend made/steps-flat --task all --tie 5 {LABELS}"),
    slow("trend-perplexity", "trend made/steps-others --task wikitext"),
    quick(
        "errors-selection",
        "audit made/suite",
        "audit made/suite --run nobody",
        "audit made/suite/base --task nothing",
        "audit made/suite/base --task gsm8k,nothing",
        "audit made/suite/base --metric nothing",
        "audit made/suite/base --filter nothing",
        "audit nowhere",
        "compare made/suite made/suite/worse",
        "compare made/mmlu/base made/gsm8k/worse",
        "compare made/others/base made/many/worse --format comment",
        "compare made/scores/base made/scores/worse",
        "rank made/mmlu/base",
        "rank made/mmlu made/gsm8k",
        "trend made/suite",
        "card made/others",
    ),
    slow("compare-suite-chosen", "compare made/suite made/suite --run base --run worse"),
    slow("compare-suite-one-text", "compare made/suite/base made/suite --run worse"),
    slow("compare-no-such-task", "compare made/others/base made/many/same --task gsm8k"),
    slow("trend-mmlu-two-series", "trend made/steps-two", "trend made/steps-two --run first"),
    slow("trend-mmlu-seeds", f"trend made/steps-seeds {LABELS}"),
    slow("trend-mmlu-two-steps", "trend made/steps-mmlu/step1000 made/steps-mmlu/step2000"),
    slow("rank-whole-by-subject", "rank made/whole --by subject --no-labels"),
    slow("rank-mmlu-many-runs", "rank made/steps-two made/steps-seeds made/mmlu --by subject"),
    slow("rank-no-shared-task", "rank made/others made/many --task all"),
    slow("audit-whole-limited-csv", f"audit made/limited/whole/base --format csv {LABELS}"),
    slow("rank-whole-by-category", "rank made/whole --by category --format latex"),
    slow("compare-suite-with-one-task", "compare made/suite/base made/gsm8k/worse --max-drop 3"),
    slow("compare-one-task-with-suite", "compare made/gsm8k/base made/suite/worse --max-drop 3"),
    slow("help", "--help", *(f"{name} --help" for name in ("audit", "compare", "rank", "card"))),
]

REFERENCE_CASES = [
    quick("audit-gsm8k-real", f"audit {LLAMA}-fp8 --filter flexible-extract"),
    quick("compare-flan", f"compare {FLAN} {FLAN_INT4} --max-drop 2 {REDUX}"),
    slow("compare-gsm8k-real", f"compare {LLAMA}-bf16 {LLAMA}-fp8 --filter flexible-extract"),
    slow("rank-gsm8k-real", "rank gsm8k_runs"),
    slow("candidates-flan", f"compare {FLAN} more/quantised --max-changed 5 {REDUX}"),
    slow("suspects-flan", f"suspects more/quantised {REDUX} --figure figure.png"),
    slow("trend-pythia", "trend more/pythia-12b --no-labels"),
    slow("rank-scores-real", "rank more/scores-only --run 5shot --unpaired --no-labels"),
    slow("rank-hle", "rank more/hle --no-labels"),
    slow("rank-helm", f"rank public/helm-states --allow-mismatch prompts {REDUX}"),
    slow("rank-languages", f"rank {LANGUAGES} {REDUX}", f"rank {LANGUAGES} --format markdown"),
    slow("compare-languages", f"compare {LANGUAGES} {LANGUAGES} --task en --task de {REDUX}"),
    slow("audit-language", f"audit {LANGUAGES} --task de {REDUX}"),
    slow("audit-hle", "audit more/hle --run air --no-labels"),
    slow("audit-edge", f"audit formats/0.4.13-edge --task mmlu {REDUX}"),
    slow("rank-cached", "rank suites/cached-hellaswag"),
    slow("rank-pythia", "rank more/pythia-12b --unpaired --by category --no-labels"),
    slow("audit-reruns-pool", "audit suites/reruns --pool", "audit suites/mixed-metrics --pool"),
    slow("rank-steering", "rank hard/published/steering", "runs hard/made-up/two-arms"),
    slow("compare-public", f"compare public/llama2-70b-chat public/metamath-70b {REDUX}"),
    slow("audit-pro", f"audit {PRO}-70B-Instruct_5shots.zip {REDUX}"),
    with_readme(
        slow(
            "card-pro",
            f"card {PRO}-8B-Instruct_5shots.zip --readme README.md --eval-results {REDUX}",
        )
    ),
    slow("labels-redux", f"labels {REDUX}"),
    slow("audit-replay", f"audit replays/gpt-4o {REDUX} --published 88.7"),
    slow("audit-replay-csv", f"audit replays/gpt-4o --format csv {REDUX}"),
    slow("audit-replay-generative", f"audit full/mmlu_generative {REDUX}"),
    slow("compare-replay", f"compare replays/gpt-4o replays/opus --max-drop 1 {REDUX}"),
    slow("candidates-replay", f"compare replays/gpt-4o replays --max-drop 1 {REDUX}"),
    slow("rank-replay-suites", f"rank replays --task all {REDUX}"),
    slow("rank-replay", f"rank full/mmlu --by category {REDUX}"),
    slow("suspects-replay", f"suspects replays {REDUX}"),
    slow("plan-replay", "plan replays/gpt-4o --max-drop 1"),
    with_readme(
        slow(
            "card-replay", f"card replays/opus --baseline replays/gpt-4o --readme README.md {REDUX}"
        )
    ),
]

CASES = [
    *grid_cases(),
    *(case for grid in MAIN_GRIDS for case in option_cases(grid)),
    *suite_fault_cases("suite"),
    *suite_fault_cases("others"),
    *mmlu_fault_cases(),
    *planned_and_pooled_cases(),
    *stored_file_cases(),
    *model_index_cases(),
    *reference_cases(),
    *SAMPLE_CASES,
    *OTHER_CASES,
    *REFERENCE_CASES,
]
