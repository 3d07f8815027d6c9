"""Whose section and entry is whose, and the Hub's conventions."""

import json
import shutil
from pathlib import Path

import logs
import pytest
import yaml
from huggingface_hub import ModelCard
from logs import edit_results, write_run

README = Path("README.md")
# As release 0.1.0 wrote it, less the tables.
RELEASED = """\
---
model-index:
- name: "org/model"
  results:
  - task:
      type: "text-generation"
    dataset:
      type: "cais/mmlu"
      name: "MMLU"
      config: "mmlu-0shot"
    metrics:
    - type: "accuracy"
      value: 0.5
      args:
        signature: "task:mmlu|mmlu-post:0.1.0"
---
<!-- mmlu-post:start mmlu-0shot -->
**Its Name scores 50.0% ± 0.8 on MMLU (n = 14,042, 0-shot).**

```sh
lm_eval --model hf --model_args pretrained=org/model,enable_thinking=True \\
  --tasks mmlu
```
<!-- mmlu-post:end mmlu-0shot -->
"""


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    docs = logs.full_size()
    return write_run(tmp_path_factory.mktemp("whole"), docs, logs.spread(docs))


@pytest.fixture
def card(command, whole):
    """Put a whole run with these model arguments on the card, from its results file alone."""

    def put(*words, dataset="cais/mmlu", **arguments):
        Path("run").mkdir(exist_ok=True)
        shutil.copy(logs.results_file(whole), "run")

        def change(results):
            results["config"]["model_args"].update(arguments)
            for config in results["configs"].values():
                config["dataset_path"] = dataset

        edit_results(Path("run"), change)
        README.touch()
        return command("card", "run", "--readme", README, "--short", *words)

    return put


def index():
    return yaml.safe_load(README.read_text("utf-8").split("---\n")[1])["model-index"]


def filed():
    return {model["name"]: len(model["results"]) for model in index()}


def n_sections():
    return README.read_text("utf-8").count("mmlu-post:start")


def test_a_second_model_gets_its_own_section_and_no_entry(card):
    card()
    said = card(pretrained="org/second").said
    assert "is of another model" in said
    assert "Not added to model-index: it holds the results of org/model" in said
    for arguments in ({}, {"pretrained": "org/second"}):
        assert "up to date" in card(**arguments).stdout
    card("--name", "Renamed", pretrained="org/second", enable_thinking=True)
    assert (filed(), n_sections()) == ({"org/model": 1}, 3)


def test_a_score_is_not_filed_under_a_name_that_is_not_its_own(card):
    README.write_text("---\nmodel-index:\n- name: Another\n  results: []\n---\n")
    card("--name", "another")
    assert "give that name with --name" in card(pretrained="org/second").said
    assert filed() == {"Another": 1}


def test_served_models_go_by_the_names_that_they_are_given(card):
    for name in ("First", "Second", "First"):
        card("--name", name, pretrained=None, model="default")
    assert (filed(), n_sections()) == ({"First": 1}, 2)


def test_models_whose_names_end_alike_are_not_taken_for_one(card):
    README.write_text("---\nmodel-index:\n- name: model\n  results: []\n---\n")
    for name in ("org/model", "me/model", "org/model"):
        card(pretrained=name)
    assert filed() == {"model": 1}


def test_branches_and_subfolders_stand_side_by_side_and_a_new_commit_replaces(card):
    for arguments in ({}, {"revision": "a" * 40}, {"revision": "4bpw"}, {"subfolder": "small"}):
        card(**arguments)
    names = [result["dataset"]["name"] for result in index()[0]["results"]]
    assert names == ["MMLU (0-shot)", "MMLU (0-shot, 4bpw)", "MMLU (0-shot, small)"]


def test_a_released_entry_under_a_strange_name_is_pointed_out(card):
    README.write_text(RELEASED.replace('name: "org/model"', 'name: "org/other"'), "utf-8")
    assert "is filed under org/other" in card(enable_thinking=True).stderr


