"""A run of MMLU with ten more tasks, made up in the shape and size of lm-eval's own."""

import hashlib
import json
import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs import Record

_WORDS = ("the", "of", "a", "water", "because", "people", "which", "across", "number", "morning")


def text(number: int, length: int, salt: str = "") -> str:
    """The same for every model. It is `length` characters long, give or take."""
    words = random.Random(f"{number}{salt}").choices(_WORDS, k=length // 6 + 1)
    return f"{number} {' '.join(words)}{salt}"


class Asked(NamedTuple):
    doc: Record
    target: object
    requests: list[object]  # The continuations, or the settings for generating.
    responses: list[Any]
    scores: Record


def choice(length: int, options: int, *metrics: str) -> Callable[[int, random.Random], Asked]:
    def ask(number: int, luck: random.Random) -> Asked:
        texts = [text(number, length, salt) for salt in "abcdefg"[:options]]
        key = number % options
        logs = [luck.gauss(-30, 1) for _ in texts]
        logs[key] += 1.5
        by_length = [log / len(option) for log, option in zip(logs, texts, strict=True)]
        scores = {
            "acc": float(logs[key] == max(logs)),
            "acc_norm": float(by_length[key] == max(by_length)),
        }
        doc = {"id": number, "query": text(number, 2 * length), "endings": texts, "label": key}
        responses = [[str(log), "False"] for log in logs]
        continuations: list[object] = [f" {option}" for option in texts]
        return Asked(doc, key, continuations, responses, {name: scores[name] for name in metrics})

    return ask


def true_share(number: int, luck: random.Random) -> Asked:
    return choice(50, 7)(number, luck)._replace(scores={"acc": luck.random()})


def last_word(number: int, luck: random.Random) -> Asked:
    log = -luck.expovariate(0.7)
    hit = luck.random() < 0.7
    scores = {"perplexity": log, "acc": int(hit)}
    return Asked({"text": text(number, 330)}, " end", [" end"], [[str(log), str(hit)]], scores)


def sum_in_words(number: int, luck: random.Random) -> Asked:
    doc = {"question": text(number, 240), "answer": text(number, 290)}
    hit = luck.random() < 0.6
    answer = number if hit else number + 1
    reply = f"{text(number, 290, 'so')}\n#### {answer}"
    return Asked(doc, doc["answer"], [{"until": ["Q:"]}], [reply], {"exact_match": float(hit)})


def instructions(number: int, luck: random.Random) -> Asked:
    kept = [luck.random() < 0.7 for _ in range(1 + number % 2)]
    scores = {"prompt_level_strict_acc": all(kept), "inst_level_strict_acc": kept}
    return Asked({"prompt": text(number, 210)}, 0, [{"until": []}], [text(number, 1300)], scores)


def article(number: int, luck: random.Random) -> Asked:
    page = text(number, 21_000)
    log = -luck.gauss(8000, 500)
    return Asked({"page": page}, page, [None], [str(log)], {"word_perplexity": [log, 3500]})


class Task(NamedTuple):
    size: int
    shots: int  # As on the first Open LLM Leaderboard, or by the task's default.
    ask: Callable[[int, random.Random], Asked]


TASKS = {
    "arc_challenge": Task(1172, 25, choice(60, 4, "acc", "acc_norm")),
    "arc_easy": Task(2376, 0, choice(50, 4, "acc", "acc_norm")),
    "gsm8k": Task(1319, 5, sum_in_words),
    "hellaswag": Task(10_042, 10, choice(120, 4, "acc", "acc_norm")),
    "ifeval": Task(541, 0, instructions),
    "lambada_openai": Task(5153, 0, last_word),
    "piqa": Task(1838, 0, choice(90, 2, "acc", "acc_norm")),
    "truthfulqa_mc2": Task(817, 0, true_share),
    "wikitext": Task(62, 0, article),
    "winogrande": Task(1267, 5, choice(50, 2, "acc")),
}


def _record(number: int, asked: Asked, shots: int) -> Record:
    question = next(value for value in asked.doc.values() if isinstance(value, str))
    prompt = f"{text(0, len(question) * 3 // 2)}\n\n" * shots + question
    digest = hashlib.sha256(prompt.encode()).hexdigest()
    arguments = {}
    for place, request in enumerate(asked.requests):
        argument: Record = {"arg_0": prompt}
        if request is not None:
            argument["arg_1"] = request
        arguments[f"gen_args_{place}"] = argument
    return {
        "doc_id": number,
        "doc": asked.doc,
        "target": str(asked.target),
        "arguments": arguments,
        "resps": [[response] for response in asked.responses],
        "filtered_resps": asked.responses,
        "filter": "none",
        "metrics": list(asked.scores),
        **dict.fromkeys(("doc_hash", "prompt_hash", "target_hash"), digest),
        **asked.scores,
    }


def _added_up(metric: str, scores: list[Any]) -> float:
    if metric == "word_perplexity":
        return math.exp(-sum(log for log, _ in scores) / sum(words for _, words in scores))
    if isinstance(scores[0], list):
        scores = [score for several in scores for score in several]
    mean = math.fsum(scores) / len(scores)
    return math.exp(-mean) if metric == "perplexity" else mean


def with_ten_tasks(run: Path, folder: Path, *, with_shots: bool) -> Path:
    """Without shots, the same rows take far fewer bytes."""
    folder.mkdir(parents=True)
    for path in run.glob("samples_*"):
        (folder / path.name).symlink_to(path.resolve())
    (original,) = run.glob("results_*.json")
    results = json.loads(original.read_bytes())
    stamp = original.stem.removeprefix("results_")
    for name, task in TASKS.items():
        luck = random.Random(f"{run.name}{name}")
        shots = task.shots if with_shots else 0
        rows = [_record(number, task.ask(number, luck), shots) for number in range(task.size)]
        with (folder / f"samples_{name}_{stamp}.jsonl").open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        results["results"][name] = {
            f"{metric},none": _added_up(metric, [row[metric] for row in rows])
            for metric in rows[0]["metrics"]
        }
        results["configs"][name] = {"dataset_path": f"org/{name}", "test_split": "test"}
        results["n-shot"][name] = shots
        results["versions"][name] = 1.0
        results["n-samples"][name] = {"original": task.size, "effective": task.size}
    (folder / original.name).write_text(json.dumps(results))
    return folder
