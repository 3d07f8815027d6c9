import pytest

from mmlu_post.catalogue.metrics import published_metric


@pytest.mark.parametrize(
    ("task", "offered", "main"),
    [
        ("HellaSwag_de", ["acc", "acc_norm"], "acc_norm"),
        ("arc_easy", ["acc", "acc_norm"], "acc_norm"),
        ("arc_challenge_chat", ["f1", "exact_match"], "exact_match"),
        ("research", ["acc_norm", "acc"], "acc"),
        ("wikitext", ["bits_per_byte", "word_perplexity"], "word_perplexity"),
        ("cola", ["mcc", "brier_score"], "mcc"),
    ],
)
def test_a_row_comes_before_the_usual_metrics_and_those_before_the_first(task, offered, main):
    assert published_metric(task, offered) == main