def test_thinking_among_the_templates_arguments(card):
    README.write_text(RELEASED.replace(",enable_thinking=True", ""), "utf-8")
    for switch in (True, False):
        said = card(chat_template_args={"enable_thinking": switch}).stderr
        assert "The section mmlu-0shot stays" in said
    names = [result["dataset"]["name"] for result in index()[0]["results"]]
    assert names == ["MMLU", "MMLU (0-shot, thinking on)", "MMLU (0-shot, thinking off)"]


def test_thinking_on_and_off_stand_side_by_side(card):
    for switch in (True, False, True):
        card(enable_thinking=switch)
    names = [result["dataset"]["name"] for result in index()[0]["results"]]
    assert (names, n_sections()) == (
        ["MMLU (0-shot, thinking on)", "MMLU (0-shot, thinking off)"],
        2,
    )


def test_a_released_section_and_entry_are_updated_in_place(card):
    README.write_text(RELEASED, "utf-8")
    for _ in range(2):
        card(enable_thinking=True)
    (result,) = ModelCard(README.read_text("utf-8")).data.eval_results
    assert (result.dataset_config, result.metric_value, n_sections()) == ("all", 0.8, 1)


@pytest.mark.parametrize(
    "other",
    [{}, {"enable_thinking": False}, {"pretrained": "org/model-2", "enable_thinking": True}],
)
def test_a_released_section_of_another_run_stays(card, other):
    README.write_text(RELEASED, "utf-8")
    card(**other)
    assert ("Its Name scores 50.0%" in README.read_text("utf-8"), n_sections()) == (True, 2)
    assert index()[0]["results"][0]["metrics"][0]["value"] == 0.5


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("{type: acc_norm, value: 75.12}", 80.0),
        ("{type: acc, value: '75.1%'}", 80.0),
        ("{type: wer, value: 4.2}", 0.8),
        ("{type: acc, value: 0.75}, {type: perplexity, value: 12.5}, {type: bleu, value: 31}", 0.8),
        ("{type: loss, value: 0.4}, {type: loss, value: 0.3}, {type: score, value: 61}", 80.0),
    ],
)
def test_the_scale_is_that_of_the_cards_other_scores(card, theirs, ours):
    README.write_text(
        f"---\nmodel-index:\n- name: model\n  results:\n  - metrics: [{theirs}]\n---\n"
    )
    card()
    (metric,) = index()[0]["results"][1]["metrics"]
    assert metric["value"] == ours
    assert 0.98 * ours < metric["args"]["low"] < ours < metric["args"]["high"] < 1.02 * ours


@pytest.mark.parametrize(
    ("dataset", "listed"),
    [
        ("hails/mmlu_no_train", ("hails/mmlu_no_train", "all")),
        ("mirror/mmlu", ("mirror/mmlu", None)),
        ("/data/mmlu", ("cais/mmlu", "all")),
    ],
)
def test_the_entry_names_the_data_set_that_was_read(card, dataset, listed):
    card(dataset=dataset)
    named = index()[0]["results"][0]["dataset"]
    assert (named["type"], named.get("config")) == listed


def test_a_score_that_does_not_add_up_stays_out_of_model_index(command, whole):
    run = shutil.copytree(whole, Path("run"))
    edit_results(run, lambda results: results["results"].update(mmlu={"acc,none": 0.9}))
    README.touch()
    said = command("card", run, "--no-labels", "--readme", README).stderr
    assert "Not added to model-index: the score cannot be trusted (score_mismatch)" in said
    assert "model-index" not in README.read_text("utf-8")
    assert n_sections() == 1


@pytest.mark.parametrize("argument", [None, "peft", "delta", "tokenizer"])
def test_the_commit_is_pinned_only_where_nothing_else_would_get_it(command, argument):
    run = write_run("run", args=argument and {argument: "org/more"}, config={"model_sha": "abc123"})
    said = command("card", run, "--no-labels").said
    assert ("revision=abc123" in said, "at commit abc123" in said) == (not argument, bool(argument))


