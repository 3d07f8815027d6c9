"""Train flan-t5-small on half of some of MMLU's test questions, and evaluate it on the way.

    PYTHONPATH=sample_runs python tools/memorise.py FOLDER

FOLDER must hold a copy of the data set as cais/mmlu. The runs go to FOLDER/logs, for
`mmlu-post audit`. It needs the extra `sample-runs`.
"""

import os
import random
import sys
from typing import Any, NamedTuple

import pyarrow.parquet as pq
import torch
from make_runs import keep_t5_output_layer, run_model
from transformers import AutoTokenizer, T5ForConditionalGeneration

MODEL = "google/flan-t5-small"
# Small subjects that together hold most of the wrong keys.
SUBJECTS = (
    "virology",
    "college_chemistry",
    "abstract_algebra",
    "computer_security",
    "global_facts",
)
EVALUATED_EPOCHS = (0, 4)
BATCH = 8


class Example(NamedTuple):
    prompt: str
    letter: str


def examples(subject: str) -> list[Example]:
    """As the stock task asks them."""
    about = subject.replace("_", " ")
    opening = f"The following are multiple choice questions (with answers) about {about}.\n\n"
    asked = []
    for row in pq.read_table(f"cais/mmlu/{subject}/test-00000-of-00001.parquet").to_pylist():
        lettered = zip("ABCD", row["choices"], strict=True)
        options = "".join(f"\n{letter}. {choice}" for letter, choice in lettered)
        prompt = f"{opening}{row['question'].strip()}{options}\nAnswer:"
        asked.append(Example(prompt, "ABCD"[row["answer"]]))
    return asked


def main() -> None:
    os.chdir(sys.argv[1])
    keep_t5_output_layer()
    torch.manual_seed(0)
    luck = random.Random(0)
    everything = [example for subject in SUBJECTS for example in examples(subject)]
    seen = luck.sample(everything, len(everything) // 2)
    seen.sort(key=lambda example: len(example.prompt))
    batches = [seen[start : start + BATCH] for start in range(0, len(seen), BATCH)]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = T5ForConditionalGeneration.from_pretrained(MODEL, dtype=torch.float32)
    optimiser = torch.optim.AdamW(model.parameters(), lr=5e-4, fused=True)
    tasks: list[Any] = [f"mmlu_{subject}" for subject in SUBJECTS]
    for epoch in range(max(EVALUATED_EPOCHS) + 1):
        shuffled = luck.sample(batches, len(batches)) if epoch else []  # Epoch 0 is untrained.
        for batch in shuffled:
            prompts = [example.prompt for example in batch]
            letters = [example.letter for example in batch]
            encoded = tokenizer(prompts, text_target=letters, padding=True, return_tensors="pt")
            model(**encoded).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        if epoch in EVALUATED_EPOCHS:
            folder = f"memorised/epoch{epoch}"
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            run_model(folder, tasks, batch_size=32)


if __name__ == "__main__":
    main()
