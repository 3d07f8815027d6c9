"""Sound runs that look like broken ones, each beside the broken one that it looks like."""

import hashlib
import math

import logs
import numpy as np
import pytest
from calls import Task, hits, write_call
from logs import codes, edit_results, edit_rows, write_run

from mmlu_post import audit, compare
from mmlu_post.core.run import Settings
from mmlu_post.readers.agreement import scores_disagree

DOCS = logs.questions(400, "professional_law")
PICKS = logs.picks(DOCS, range(0, 400, 3))
LETTERS = ["ABCD"[pick] for pick in PICKS]
PAIRS = [doc | {"choices": doc["choices"][:2], "answer": doc["answer"] % 2} for doc in DOCS]
CACHED = {"config": {"use_cache": "cache.db"}}


def outcome(result, code):
    """None, "note", "warning" or "void"."""
    for finding in result.findings:
        if finding.code == code:
            return "void" if finding.voids_score else finding.severity
    return None


def in_bfloat16(values):
    bits = np.asarray(values, np.float32).view(np.uint32)
    return ((bits + 0x8000) & 0xFFFF0000).view(np.float32).astype(float)


def text_scores(seed):
    """As on PIQA: long options, which lie a few steps of bfloat16 apart."""
    luck = np.random.default_rng(seed)
    knowledge = 2 * np.eye(2)[[doc["answer"] for doc in PAIRS]]
    return luck.uniform(-120, -70, (400, 1)) + luck.normal(0, 3, (400, 2)) + knowledge


@pytest.mark.parametrize(
    ("dead", "count", "expected"),
    [
        (None, 0, None),
        (0.0, 2, "note"),
        (0.0, 3, "void"),
        (-math.inf, 3, "void"),
        (math.nan, 3, "void"),
        (-100.0, 100, "void"),
    ],
)
def test_ties_of_two_options_are_roundings_unless_nothing_else_is_close(dead, count, expected):
    scores = in_bfloat16(text_scores(0)).tolist()
    assert sum(first == second for first, second in scores) > 10
    scores[:count] = [[dead, dead]] * count
    assert outcome(audit(write_run("run", PAIRS, scores), False), "tied_scores") == expected


@pytest.mark.parametrize(("ties", "expected"), [(10, None), (11, "warning")])
def test_a_few_ties_in_a_short_run_are_chance(ties, expected):
    answers = [[-1.0, -1.0, -2.0, -3.0]] * ties + PICKS[ties:30]
    assert outcome(audit(write_run("run", DOCS[:30], answers), False), "tied_scores") == expected


def disagree(right, n, backend="vllm", **generation):
    settings = Settings(backend=backend, generation=generation)
    return scores_disagree(settings, [(count / n, "then") for count in right], n) is not None


@pytest.mark.parametrize("n_runs", [2, 8, 32])
@pytest.mark.parametrize("generation", [{"temperature": 0.6}, {"do_sample": False}])
def test_chance_seldom_sets_reruns_on_30_questions_apart(n_runs, generation):
    """The worst case: each reply is a toss of a coin."""
    reruns = np.random.default_rng(0).binomial(30, 0.5, (2000, n_runs))
    assert np.mean([disagree(right.tolist(), 30, **generation) for right in reruns]) < 0.005


def test_reruns_on_30_questions_can_still_be_too_far_apart():
    # 3 × √(30 × 0.58) is 12.5 questions. Without sampling, 3 × √d stays above d up to 9.
    assert [disagree([9, best], 30, temperature=0.6) for best in (21, 22)] == [False, True]
    assert [disagree([9, best], 30, "hf", do_sample=False) for best in (17, 19)] == [False, True]


def twins(first, second, name="other", docs=DOCS, both=None, **options):
    base = write_run("a", docs, first, model="model", **(both or {}))
    other = write_run("b", docs, second, model=name, **(both or {}), **options)
    result = compare(base, other, False)
    assert {f.code for f in result.findings if f.voids_score} <= {"identical_answers"}
    return outcome(result, "identical_answers")


@pytest.mark.parametrize(("noise", "expected"), [(0.02, "note"), (0.1, "note"), (0.4, "void")])
def test_the_same_picks_are_a_copys_if_the_scores_stay_close(noise, expected):
    luck = np.random.default_rng(0)
    scores = -5 + 4 * np.eye(4)[PICKS] - luck.random((400, 4))
    moved = scores + luck.normal(0, noise, scores.shape)
    assert twins(scores.tolist(), moved.tolist()) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"name": "model-W8A8"}, "note"),
        ({"name": "model.Q8_0.gguf"}, "note"),
        ({"config": {"model": "vllm"}}, "note"),
        ({"args": {"load_in_8bit": True}}, "note"),
        ({"name": "other-8b"}, "warning"),
        ({"name": "model-W8A8", "both": CACHED}, "void"),
    ],
)
def test_the_same_letters_are_void_only_with_a_cache(options, expected):
    assert twins(LETTERS, LETTERS, **options) == expected


@pytest.mark.parametrize(
    ("seed", "n_cached", "both", "is_void"),
    [(0, 0, None, False), (0, 0, CACHED, False), (0, 150, CACHED, True), (1, 150, None, True)],
)
def test_a_copy_in_bfloat16_has_many_of_the_very_same_scores(seed, n_cached, both, is_void):
    base = in_bfloat16(text_scores(0))
    other = in_bfloat16(text_scores(seed) + np.random.default_rng(2).normal(0, 0.15, (400, 2)))
    other[:n_cached] = base[:n_cached]
    assert (base == other).all(axis=1).mean() > 0.3
    assert (twins(base.tolist(), other.tolist(), docs=PAIRS, both=both) == "void") is is_void


