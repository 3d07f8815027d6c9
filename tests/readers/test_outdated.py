"""What 0.3.0 stored under rules that have since changed. It made the files from `scored_calls`."""

import pytest
from logs import codes
from scored_calls import close_calls, needles, write, yes_or_no

from mmlu_post import audit, compare

IN_DOUBT = "by a rule that has since changed. Auditing the logs again settles it."


@pytest.fixture
def old(root):
    return root / "tests/stored/0.3.0-scores"


def test_an_old_file_of_ruler_is_blamed_and_not_the_candidate(old):
    write("copy", {"niah": needles({4096: 93, 32768: 81})})
    result = compare(old / "ruler.parquet", "copy", False, max_drop=0.15)
    gate = result.summary["gate"]
    assert gate["status"] == "undecided"
    assert "The baseline file is from an older release" in str(gate)
    assert "lacks" not in str(gate)
    assert "unpaired_questions" not in codes(result)
    assert "outdated_file" in codes(result)


def test_a_length_that_the_candidate_did_not_run_is_still_missed(old):
    write("short", {"niah": needles({4096: 93})})
    gate = compare(old / "ruler.parquet", "short", False, max_drop=0.15).summary["gate"]
    assert "the candidate lacks niah by the length 32768" in str(gate)


def test_stored_ties_are_checked_again(old):
    write("copy", {"piqa": close_calls()})
    result = compare(old / "ties.parquet", "copy", False, max_drop=0.1)
    assert result.summary["gate"]["status"] == "passed"
    assert "tied_scores" not in codes(result)


def test_a_dead_backend_stays_void(old):
    (finding,) = (
        f for f in audit(old / "dead-ties.parquet", False).findings if f.code == "tied_scores"
    )
    assert finding.voids_score
    assert IN_DOUBT not in finding.message


def test_what_cannot_be_checked_again_says_so_once_and_the_logs_settle_it(old, command):
    command("audit", old / "two-options.parquet", "--no-labels", "--baseline-file", "again.parquet")
    for file in (old / "two-options.parquet", "again.parquet"):
        doubts = {f.code: f.message.count(IN_DOUBT) for f in audit(file, False).findings}
        assert (doubts["tied_scores"], doubts["letter_bias"]) == (1, 1)
    write("logs", {"piqa": close_calls(), "boolq": yes_or_no()})
    assert not {"tied_scores", "letter_bias"} & set(codes(audit("logs", False)))
