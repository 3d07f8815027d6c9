import logs
import pytest
from logs import codes, write_run

from mmlu_post import MismatchError, compare, compare_all, rank

ENGLISH = logs.questions(60, "anatomy") + logs.questions(40)


def write_language(language, misses, *, shifted=None, folder="run", model="org/model", shots=0):
    """As Global-MMLU has them, in an order of the language's own."""
    docs = [
        doc
        | {
            "question": f"{language}: {doc['question']}",
            "sample_id": f"{doc['subject']}/test/{row % 60}",
            "cultural_sensitivity_label": "CS" if row < 30 else "CA",
            "answer": (doc["answer"] + (doc["subject"] == shifted and row % 2)) % 4,
        }
        for row, doc in enumerate(ENGLISH)
    ]
    answers, order = logs.picks(docs, range(misses)), 1 if language == "en" else -1
    task = f"global_mmlu_full_{language}_{{}}"
    config = {"dataset_path": "CohereLabs/Global-MMLU"}
    return write_run(
        f"{folder}/{language}",
        docs[::order],
        answers[::order],
        task=task,
        model=model,
        shots=shots,
        task_config=config,
    )


def test_two_languages_pair_by_their_ids(command):
    write_language("en", 10)
    write_language("de", 25)
    summary = command.json("compare", "run", "run", "--task", "en", "--task", "de", "--no-labels")
    assert [summary[name] for name in ("n", "only_baseline", "only_candidate", "mismatches")] == [
        100,
        15,
        0,
        [],
    ]
    write_language("fr", 30)
    assert compare_all("run", "run", False, task="en").table.difference.tolist() == [-0.15, -0.2]
    with pytest.raises(MismatchError, match="shots"):
        compare("run/en", write_language("ja", 5, folder="five", shots=5), False)


def test_a_subject_whose_keys_disagree_is_left_out():
    result = compare(write_language("en", 10), write_language("zh", 20, shifted="virology"), False)
    assert (result.summary["n"], result.subjects.subject.tolist()) == (60, ["anatomy"])
    assert codes(result) & {"key_mismatch", "unpaired_questions"} == {"key_mismatch"}


def test_one_models_languages_get_their_table(command):
    for language, misses in (("en", 10), ("de", 25), ("sw", 55)):
        write_language(language, misses)
    result = rank("run", False)
    columns = ["language", "accuracy", "gap_to_english", "sensitive_accuracy", "agnostic_accuracy"]
    assert result.ranks[columns].fillna(9).values.tolist() == [
        ["en", 0.9, 9, 20 / 30, 1],
        ["de", 0.75, -0.15, 5 / 30, 1],
        ["sw", 0.45, -0.45, 0, 45 / 70],
    ]
    assert result.summary["language_mean"]["accuracy"] == pytest.approx(0.7)
    # Tango's interval for 15 losses and no gain in 100.
    bounds = result.ranks.loc[1, ["gap_to_english_low", "gap_to_english_high"]].tolist()
    assert bounds == pytest.approx([-0.2328, -0.0931], abs=1e-4)
    assert "averages 70.0%" in command("rank", "run", "--no-labels").said
    assert "| Mean | 70.0 (" in result.format("markdown")
    assert rank("run", False, task=["en", "sw"]).ranks.language.tolist() == ["en", "sw"]
    assert rank("run", False, unpaired=True).ranks.gap_to_english[1] == pytest.approx(-0.15)
    write_language("fr", 1, model="org/other")
    assert rank("run", False).ranks.language.isna().all()


def test_stock_mmlu_is_the_english_of_mmmlu():
    german = [doc | {"question": f"Frage {i}"} for i, doc in enumerate(ENGLISH)]
    write_run(
        "run/de",
        german,
        logs.picks(german, range(30)),
        task="mmmlu_de_de_{}",
        task_config={"dataset_path": "openai/MMMLU"},
    )
    write_run("run/en", ENGLISH, logs.picks(ENGLISH, range(10)))
    assert rank("run", False).ranks.gap_to_english[1] == -0.2


def test_the_real_languages(public):
    run = public / "global-mmlu-unscored"
    sizes = [compare(run, run, False, task=["en", other]).summary["n"] for other in ("de", "zh")]
    assert sizes == [400, 390]
