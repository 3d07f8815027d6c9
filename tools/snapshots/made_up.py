"""Write the made-up inputs into a folder, with the tests' writers of lm-eval's logs."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools.snapshots.places import ROOT

sys.path.append(str(ROOT / "tests"))

import logs
from calls import Task, write_call

# By how much each model's chance of a right answer lies below the baseline's.
_MODELS = {"base": 0.0, "same": 0.004, "worse": 0.15, "better": -0.1}


def hits(task: str, size: int, chance: float, model: str) -> list[float]:
    """Models find the same questions hard, but for a little luck of their own."""
    hardness, luck = random.Random(task), random.Random(task + model)
    return [float(hardness.random() + luck.gauss(0, 0.02) < chance) for _ in range(size)]


def mmlu(model: str, loss: float = 0.0) -> list[Any]:
    return [
        Task(
            f"mmlu_{subject}",
            {"acc": hits(subject, size, 0.75 - loss, model)},
            "cais/mmlu",
            docs=logs.questions(size, subject),
        )
        for subject, size in (("virology", 166), ("anatomy", 135))
    ]


def gsm8k(model: str, loss: float = 0.0, size: int = 200, shots: int = 0) -> Any:
    return Task("gsm8k", {"exact_match": hits("gsm8k", size, 0.7 - loss, model)}, shots=shots)


def arc(model: str, loss: float = 0.0) -> Any:
    scores = {name: hits(name, 120, 0.6 - loss, model) for name in ("acc", "acc_norm")}
    return Task("arc_easy", scores)


def wikitext(model: str, loss: float = 0.0) -> Any:
    luck = random.Random(model)
    pages = [[-words * (2 + loss + luck.gauss(0, 0.02)), words] for words in range(50, 90)]
    return Task("wikitext", {"word_perplexity": pages, "bits_per_byte": pages})


def bleu(value: float) -> Any:
    return Task("wmt", {"bleu": [["a", "b"]] * 9}, reported={"bleu": (value, "N/A")})


def others(model: str, loss: float = 0.0) -> list[Any]:
    return [gsm8k(model, loss), arc(model, loss), wikitext(model, loss)]


def write(folder: str, tasks: list[Any], **options: Any) -> Path:
    options.setdefault("model", f"org/{Path(folder).name}")
    return Path(write_call(folder, *tasks, **options))


def write_families() -> None:
    """The same four models on each kind of grid."""
    for model, loss in _MODELS.items():
        suite = mmlu(model, loss) + others(model, loss)
        write(f"mmlu/{model}", mmlu(model, loss))
        write(f"gsm8k/{model}", [gsm8k(model, loss)])
        write(f"perplexity/{model}", [wikitext(model, loss)])
        write(f"scores/{model}", mmlu(model, loss), samples=False)
        write(f"suite/{model}", suite)
        write(f"others/{model}", others(model, loss))
        write(f"hits/{model}", [*mmlu(model, loss), gsm8k(model, loss), arc(model, loss)])
        write(f"suite-scores/{model}", suite, samples=False)
        many = [Task(f"task_{n}", {"acc": hits(str(n), 60, 0.7 - loss, model)}) for n in range(26)]
        write(f"many/{model}", many)
        write(f"bleu/{model}", [bleu(30 - 100 * loss)])
        write(f"no-intervals/{model}", [gsm8k(model, loss), bleu(30 - 100 * loss)])
        groups = {"reasoning": ["gsm8k", "arc_easy"]}
        scores = {"reasoning": {"acc,none": 0.65 - loss, "acc_stderr,none": 0.02}}
        write(f"grouped/{model}", suite, groups=groups, group_scores=scores)


def cut_short(folder: Path, task: str) -> None:
    (path,) = folder.glob(f"samples_{task}_*")
    path.write_bytes(path.read_bytes()[:-50])


def make_void(folder: Path, task: str) -> None:
    """The samples then disagree with the score in the results file."""
    (path,) = folder.glob(f"samples_{task}_*")
    text = path.read_text()
    for metric in ("acc", "exact_match"):
        text = text.replace(f'"{metric}": 0.0', f'"{metric}": 1.0', 9)
    path.write_text(text)


def write_faulty_candidates(family: str, first: list[Any]) -> None:
    """Candidates for the family's baseline, each with one thing wrong."""
    rest = [arc("odd"), wikitext("odd")]
    write(f"{family}/missing", first + rest)
    write(f"{family}/shots", [*first, gsm8k("odd", shots=8), *rest])
    write(f"{family}/part", [*first, gsm8k("odd", size=20), *rest])
    write(f"{family}/one-worse", [*first, gsm8k("odd", 0.4), *rest])
    write(f"{family}/mixed", [*first, gsm8k("odd", 0.3), arc("odd", -0.3), wikitext("odd")])
    write(f"{family}/extra", [*first, *others("odd"), bleu(30)])
    write(f"{family}/extra-worse", [*first, *others("odd"), bleu(10)])
    cut_short(write(f"{family}/unreadable", first + others("odd")), "gsm8k")
    write(f"{family}/no-samples", first + others("odd"), samples=False)
    make_void(write(f"{family}/void", first + others("odd")), "gsm8k")


