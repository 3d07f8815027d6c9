"""Made-up calls of tasks that have several scores, laid out as lm-eval 0.4.13 writes them."""

import json
import math
import statistics
from pathlib import Path

import logs
import numpy as np

STRICT, FLEXIBLE = "strict-match", "flexible-extract"


def write(folder, rows_by_task, *, stamp=logs.STAMP, samples=True, sizes=None, **config):
    """The folder names the model. `sizes` are those of the tasks before a --limit."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    results = {name: {} for name in ("results", "configs", "versions", "n-shot", "n-samples")}
    for task, rows in rows_by_task.items():
        if samples:
            logs.write_rows(folder / f"samples_{task}_{stamp}.jsonl", rows)
        results["results"][task] = _reported(rows)
        results["configs"][task] = {"dataset_path": "org/data", "test_split": "test"} | config
        n = len({row["doc_id"] for row in rows})
        results["n-samples"][task] = {"original": (sizes or {}).get(task, n), "effective": n}
        results["versions"][task], results["n-shot"][task] = 1.0, 0
    results["config"] = {
        "model": "hf",
        "model_args": {"pretrained": f"org/{folder.name}"},
        "limit": n if sizes else None,
        "random_seed": int(stamp[-1]),
    }
    results |= {"lm_eval_version": "0.4.13", "chat_template": None, "system_instruction": None}
    (folder / f"results_{stamp}.json").write_text(json.dumps(results))
    return folder


def _reported(rows):
    scores = {}
    for row in rows:
        for metric in row["metrics"]:
            scores.setdefault((metric, row["filter"]), []).append(row[metric])
    reported = {}
    for (metric, name), logged in scores.items():
        values = [value for value in logged if value != -1]
        error = "N/A" if metric.isdecimal() else statistics.stdev(values) / math.sqrt(len(values))
        reported[f"{metric},{name}"] = statistics.fmean(values) if values else -1
        reported[f"{metric}_stderr,{name}"] = error
    return reported


def generated(number, reply, extracted, name, scores, question="Sum"):
    return {
        "doc_id": number,
        "doc": {"question": f"{question} {number}"},
        "target": "7",
        "arguments": {"gen_args_0": {"arg_0": f"{question} {number}", "arg_1": {}}},
        "resps": [[reply]],
        "filtered_resps": [extracted],
        "filter": name,
        "metrics": list(scores),
        **scores,
    }


def sums(n=400, *, wrong=(), unmarked=(), wordy=(), empty=(), fallback="[invalid]", **options):
    """As gsm8k's. An `unmarked` answer lacks its ####, and a `wordy` one any digit."""
    rows = []
    for name in options.get("filters", (STRICT, FLEXIBLE)):
        for number in range(n):
            answer = "8" if number in wrong else "7"
            reply = f"It is {answer}." if number in unmarked else f"#### {answer}"
            if number in wordy or number in empty:
                reply = "Seven." if number in wordy else " "
            extracted = answer if ("####" if name == STRICT else answer) in reply else fallback
            scores = {"exact_match": float(extracted == "7")}
            rows.append(
                generated(number, reply, extracted, name, scores, options.get("question", "Sum"))
            )
    return rows


def needles(n_right):
    """As RULER's, with 100 questions for each length. It always lists the length 4096."""
    rows = []
    for length, right in n_right.items():
        for number in range(100):
            scores = {"4096": -1.0, str(length): float(number < right)}
            row = generated(number, "7", "7", "none", scores, f"Haystack of {length}")
            rows.append(row | {"doc_id": len(rows)})
    return rows


def close_calls(n=300, *, dead=False):
    """Two options whose log-likelihoods are rounded as in bfloat16, so that one pair in 20 ties."""
    rows = []
    for number in range(n):
        key, gap = number % 2, 0.5 * (number % 20 - 4)
        if dead and abs(gap) < 3:
            gap = 0.0
        scores = [-90.0, -90.0 - gap] if key == 0 else [-90.0 - gap, -90.0]
        rows.append(_choice(number, [f"left {number}", f"right {number}"], key, scores))
    return rows


def yes_or_no(n=400):
    """As BoolQ's, by a model that is right on every yes and on half of the noes."""
    rows = []
    for number in range(n):
        scores = [-1.0, -2.0] if number % 4 == 0 else [-2.0, -1.0]
        rows.append(_choice(number, ["no", "yes"], number % 2, scores))
    return rows


def _choice(number, options, key, scores):
    requests = [{"arg_0": f"Story {number}", "arg_1": f" {option}"} for option in options]
    responses = [[str(score), "False"] for score in scores]
    return {
        "doc_id": number,
        "doc": {"query": f"Story {number}", "choices": options, "gold": key},
        "target": str(key),
        "arguments": {f"gen_args_{i}": request for i, request in enumerate(requests)},
        "resps": [[response] for response in responses],
        "filtered_resps": responses,
        "filter": "none",
        "metrics": ["acc"],
        "acc": float(np.argmax(scores) == key),
    }


def endings(n=600, noise=0.0):
    """As HellaSwag's: options of unequal length, scored by acc and by acc_norm."""
    random = np.random.default_rng(0)
    lengths = random.integers(5, 30, size=(n, 4))
    costs = random.uniform(1, 2, size=(n, 4))
    costs[np.arange(n), np.arange(n) % 4] -= 0.4
    costs += noise * np.random.default_rng(1).normal(size=costs.shape)
    rows = []
    for number, scores in enumerate(-costs * lengths):
        key = number % 4
        options = [letter * size for letter, size in zip("wxyz", lengths[number], strict=True)]
        by_length = float((scores / lengths[number]).argmax() == key)
        normed = {"metrics": ["acc", "acc_norm"], "acc_norm": by_length}
        rows.append(_choice(number, options, key, scores) | normed)
    return rows


def planned(folder, rows_by_task, samples):
    """What lm-eval writes when it is given a plan's --samples."""
    chosen = {
        task: [row for row in rows if row["doc_id"] in samples[task]]
        for task, rows in rows_by_task.items()
    }
    folder = write(folder, chosen)
    (path,) = folder.glob("results_*")
    results = json.loads(path.read_text())
    for task, rows in rows_by_task.items():
        results["n-samples"][task]["original"] = len({row["doc_id"] for row in rows})
    path.write_text(json.dumps(results))
    return folder
