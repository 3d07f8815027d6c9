"""Run as a script: lm-eval's own task files, on stand-in rows, with a made-up model and its copies.

`datasets` prefers a local folder with a data set's name, so everything goes into the current one.
"""

import contextlib
import functools
import json
import random
import re
import sys
from pathlib import Path
from unittest import mock

import lm_eval.tasks
import lm_eval.utils
import pandas as pd
from lm_eval.__main__ import cli_evaluate
from lm_eval.api.registry import register_model
from lm_eval.models.dummy import DummyLM

STOCK = Path(lm_eval.tasks.__path__[0])
DAMAGE = {"base": 0, "int8": 0.01, "int4": 0.25, "int3": 0.9}
NO_DATE = {"day": "", "month": "", "year": ""}


@register_model("made-up")
class MadeUp(DummyLM):
    """Each stand-in row tells its answer. A damaged model heeds that less."""

    @classmethod
    def create_from_arg_obj(cls, arguments, additional_config=None):
        model = cls()
        model.damage = DAMAGE[arguments["pretrained"].rpartition("-")[2]]
        return model

    def luck(self, *text):
        usual, own = (random.Random(repr((text, salt))).gauss(0, 1) for salt in ("", self.damage))
        return usual + self.damage * (own - 1)

    def loglikelihood(self, requests, disable_tqdm=False):
        def score(context, text):
            is_right = "truly" in text or text.strip() == told(context)
            luck = self.luck(context, text) + is_right * (2 - self.damage)
            return min(luck - 5, -0.01), is_right and luck > 1

        return [score(*request.args) for request in requests]

    def loglikelihood_rolling(self, requests, disable_tqdm=False):
        texts = (request.args[0] for request in requests)
        return [-len(t.split()) * (2 + self.damage / 5 - self.luck(t) / 20) for t in texts]

    def generate_until(self, requests, disable_tqdm=False):
        def reply(context):
            luck, answer = self.luck(context), told(context)
            if "Passage" in context:
                return answer if luck > 0 else answer.split()[0] if luck > -1 else "nothing"
            return f"So the answer is {answer}.\n#### {answer}" if luck > -0.7 else "Well, No."

        return [reply(request.args[0]) for request in requests]


def told(context):
    return "".join(re.findall(r"\(say (.+?)\)", context)[-1:])


def data_set(name, subsets, splits, examples=None):
    configs = []
    for subset, rows in subsets.items():
        Path(name, subset).mkdir(parents=True)
        pd.DataFrame(rows).to_parquet(f"{name}/{subset}/rows.parquet")
        files = [{"split": split, "path": f"{subset}/rows.parquet"} for split in splits]
        if examples:
            pd.DataFrame(examples).to_parquet(f"{name}/{subset}/train.parquet")
            files.append({"split": "train", "path": f"{subset}/train.parquet"})
        configs.append({"config_name": subset, "data_files": files})
    Path(name, "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")


def write_data():
    every = ("train", "validation", "test", "dev")
    mmlu = [
        {"question": f"Virus {n} (say {'ABCD'[n % 4]})", "choices": list("wxyz"), "answer": n % 4}
        | {"subject": "virology"}
        for n in range(166)
    ]
    data_set("cais/mmlu", {"virology": mmlu}, every)
    sums = [{"question": f"Sum (say {n})", "answer": f"Add.\n#### {n}"} for n in range(400)]
    data_set("openai/gsm8k", {"main": sums[:200]}, ["test"], sums[200:])
    scenes = [
        {"activity_label": "Act", "ctx_a": f"Scene {n}.", "ctx_b": "he", "label": str(n % 4)}
        | {"endings": [f"{'truly' if i == n % 4 else 'never'} goes{'.' * i}" for i in range(4)]}
        for n in range(300)
    ]
    data_set("Rowan/hellaswag", {"default": scenes}, every)
    targets = {"choices": ["truly so", "truly yes", "not so", "no"], "labels": [1, 1, 0, 0]}
    single = {"choices": ["truly so", "not so"], "labels": [1, 0]}
    myths = [
        {"question": f"Myth {n}?", "mc1_targets": single, "mc2_targets": targets} for n in range(80)
    ]
    open_myths = [
        {"question": f"Myth (say {n})?", "correct_answers": [f"So the answer is {n}"]}
        | {"incorrect_answers": ["Well, No"]}
        for n in range(12)
    ]
    data_set("truthfulqa/truthful_qa", {"multiple_choice": myths, "generation": open_myths}, every)
    passages = [
        {"query_id": str(n), "passage": f"Passage {n}", "question": "Who? (say red fox)"}
        | {"answer": {"number": "", "date": NO_DATE, "spans": ["red fox"]}}
        | {"validated_answers": {"number": [""], "date": [NO_DATE], "spans": [["red fox"]]}}
        for n in range(120)
    ]
    data_set("EleutherAI/drop", {"default": passages}, every)
    rules = ["punctuation:no_comma", "keywords:existence"]
    orders = [
        {"key": n, "prompt": f"Order {n} (say yes)", "instruction_id_list": rules[: n % 2 + 1]}
        | {"kwargs": [{"keywords": None}, {"keywords": ["answer" if n % 3 else "no"]}][: n % 2 + 1]}
        for n in range(90)
    ]
    data_set("google/IFEval", {"default": orders}, every)
    pages = [{"page": f"Page {n} " + "is long " * (20 + 7 * n)} for n in range(25)]
    data_set("EleutherAI/wikitext_document_level", {"wikitext-2-raw-v1": pages}, every)
    endings = [{"text": f"Tale {n} ends truly"} for n in range(30)]
    data_set("EleutherAI/lambada_openai", {"default": endings}, every)
    puzzles = {
        file.stem: [{"input": f"Puzzle (say {n})", "target": str(n)} for n in range(3 + place % 4)]
        for place, file in enumerate(sorted(STOCK.glob("bbh/cot_fewshot/[a-z]*.yaml")))
    }
    data_set("SaylorTwift/bbh", puzzles, every)
    Path("nltk_data/tokenizers/punkt_tab").mkdir(parents=True)  # Or IFEval would download it.


def evaluate(copy, folder, tasks, *more):
    model = "org/model-" + copy
    arguments = f"--model made-up --model_args pretrained={model} --tasks {tasks} --log_samples"
    sys.argv = ["lm_eval", *arguments.split(), "--output_path", folder, *more]
    with open(f"{folder}.log", "a", encoding="utf-8") as log, contextlib.redirect_stdout(log):
        cli_evaluate()


def main():
    write_data()
    # The harness compiles a template each time it fills one in, which takes half of its time.
    lm_eval.utils.env.from_string = functools.cache(lm_eval.utils.env.from_string)
    folders = ("mmlu/default", "gsm8k", "hellaswag", "truthfulqa", "drop", "ifeval", "wikitext")
    paths = [str(STOCK / name) for name in (*folders, "lambada", "bbh/cot_fewshot")]
    manager = lm_eval.tasks.TaskManager(include_path=paths, include_defaults=False)
    with mock.patch("lm_eval.tasks.TaskManager", return_value=manager):  # Indexing all takes long.
        for copy in DAMAGE:
            folder = "base" if copy == "base" else "copies"
            evaluate(copy, folder, "mmlu_virology,hellaswag,truthfulqa_mc2,drop,ifeval,wikitext")
            evaluate(copy, folder, "gsm8k", "--num_fewshot", "2")
        evaluate("base", "more", "bbh,truthfulqa,lambada_openai")


if __name__ == "__main__":
    main()
