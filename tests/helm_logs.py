"""Made-up runs, written as HELM would write them."""

import json
from pathlib import Path

import logs


def state(number, reply, split="test", trial=0, **instance):
    doc = logs.question(number)
    references = [
        {"output": {"text": text}, "tags": ["correct"] * (index == doc["answer"])}
        for index, text in enumerate(doc["choices"])
    ]
    asked = {"input": {"text": doc["question"]}, "references": references, "split": split}
    return {
        "instance": asked | {"id": f"id{number}"} | instance,
        "train_trial_index": trial,
        "output_mapping": dict(zip("ABCD", doc["choices"], strict=True)),
        "result": {"completions": [{"text": reply, "logprob": 0}]},
    }


def write_state(folder, states, about="nutrition"):
    instructions = f"The following are multiple choice questions (with answers) about {about}.\n"
    adapter = {"model": "org/model", "instructions": instructions, "max_train_instances": 5}
    path = Path("suite", folder, "scenario_state.json")
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"adapter_spec": adapter, "request_states": states}))
    return path