@pytest.mark.parametrize(
    ("wrong", "cache", "expected"),
    [(range(100), "a.db", "void"), (range(1, 101), "a.db", None), (range(100), None, None)],
)
def test_a_shared_cache_in_a_task_without_options(wrong, cache, expected):
    for model, misses in (("a", range(100)), ("b", wrong)):
        call = write_call(model, Task("sums", {"exact_match": hits(300, misses)}), model=model)
        edit_results(call, lambda results: results["config"].update(use_cache=cache))
    assert outcome(compare("a", "b", False), "identical_answers") == expected


def prompted(prompt_for, *, is_sent=True, **options):
    """A run whose prompts were these from the start, or were edited to be."""

    def change(rows):
        for row in rows:
            prompt = prompt_for(row["doc"])
            row["arguments"]["gen_args_0"]["arg_0"] = prompt
            if is_sent:
                row["prompt_hash"] = hashlib.sha256(prompt.encode()).hexdigest()

    config = {"doc_to_text": "{{question}}"}
    run = write_run("run", DOCS[:40], PICKS[:40], task_config=config, **options)
    edit_rows(run, change)
    return audit(run, False)


@pytest.mark.parametrize(
    ("prompt_for", "code", "if_sent"),
    [
        (lambda doc: "The following are quest", "settings_not_applied", "void"),
        (lambda doc: f"…{doc['question']}\nAnswer:", "shots_missing", "warning"),
    ],
)
def test_a_shortened_prompt_is_no_evidence(prompt_for, code, if_sent):
    sent = prompted(prompt_for, shots=2)
    assert (outcome(sent, code), outcome(sent, "prompts_shortened")) == (if_sent, None)
    edited = prompted(prompt_for, is_sent=False, shots=2)
    assert (outcome(edited, code), outcome(edited, "prompts_shortened")) == (None, "note")


def test_a_perplexity_has_no_prompt_to_shorten(root):
    result = audit(root / "sample_runs/runs/google__flan-t5-base", False, task="sample_prose")
    assert outcome(result, "prompts_shortened") is None


@pytest.mark.parametrize(
    ("example", "ending"),
    [
        ("Why? So.\n\n", "<|im_end|>\n<|im_start|>assistant\n"),
        ("Why?\nAnswer: So.\n\n", "\nAnswer: ASSISTANT:"),
        ("Why?<|end|>\n<|bot|>So.<|end|>\n<|user|>", "<|end|>\n<|bot|><think></think>"),
    ],
)
@pytest.mark.parametrize(("examples", "expected"), [(3, None), (0, "warning")])
def test_examples_in_a_chat_end_unlike_the_question(example, ending, examples, expected):
    result = prompted(lambda doc: f"<|user|>{example * examples}{doc['question']}{ending}", shots=3)
    assert outcome(result, "shots_missing") == expected


def asking_for(texts, answers):
    docs = [doc | {"choices": ["no", "yes"]} for doc in PAIRS]

    def change(rows):
        for row in rows:
            prompt = row["doc"]["question"]
            requests = ({"arg_0": prompt, "arg_1": text} for text in texts)
            row["arguments"] = {f"gen_args_{n}": request for n, request in enumerate(requests)}

    run = write_run("run", docs, [[-1.0 - answer, -1.5] for answer in answers])
    edit_rows(run, change)
    return audit(run, False)


@pytest.mark.parametrize(
    ("texts", "bias", "constant"),
    [((" no", " yes"), None, "warning"), ((" (A)", " (B)"), "warning", "void")],
)
def test_a_liking_for_yes_is_none_for_a_letter(texts, bias, constant):
    leaning = [1 if n < 200 else doc["answer"] for n, doc in enumerate(PAIRS)]
    assert outcome(asking_for(texts, leaning), "letter_bias") == bias
    always = asking_for(texts, [1] * 400)
    assert outcome(always, "constant_answer") == constant
    assert ("The pick is “yes”" in repr(always)) is (constant == "warning")


SAMPLING = {"temperature": 0.7, "do_sample": True}


@pytest.mark.parametrize(
    ("of_task", "overrides", "logged", "contradiction"),
    [
        (SAMPLING, {}, SAMPLING, None),
        (SAMPLING, {}, {}, "temperature=0.7, which its requests lack"),
        ({}, SAMPLING, {}, "do_sample=True, which its requests lack"),
        ({}, {"max_gen_toks": 2048}, {}, "max_gen_toks=2048, which its requests lack"),
        ({"max_gen_toks": 32}, {}, {"max_gen_toks": 128}, "=32, where its requests have 128"),
        ({"temperature": 0.0, "do_sample": False, "max_gen_toks": 256}, {}, {}, None),
    ],
)
def test_requests_must_hold_what_was_asked_for(of_task, overrides, logged, contradiction):
    def change(rows):
        for row in rows:
            row["arguments"]["gen_args_0"]["arg_1"] = {"until": ["."], **logged}

    options = {"config": {"gen_kwargs": overrides}, "task_config": {"generation_kwargs": of_task}}
    run = write_run("run", DOCS[:40], LETTERS[:40], **options)
    edit_rows(run, change)
    messages = [f.message for f in audit(run, False).findings if f.code == "settings_not_applied"]
    assert [contradiction in message for message in messages] == ([True] if contradiction else [])


@pytest.mark.parametrize(("version", "is_named"), [("0.4.13", True), (None, False)])
def test_a_part_is_not_put_down_to_an_option_that_the_harness_lacked(version, is_named):
    result = audit(write_run("run", lm_eval_version=version), False)
    assert "partial_run" in codes(result)
    assert ("chosen with --samples" in repr(result)) is is_named
