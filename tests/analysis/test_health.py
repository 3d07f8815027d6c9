"""Each check fires just past its threshold, and not just short of it."""

import math

import logs
import pytest
from logs import codes, edit_results, edit_rows, write_labels, write_run

from mmlu_post import audit

DOCS = logs.questions(1000, "professional_law")
RIGHT = logs.picks(DOCS)
LETTERS = ["ABCD"[pick] for pick in RIGHT]


def warnings(folder, labels=False):
    return codes(audit(folder, labels)) - {"partial_run"}


@pytest.mark.parametrize(
    ("code", "answer", "rest", "most"),
    [
        ("tied_scores", [math.nan] * 4, RIGHT, 5),
        ("tied_scores", [-1.0] * 4, RIGHT, 5),
        ("tied_scores", [-1.0, -1.0, -2.0, -3.0], RIGHT, 100),
        ("unanswered", "", LETTERS, 20),
        ("unanswered", ("To solve this", "[invalid]"), LETTERS, 20),
    ],
)
def test_shares_of_broken_answers(code, answer, rest, most):
    assert warnings(write_run("under", DOCS, [answer] * most + rest[most:])) == set()
    assert warnings(write_run("over", DOCS, [answer] * (most + 1) + rest[most + 1 :])) == {code}


def test_extraction_loss():
    def run(name, count):
        wordy = [f"{letter}. Because it is" for letter in LETTERS[:count]]
        return write_run(name, DOCS, wordy + LETTERS[count:])

    assert warnings(run("under", 10)) == set()
    result = audit(run("over", 11), False)
    assert codes(result) == {"partial_run", "extraction_loss"}
    assert (result.scores["all"].n_correct, result.scores["reextracted"].n_correct) == (989, 1000)


def test_a_filter_that_credits_a_wrong_letter():
    answers = [("Answer: B", "A") if letter == "A" else letter for letter in LETTERS]
    assert warnings(write_run("run", DOCS, answers)) == {"extraction_loss"}


def test_near_chance():
    assert warnings(write_run("low", DOCS, logs.picks(DOCS, range(730)))) == {"near_chance"}
    assert warnings(write_run("clear", DOCS, logs.picks(DOCS, range(710)))) == set()


def test_letter_bias():
    def run(name, docs, misses_on_a):
        return write_run(name, docs, logs.picks(docs, range(0, 4 * misses_on_a, 4)))

    assert warnings(run("biased", DOCS[:800], 50)) == {"letter_bias"}
    assert warnings(run("less", DOCS[:800], 49)) == set()
    assert warnings(run("few", DOCS[:796], 150)) == set()


def test_partial_run_and_unexpected_size():
    docs = logs.full_size()
    assert codes(audit(write_run("full", docs), False)) == set()
    assert codes(audit(write_run("short", docs[1:]), False)) == {"partial_run"}
    assert codes(audit(write_run("long", [*docs, logs.question(999)]), False)) == {
        "unexpected_size"
    }


def test_missing_samples_is_not_also_a_mismatch():
    run = write_run("run", logs.questions(40) + logs.questions(40, "anatomy"))
    assert warnings(run) == set()
    edit_rows(run, lambda rows: rows[:-1])
    assert warnings(run) == {"missing_samples"}
    logs.samples_file(run).unlink()
    assert "41 samples" in repr(audit(run, False))


def test_old_harnesses_ignore_samples_when_they_count():
    run = write_run("run", lm_eval_version="0.4.9.2")

    def as_logged(results):
        results["n-samples"]["mmlu_virology"]["effective"] = 166
        results["results"]["mmlu_virology"]["acc_stderr,none"] = math.sqrt(0.75 * 0.25 / 39)

    edit_results(run, as_logged)
    assert warnings(run) == set()


def test_score_mismatch_with_a_task_the_group_and_the_likelihoods():
    task, group, alone = (write_run(name) for name in ("task", "group", "alone"))
    for run in (task, alone):
        edit_rows(run, lambda rows: rows[0].update(acc=1.0))
    logs.results_file(alone).unlink()
    edit_results(group, lambda results: results["results"].update(mmlu={"acc,none": 0.8}))
    assert warnings(task) == warnings(group) == warnings(alone) == {"score_mismatch"}


def test_not_test_split():
    config = {"test_split": None, "validation_split": "validation"}
    assert warnings(write_run("validation", task_config=config)) == {"not_test_split"}
    assert warnings(write_run("test", task_config={"validation_split": "validation"})) == set()


@pytest.mark.parametrize(
    ("args", "fires"),
    [
        ({"token": "made-up"}, True),
        ({"header": {"Authorization": "made-up"}}, True),
        ({"base_url": "https://user:made-up@localhost/v1"}, True),
        ({"base_url": "https://localhost/v1?api_key=made-up"}, True),
        ({"token": True, "use_auth_token": "True", "api_key": "EMPTY"}, False),
        (
            {
                "tokenizer": "org/x",
                "add_bos_token": True,
                "think_end_token": "</t>",
                "max_tokens": 5,
            },
            False,
        ),
    ],
)
def test_secret_in_logs(args, fires):
    result = audit(write_run("run", args=args), False)
    assert ("secret_in_logs" in codes(result)) == fires
    assert b"made-up" not in b"".join(logs.contents(result.save("out")).values())


def test_key_mismatch_and_few_labels_joined():
    run, docs = write_run("run"), logs.questions(166)
    assert warnings(run, write_labels("same.csv", logs.label_rows(docs))) == set()
    rekeyed = [docs[0] | {"answer": 3}, *docs[1:]]
    assert warnings(run, write_labels("key.csv", logs.label_rows(rekeyed))) == {"key_mismatch"}
    shuffled = [doc | {"choices": doc["choices"][::-1]} for doc in docs]
    assert warnings(run, write_labels("other.csv", logs.label_rows(shuffled))) == {
        "few_labels_joined"
    }
