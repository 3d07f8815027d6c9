"""The commands that `plan` and `card` print, run in the real lm-eval."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from logs import codes, read_rows

pytestmark = pytest.mark.study

# Its command line, with some folders of its task files. Indexing all takes long.
LM_EVAL = """
import functools
import lm_eval.tasks as tasks, lm_eval.utils
from lm_eval.__main__ import cli_evaluate

lm_eval.utils.env.from_string = functools.cache(lm_eval.utils.env.from_string)
Manager = tasks.TaskManager
folders = ("mmlu/default", "gpqa/zeroshot", "bbh/zeroshot")
stock = [f"{tasks.__path__[0]}/{folder}" for folder in folders]
tasks.TaskManager = lambda include_path=None, **options: Manager(
    include_path=[*stock, *filter(None, [include_path])], include_defaults=False, **options
)
cli_evaluate()
"""
OWN_TASK = """
task: sums
custom_dataset: !function sums.rows
test_split: test
unsafe_code: true
output_type: multiple_choice
doc_to_text: "{{question}}"
doc_to_choice: choices
doc_to_target: answer
metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]
"""
OWN_ROWS = """
import datasets

def rows(lengths, **others):
    sums = [(a, b) for a in lengths for b in range(100)]
    docs = [
        {"question": f"{a} + {b} =", "choices": [f"{a + b}.", "None."], "answer": 0}
        for a, b in sums
    ]
    return {"test": datasets.Dataset.from_list(docs)}
"""


@pytest.fixture
def lm_eval(python):
    def run(line):
        words = shlex.split(line)
        python(Path.cwd(), ["-c", LM_EVAL, *words[words.index("lm_eval") + 1 :]])

    return run


def printed_commands(said):
    """Those for lm-eval, and the arguments of the comparison."""
    *evaluating, comparing = said.replace("\\\n", "").split("\n\n")[-1].splitlines()
    return evaluating, shlex.split(comparing)[1:]


def data_set(name, subsets, split):
    configs = []
    for subset, rows in subsets.items():
        Path(name, subset).mkdir(parents=True)
        pd.DataFrame(rows).to_parquet(f"{name}/{subset}/rows.parquet")
        files = [{"split": split, "path": f"{subset}/rows.parquet"}]
        configs.append({"config_name": subset, "data_files": files})
    Path(name, "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")


def test_a_plan_for_all_of_mmlu_has_one_twin_and_is_compared(command, lm_eval, data, replays):
    Path("cais").symlink_to(data / "cais")
    opus = replays / "mmlu/replay__anthropic_claude-3-opus-20240229"
    (evaluating,), comparing = printed_commands(command("plan", opus, "--questions", 1500).stdout)
    lm_eval(f"{evaluating} --model dummy")
    physics = read_rows(next(Path("candidates").rglob("samples_mmlu_college_physics*")))
    assert len({row["doc_id"] for row in physics} & {7, 19}) == 1
    result = command.json(*comparing, "--no-labels")
    assert (result["planned"], result["n"], result["mismatches"]) == (True, 1500, [])


def test_a_plan_for_a_suite_with_a_task_of_ones_own_runs_as_printed(command, lm_eval):
    import lm_eval as harness

    wrong = [f"Incorrect Answer {number}" for number in (1, 2, 3)]
    gpqa = {
        name: [
            {"Question": f"Question {n} of {name}?", "Correct Answer": f"Right {n}"}
            | {field: f"{field}, {n}" for field in wrong}
            for n in range(size)
        ]
        for name, size in {"gpqa_main": 448, "gpqa_diamond": 198}.items()
    }
    data_set("Idavidrein/gpqa", gpqa, "train")
    files = Path(harness.__path__[0]).glob("tasks/bbh/zeroshot/[a-z]*.yaml")
    puzzles = [{"input": f"List: lol {n}", "target": "lol" if n % 3 else "no"} for n in range(12)]
    data_set("SaylorTwift/bbh", {file.stem: puzzles for file in files}, "test")
    Path("own").mkdir()
    Path("own/sums.yaml").write_text(OWN_TASK)
    Path("own/sums.py").write_text(OWN_ROWS)
    tasks = "sums,gpqa_main_zeroshot,bbh_zeroshot,gpqa_diamond_zeroshot"
    lm_eval(
        f"lm_eval --model dummy --model_args pretrained=org/base --tasks {tasks} --include_path own"
        """ --metadata '{"lengths": [4, 8]}' --confirm_run_unsafe_code"""
        " --log_samples --output_path base"
    )
    voiding = ("--ignore", "near_chance")
    planned = command("plan", "base", "--questions", 480, *voiding).stdout
    (evaluating,), comparing = printed_commands(planned)
    assert f"--tasks {tasks} " in evaluating
    lm_eval(evaluating)
    result = command.json(*comparing, "--no-labels")
    table = pd.read_parquet(next(Path("mmlu-report").rglob("tasks.parquet")))
    table = table.drop_duplicates("task")  # The main score comes first.
    assert dict(zip(table.task, table.n, strict=True)) == dict.fromkeys(tasks.split(","), 120)
    assert "options_shuffled" not in codes(result, "note")

    card = command("card", "base", "--task", "sums", "--no-labels", *voiding).stdout
    lm_eval(card.split("```sh\n")[1].split("```")[0].replace("\\\n", ""))
    assert command.json("compare", "base", "results", "--task", "sums", "--no-labels")["n"] == 200