@pytest.mark.parametrize(
    ("version", "spelled_out"), [("0.4.10", True), ("0.4.9.2", False), (None, False)]
)
def test_old_harnesses_get_only_flags_that_they_take(command, version, spelled_out):
    settings = {"chat_template": "x", "fewshot_as_multiturn": False, "lm_eval_version": version}
    run = write_run("run", shots=5, config={"gen_kwargs": {"until": ["a"], "top_k": 3}}, **settings)
    said = command("card", run, "--no-labels").said
    assert ("--fewshot_as_multiturn" in said, "--apply_chat_template" in said) == (
        spelled_out,
        True,
    )
    assert ("--gen_kwargs top_k=3" in said) == (version is None)


def test_a_harness_from_before_chat_templates_is_not_told_to_apply_one(command):
    run = write_run("run", config={"model": "openai-chat-completions"}, lm_eval_version=None)
    edit_results(
        run, lambda results: [results.pop(k) for k in ("chat_template", "system_instruction")]
    )
    assert "--apply_chat_template" not in command("card", run, "--no-labels").said


def through_the_hub():
    ModelCard.load(README).save(README)
    return ModelCard.load(README).data


def test_each_setting_keeps_its_result_when_huggingface_hub_saves_the_card(card):
    settings = [{}, {"enable_thinking": True}, {"enable_thinking": False}]
    for _ in range(2):
        for arguments in settings:
            card(**arguments)
        results = through_the_hub().eval_results
        thinking = [result.dataset_args.get("enable_thinking") for result in results]
        assert (thinking, filed()) == ([None, True, False], {"org/model": 3})


def test_scores_that_were_folded_into_one_result_all_stay(card):
    card()
    card(enable_thinking=True)
    first, second = index()[0]["results"]
    for metric in (*first["metrics"], *second["metrics"]):  # As release 0.2.0 wrote them.
        del metric["args"]["mmlu_post_key"]
    first["metrics"] += [*second["metrics"], {"type": "accuracy", "value": 0.123}]
    matter = yaml.safe_dump({"model-index": [{"name": "org/model", "results": [first]}]})
    README.write_text(f"---\n{matter}---\n" + README.read_text("utf-8").split("---\n", 2)[2])
    card("--confidence", 0.9, enable_thinking=True)
    card("--confidence", 0.99)
    results = through_the_hub().eval_results
    assert [(r.metric_args or {}).get("confidence") for r in results] == [0.99, 0.9, None]


def test_a_model_without_results_does_not_lend_ours_its_name(card):
    README.write_text("---\nmodel-index:\n- name: outputs\n  results: []\n---\n")
    card()
    assert through_the_hub().model_name == "org/model"


def test_the_json_has_one_list_of_the_entries_that_the_card_gets(command, whole):
    README.write_text("")
    printed = json.loads(
        command("card", whole, "--no-labels", "--json", "--short", "--readme", README).stdout
    )
    (model,) = yaml.safe_load(README.read_text("utf-8").split("---")[1])["model-index"]
    assert len(model["results"]) == 1
    assert {key: printed[key] for key in printed if "index" in key} == {
        "model_index": model["results"]
    }


def test_headings_and_entries_carry_the_arguments_that_tell_models_apart(card):
    for length in (4096, 8192):
        card(max_model_len=length, gpu_memory_utilization=0.9)
    expected = ["MMLU (0-shot, max_model_len=4096)", "MMLU (0-shot, max_model_len=8192)"]
    assert [result["dataset"]["name"] for result in index()[0]["results"]] == expected
    lines = README.read_text("utf-8").replace("\\", "").splitlines()
    assert [line.removeprefix("## ") for line in lines if line.startswith("## ")] == expected


def test_a_section_leaves_the_entry_of_another_models_table_alone(card):
    card("--task", "all", max_model_len=4096)
    card(max_model_len=8192)
    card(max_model_len=4096)
    names = [result["dataset"]["name"] for result in index()[0]["results"]]
    assert names == ["MMLU (0-shot, max_model_len=4096)", "MMLU (0-shot, max_model_len=8192)"]
