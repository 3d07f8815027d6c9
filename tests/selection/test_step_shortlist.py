import pytest
from made_up_sources import messages, place, source, sources_of

from mmlu_post.core.findings import note
from mmlu_post.errors import InputError
from mmlu_post.selection.filters import Filters
from mmlu_post.selection.shortlist import every_column, one_column, shortlist_of

A, B, BARE = source(), source(model="org/b"), source(model="org/c", has_samples=False)


def test_a_text_that_fits_nothing_gets_the_menu():
    with pytest.raises(
        InputError, match=r"No run fits --run 'zzz'.*\n  --run org/a.*\n  --run org/b"
    ):
        shortlist_of([place(A, B)], Filters(texts=["org/a", "zzz"]))


def test_one_column_takes_its_name_and_the_findings():
    skipped = note("files_left_out", "Skipped a file.")
    column = one_column(place(A, B, findings=[skipped]), Filters(["org/b"], names=["tuned"]))
    assert (column.source, column.chosen.name, column.chosen.findings) == (B, "tuned", (skipped,))


@pytest.mark.parametrize(("other", "offers_all"), [(B, False), (source("mmlu_generative"), True)])
def test_of_several_the_user_must_choose(other, offers_all):
    with pytest.raises(InputError, match="runs holds 2 runs") as refusal:
        one_column(place(A, other), Filters())
    assert str(refusal.value).endswith("--task all") == offers_all


def test_one_column_takes_each_option_once():
    with pytest.raises(InputError, match="--run was given more often"):
        one_column(place(A), Filters(["org", "org/a"]))


def test_a_run_without_samples_is_left_out_of_a_folder_that_has_others():
    shortlist = every_column([place(A, B, BARE)], Filters(), unpaired=False)
    assert sources_of(shortlist.columns) == [A, B]
    assert messages(shortlist.findings) == [
        "Left out org/c, for having no samples; --unpaired takes such a run."
    ]


@pytest.mark.parametrize(
    ("places", "unpaired"),
    [([place(A, B, BARE)], True), ([place(A, B), place(BARE)], False), ([place(A, BARE)], False)],
)
def test_it_stays_if_unpaired_or_named_or_needed(places, unpaired):
    assert BARE in sources_of(every_column(places, Filters(), unpaired=unpaired).columns)
