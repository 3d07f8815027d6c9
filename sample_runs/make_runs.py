"""Remake runs/ by evaluating three small models on questions.jsonl with lm-eval."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from lm_eval import simple_evaluate
from lm_eval.loggers import EvaluationTracker
from transformers import T5ForConditionalGeneration

HERE = Path(__file__).resolve().parent
MODELS = ("google/flan-t5-base", "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct")


def task_config(subject: str) -> dict[str, Any]:
    """Return the stock `mmlu` task as a dict; a YAML file would log its absolute path."""
    name = subject.replace("_", " ")
    return {
        "task": f"mmlu_sample_{subject}",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": f"{subject}.jsonl"}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "description": (
            f"The following are multiple choice questions (with answers) about {name}.\n\n"
        ),
        "doc_to_text": (
            "{{question.strip()}}\nA. {{choices[0]}}\nB. {{choices[1]}}\n"
            "C. {{choices[2]}}\nD. {{choices[3]}}\nAnswer:"
        ),
        "doc_to_choice": ["A", "B", "C", "D"],
        "doc_to_target": "answer",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
        "metadata": {"version": 1.0},
    }


def split_questions() -> list[str]:
    """Write one <subject>.jsonl per subject to the working directory; return the subjects."""
    by_subject: dict[str, list[bytes]] = {}
    for line in (HERE / "questions.jsonl").read_bytes().splitlines(keepends=True):
        by_subject.setdefault(json.loads(line)["subject"], []).append(line)
    for subject, lines in by_subject.items():
        Path(f"{subject}.jsonl").write_bytes(b"".join(lines))
    return list(by_subject)


def keep_t5_output_layer() -> None:
    """Stop lm-eval from overwriting flan-t5's trained output layer with its input embeddings.

    lm-eval 0.4.13 calls tie_weights() after loading, and transformers 5.27 then ties the layer
    whatever the checkpoint says, so the model scores at chance. Passing tie_word_embeddings=False
    is no cure: it leaves the encoder's and decoder's embeddings random.
    """
    tied = T5ForConditionalGeneration._tied_weights_keys
    if isinstance(tied, dict):  # A list in transformers 4.
        tied.pop("lm_head.weight", None)


def run_model(model: str, subjects: list[str]) -> None:
    """Evaluate one model and save its logs under runs/ in the working directory."""
    tracker = EvaluationTracker(output_path="runs")
    results = simple_evaluate(
        model="hf",
        model_args={"pretrained": model, "dtype": "float32"},
        tasks=[task_config(subject) for subject in subjects],
        num_fewshot=0,
        batch_size=1,
        device="cpu",
        fewshot_as_multiturn=False,
        evaluation_tracker=tracker,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    for task, rows in samples.items():
        tracker.save_results_samples(task_name=task, samples=rows)

    # The tracker logs a failed save instead of raising, so check what it wrote.
    folder = Path("runs", model.replace("/", "__"))
    saved = sum(path.read_bytes().count(b"\n") for path in folder.glob("samples_*.jsonl"))
    if saved != sum(map(len, samples.values())) or not any(folder.glob("results_*.json")):
        raise SystemExit(f"lm-eval did not save the whole run of {model}; runs/ is unchanged")


def main() -> None:
    torch.set_num_threads(1)
    keep_t5_output_layer()
    # lm-eval logs data paths as given, and the commit of the working directory's repository.
    # Relative paths in a temporary directory keep both out of the logs.
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            subjects = split_questions()
            for model in MODELS:
                run_model(model, subjects)
            if (HERE / "runs").exists():
                shutil.rmtree(HERE / "runs")
            shutil.move("runs", HERE / "runs")
        finally:
            os.chdir(HERE)


if __name__ == "__main__":
    main()
