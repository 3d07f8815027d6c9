"""Two tasks beside the sample questions: one scores replies, and one a perplexity."""

import json
import random
from pathlib import Path
from typing import Any

ANIMALS = ("fox", "heron", "otter", "badger", "crow", "hare", "toad", "owl")
THINGS = ("key", "coin", "ring", "map", "bell", "cup", "rope", "lamp")
PLACES = ("barn", "cellar", "garden", "attic", "kitchen", "mill", "cave", "tower")
N_STORIES = 100
QUESTIONS_A_TEXT = 5


def story(draw: random.Random) -> dict[str, str]:
    """Three animals each carry a thing somewhere, and one then moves on."""
    animals = draw.sample(ANIMALS, 4)
    things = draw.sample(THINGS, 4)
    places = draw.sample(PLACES, 4)
    facts = [f"The {animals[i]} took the {things[i]} to the {places[i]}." for i in range(3)]
    mover = draw.randrange(3)
    asked = draw.randrange(3)
    facts.append(f"Then the {animals[mover]} carried its {things[mover]} to the {places[3]}.")
    return {
        "question": f"{' '.join(facts)} Where is the {things[asked]} now?",
        "answer": places[3 if asked == mover else asked],
    }


def texts(questions: Path) -> list[dict[str, str]]:
    """The sample questions with their keys, a few to a text."""
    docs = map(json.loads, questions.read_text(encoding="utf-8").splitlines())
    lines = [f"{doc['question']} {doc['choices'][doc['answer']]}." for doc in docs]
    starts = range(0, len(lines), QUESTIONS_A_TEXT)
    return [{"text": " ".join(lines[start : start + QUESTIONS_A_TEXT])} for start in starts]


def task(name: str, docs: list[dict[str, str]], **config: Any) -> dict[str, Any]:
    """Writes the documents to the working directory."""
    Path(f"{name}.jsonl").write_text("".join(json.dumps(doc) + "\n" for doc in docs))
    data = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": f"{name}.jsonl"}}}
    return {"task": name, **data, "test_split": "test", "metadata": {"version": 1.0}, **config}


def other_tasks(questions: Path) -> list[dict[str, Any]]:
    draw = random.Random(0)
    place = {"function": "regex", "regex_pattern": f"({'|'.join(PLACES)})"}
    return [
        task(
            "sample_stories",
            [story(draw) for _ in range(N_STORIES)],
            output_type="generate_until",
            doc_to_text="{{question}}\nAnswer:",
            doc_to_target="answer",
            generation_kwargs={"until": ["\n"], "do_sample": False, "max_gen_toks": 10},
            filter_list=[{"name": "place", "filter": [place, {"function": "take_first"}]}],
            metric_list=[
                {"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}
            ],
        ),
        task(
            "sample_prose",
            texts(questions),
            output_type="loglikelihood_rolling",
            doc_to_text="",
            doc_to_target="text",
            metric_list=[{"metric": "word_perplexity"}, {"metric": "bits_per_byte"}],
        ),
    ]