def write_series() -> None:
    for step, loss in enumerate((0.3, 0.2, 0.1, 0.05, 0.0), start=1):
        model = f"step{step}000"
        write(f"steps-mmlu/{model}", mmlu(model, loss))
        write(f"steps-gsm8k/{model}", [gsm8k(model, loss)])
        write(f"steps-suite/{model}", mmlu(model, loss) + others(model, loss))
        write(f"steps-others/{model}", others(model, loss))
        write(f"steps-falling/{model}", mmlu(model) + others(model, 0.3 - loss))
        for series in ("first", "second"):
            write(f"steps-two/{series}-{model}", mmlu(series + model, loss))
        for seed in ("seed1", "seed2"):
            write(f"steps-seeds/{seed}-{model}", mmlu(seed + model, loss))
        write(f"steps-flat/{model}", mmlu(model) + others(model))


def write_reruns() -> None:
    for model in ("base", "worse"):
        for seed in range(3):
            luck, loss = f"{model}{seed}", _MODELS[model]
            call = {"stamp": f"2026-10-1{seed}T00-00-00.0", "args": {"seed": seed}}
            write(f"reruns-mmlu/{model}", mmlu(luck, loss), **call)
            write(f"reruns-suite/{model}", mmlu(luck, loss) + others(luck, loss), **call)


def add_repeats(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        row["resps"][0] += ["A", "B", row["resps"][0][0]]


def write_odd_mmlu() -> None:
    """Candidates for the MMLU baseline that differ in how they were run, or in how they reply."""
    docs = logs.questions(166, "virology") + logs.questions(135, "anatomy")
    picks = logs.picks(docs, range(0, len(docs), 4))
    replies: list[Any] = ["ABCD"[pick] for pick in picks]
    replies[:20] = [(f"The answer is {letter}.", "[invalid]") for letter in replies[:20]]
    replies[20:30] = [("I cannot tell.", "[invalid]")] * 10
    other_keys = [doc | {"answer": 2} for doc in docs[:8]] + docs[8:]
    runs: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "replies": (docs, replies, {}),
        "always-a": (docs, [0] * len(docs), {}),
        "shots": (docs, picks, {"shots": 5}),
        "prompt": (docs, picks, {"prompt": "Think hard. "}),
        "keys": (other_keys, picks, {}),
        "part": (docs[:100], picks[:100], {}),
    }
    for name, (questions, answers, options) in runs.items():
        logs.write_run(f"odd-mmlu/{name}", questions, answers, model=f"org/{name}", **options)
    repeated = logs.write_run("odd-mmlu/repeats", docs, replies, model="org/repeats")
    logs.edit_rows(repeated, add_repeats)
    make_void(write("odd-mmlu/void", mmlu("odd")), "mmlu_virology")


def write_whole_mmlu() -> None:
    docs = logs.full_size()
    for model, every in (("base", 5), ("worse", 4)):
        picks = logs.picks(docs, range(0, len(docs), every))
        logs.write_run(f"whole/{model}", docs, picks, model=f"org/{model}", shots=5)
        # In a second call, which makes a suite of the two.
        shutil.copytree(f"whole/{model}", f"whole-suite/{model}")
        write(f"whole-suite/{model}", others(model), stamp="2026-10-20T00-00-00.0")


def write_limited(family: str, limit: int) -> None:
    """What the family's models would have written with --limit."""
    Path("limited", family).mkdir(parents=True)
    for whole in Path(family).iterdir():
        logs.cut(whole, Path("limited", whole), lambda _, doc_id: doc_id < limit, limit)


def write_planned(family: str) -> None:
    """What two of the family's models would have written on a plan's questions alone."""
    folder = Path("planned", family)
    plan = ["plan", f"{family}/base", "--questions", "150", "-q", "-o", str(folder / "plan")]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-m", "mmlu_post", *plan], env=environment, check=True)
    samples = json.loads((folder / "plan" / "samples.json").read_text())
    for model in ("same", "worse"):
        logs.as_planned(f"{family}/{model}", samples, folder / model)


def write_labels() -> None:
    docs = logs.questions(100, "virology") + logs.questions(100, "anatomy")
    flags = dict.fromkeys(range(0, 200, 7), ("bad_question_clarity", ""))
    flags |= dict.fromkeys(range(3, 200, 12), ("wrong_groundtruth", "A"))
    logs.write_labels("labels.csv", logs.label_rows(docs, flags))
    verdicts = logs.label_rows(logs.questions(104)[98:], {4: ("wrong_groundtruth", "D")})
    logs.write_labels("added.csv", [row | {"labelled_by": "second look"} for row in verdicts])


def main(folder: Path) -> None:
    folder.mkdir()
    os.chdir(folder)
    write_families()
    write_faulty_candidates("odd-suite", mmlu("odd"))
    write_faulty_candidates("odd-others", [])
    make_void(write("odd-suite/void-mmlu", mmlu("odd") + others("odd")), "mmlu_virology")
    write_odd_mmlu()
    write_whole_mmlu()
    write_planned("mmlu")
    write_planned("gsm8k")
    write_planned("hits")
    write_limited("whole", 30)
    write_limited("hits", 80)
    write_series()
    write_reruns()
    write_labels()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
