import json

import logs
import pandas as pd
import pyarrow.parquet as pq
import pytest
from logs import codes, label_rows, write_labels, write_run

from mmlu_post import audit, load_run
from mmlu_post.catalogue.variants import PRO, on_split
from mmlu_post.core.run import METADATA_KEY
from mmlu_post.labels.redux_rows import ROWS_FILE
from tools.make_tables import mmlu_questions, redux_rows

OLD = logs.questions(8)  # Their keys go A, B, C, D, A, ...


def reworked(doc, **changes):
    """With the options reversed, after two new ones."""
    options = ["new", "newer", *doc["choices"][::-1]]
    return {
        "question": doc["question"],
        "options": options,
        "answer": "ABCDEF"[5 - doc["answer"]],
        "category": "health",
        "src": "ori_mmlu-virology",
        "pred": "D",  # The old C.
    } | changes


def test_mmlu_pro_inherits_a_label_only_if_the_question_is_unchanged(command, tmp_path):
    options = reworked(OLD[2])["options"]
    records = [
        reworked(OLD[0]),
        reworked(OLD[1]),
        reworked(OLD[2], options=["other", *options[:2], *options[3:]]),
        reworked(OLD[3], answer="A"),
        reworked(OLD[4], src="ori_mmlu-anatomy"),
        reworked(OLD[5], src="stemez-Biology"),
        reworked(OLD[6], question=f"So: {OLD[6]['question']}"),
        reworked(OLD[7], question=OLD[7]["question"].replace(" ", "  ")),
    ]
    logs.write_rows(tmp_path / "model_outputs_m_5shots.json", records)
    flags = dict.fromkeys(range(2, 7), ("expert", "")) | {
        0: ("wrong_groundtruth", "2"),
        1: ("bad_options_clarity", "0"),
    }
    labels = write_labels("labels.csv", label_rows(OLD, flags))
    result = audit("model_outputs_m_5shots.json", labels)
    table = result.samples.dropna(subset="error_type").set_index("error_type")
    assert sorted(table.index) == ["bad_options_clarity", "ok", "wrong_groundtruth"]
    assert set(table.label_origin) == {"inherited"}
    row = table.loc["wrong_groundtruth"]
    assert (list(row.corrected_keys), row.label_correction, row.picked_correction) == (
        [3],
        "D",
        True,
    )
    assert pd.isna(table.label_correction["bad_options_clarity"])
    assert set(result.scores) == {"all", "macro", "reextracted", "reviewed", "clean", "corrected"}
    assert "inherited" in result.summary["omitted_scores"]["adjusted"]
    assert audit(result.save("out"), labels).summary == result.summary
    assert "do not cover the options" in command("card", "out", "--labels", labels).stdout


def stored_audit(folder, change):
    """An audit of MMLU-Pro, whose stored benchmark is then changed."""
    logs.write_rows(folder / "model_outputs_m_5shots.json", [reworked(doc) for doc in OLD])
    audit(folder / "model_outputs_m_5shots.json", False).save(folder / "out")
    path = folder / "out/samples.parquet"
    table = pq.read_table(path)
    provenance = json.loads(table.schema.metadata[METADATA_KEY])
    change(provenance["run"]["benchmark"])
    pq.write_table(table.replace_schema_metadata({METADATA_KEY: json.dumps(provenance)}), path)
    return path


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda benchmark: benchmark.pop("made_from_mmlu"), id="as 0.3.0 wrote it"),
        pytest.param(lambda benchmark: benchmark.update(why_no_redux="other words"), id="reworded"),
    ],
)
def test_a_stored_audit_inherits(tmp_path, change):
    labels = write_labels("labels.csv", label_rows(OLD, {}))
    result = audit(stored_audit(tmp_path, change), labels)
    assert result.samples.label_origin.tolist() == ["inherited"] * len(OLD)


@pytest.mark.parametrize("title", ["MMMLU", "Global-MMLU", "Global-MMLU-Lite"])
def test_a_translation_that_0_3_stored_is_still_one(tmp_path, title):
    def as_translation(benchmark):
        del benchmark["made_from_mmlu"]
        benchmark["why_no_redux"] = f"{title} has its own text of them"

    assert load_run(stored_audit(tmp_path, as_translation)).info.benchmark.kinship == "translated"


def test_another_split_inherits_nothing():
    assert on_split(PRO, "test").kinship == "reworked"
    assert on_split(PRO, "validation").kinship is None


def test_a_translation_inherits_by_row_unless_its_keys_disagree(monkeypatch):
    english = OLD + logs.questions(8, "anatomy")
    labels = write_labels("labels.csv", label_rows(english, {1: ("wrong_groundtruth", "C")}))
    ids = audit(write_run("en", english), False).samples
    lines = [[row.question_id[:12], str(row.doc_id)] for row in ids.itertuples()]
    monkeypatch.setattr("mmlu_post.labels.redux_rows._lines", lambda: lines)
    german = [doc | {"question": f"Frage {i}"} for i, doc in enumerate(english)]
    german[-1]["answer"] = 0
    run = write_run(
        "de", german, [2] * 16, task="mmmlu_de_de_{}", task_config={"dataset_path": "openai/MMMLU"}
    )
    result = audit(run, labels)
    assert result.samples.groupby("subject").error_type.count().to_dict() == {
        "anatomy": 0,
        "virology": 8,
    }
    assert result.flagged_misses[["question", "picked_correction"]].values.tolist() == [
        ["Frage 1", True]
    ]
    assert "key_mismatch" in codes(result)
    assert all(words in repr(result) for words in ("about the English question", "stand-in rows"))


def test_the_table_of_rows_is_made_from_the_data_and_agrees_with_the_oracle(data, redux):
    assert (
        redux_rows(mmlu_questions(data / "cais/mmlu"), data / "mmlu-redux-2.0")
        == ROWS_FILE.read_text()
    )
    subject_of = {label.question_id[:12]: label.subject for label in redux.rows}
    ours = {
        (subject_of[start], int(row))
        for start, *rows in map(str.split, ROWS_FILE.read_text().splitlines())
        for row in rows
    }
    oracle = pd.read_csv(data / "expected_join.csv")
    assert ours == set(zip(oracle.subject, oracle.mmlu_row, strict=True))


def test_known_answers(more, public, formats, redux):
    result = audit(more / "mmlu-pro-authors", redux, select="70B")
    kinds = result.samples.error_type.dropna()
    counts = (len(kinds), (kinds != "ok").sum(), (kinds == "wrong_groundtruth").sum())
    assert counts == pytest.approx((2770, 181, 54), rel=0.01)
    misses = result.summary["misses"]
    assert (misses["flagged"], misses["picked_correction"]) == pytest.approx((109, 29), rel=0.01)
    assert "labels_not_random" not in codes(result)
    assert audit(formats / "0.4.13-pro", redux).samples.error_type.count() == 40
    for language, n, origin in (
        ("en", 199, "direct"),
        ("de", 199, "inherited"),
        ("zh", 194, "inherited"),
    ):
        table = audit(public / "global-mmlu-unscored", redux, task=language).samples
        assert table.label_origin.value_counts().to_dict() == {origin: n}
        assert (table.error_type.dropna() != "ok").sum() == 1
