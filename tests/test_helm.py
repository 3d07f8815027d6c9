import json
from pathlib import Path

import logs
from logs import codes

from mmlu_post import audit, load_run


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


def test_only_unperturbed_test_instances_count_and_only_exact_letters_score():
    states = [state(0, " A"), state(1, "B."), state(2, "To"), state(3, "D", split="valid")]
    states.append(state(0, "B", perturbation={"name": "typos"}))
    path = write_state("mmlu_subject=nutrition,model=org_model", states)
    write_state("commonsense:dataset=openbookqa", states, about="common sense")
    result = audit("suite", False)
    assert result.samples.correct.tolist() == [True, False, False]
    assert result.scores["reextracted"].n_correct == 2
    assert "other_splits" in codes(result, "note")
    assert load_run(path) == load_run("suite")


def test_helms_own_scores_win():
    path = write_state("mmlu:subject=nutrition", [state(0, "A.")])
    stat = {"name": {"name": "exact_match", "split": "test"}, "mean": 1.0}
    scores = [{"instance_id": "id0", "stats": [stat]}]
    path.with_name("per_instance_stats.json").write_text(json.dumps(scores))
    assert audit("suite", False).scores["all"].accuracy == 1


def test_options_scored_apart_give_no_figure_that_needs_the_picks(command):
    states = [state(n, "") | {"output_mapping": None} for n in range(2)]
    path = write_state("mmlu:subject=nutrition", states)
    name = {"name": "exact_match", "split": "test"}
    scores = [{"instance_id": f"id{n}", "stats": [{"name": name, "mean": n}]} for n in range(2)]
    path.with_name("per_instance_stats.json").write_text(json.dumps(scores))
    rows = logs.label_rows(logs.questions(2, "nutrition"), {0: ("wrong_groundtruth", "B")})
    summary = command.json("audit", "suite", "--labels", logs.write_labels("a.csv", rows))
    assert summary["scores"]["all"]["accuracy"] == 0.5
    assert "corrected" not in summary["scores"]
    assert (summary["misses"]["flagged"], summary["misses"]["picked_correction"]) == (1, None)


def test_the_interactive_slice_is_named_and_is_no_mmlu_score(command):
    write_state("interactive_qa_mmlu:subject=nutrition,model=org_model", [state(0, "A")])
    assert (
        "slice of five subjects, not an MMLU score" in command("audit", "suite", "--no-labels").said
    )


def test_trials_are_not_pooled():
    write_state("mmlu:subject=nutrition", [state(0, "A"), state(0, "B", trial=1)])
    summary = audit("suite", False).summary
    assert (summary["scores"]["all"]["n"], summary["other_scores"][0]["n_correct"]) == (1, 0)
