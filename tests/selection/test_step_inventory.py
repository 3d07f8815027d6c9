from made_up_sources import place, source, subject

from mmlu_post.selection.inventory import calls_in, date_of


def test_calls_come_by_model_and_age_each_with_a_text_that_fits_only_it():
    sources = source(model="org/b", day=3), source(day=2), source("arc"), source()
    assert [(call.text, list(call.model.runs)) for call in calls_in(place(*sources))] == [
        ("2026-01-01T10-00-00", ["mmlu", "arc"]),
        ("2026-01-02T10-00-00", ["mmlu"]),
        ("org/b", ["mmlu"]),
    ]


def test_calls_of_one_run_are_listed_as_one():
    (call,) = calls_in(place(subject("anatomy"), subject("virology", day=2)))
    assert call.model.first.source.tasks == ("mmlu_anatomy", "mmlu_virology")


def test_the_date_is_that_of_the_file_name_or_else_the_recorded_one():
    assert date_of(source(date="2025-05-05")) == "2026-01-01T10:00:00"
    assert date_of(source(date="2025-05-05", time="")) == "2025-05-05"
