import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmlu_post.read.replies import reextract

CHOICES = ("red", "C. elegans", "blue", "grey")


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "B",
            " b",
            "B.",
            "(B)",
            "**B**",
            "\nB",
            "B. Some words",
            "B) words",
            "B\n\nBecause of A.",
        ),
        *("Answer: B", "The answer is (B).", "The correct answer is:\n\n**B. words**"),
        *("The answer is B because A is wrong.", '{"answer": "B"}', "<answer>B</answer>"),
        *(
            "So $\\boxed{\\text{B}}$",
            "B is the correct answer.",
            "Die Antwort lautet B.",
            "答案是B。",
        ),
        "<think>The answer is A.</think>B",
        "The answer is A. Wait. The final answer is B.",
        "A. is wrong\nC. is wrong\nSo the answer is B.",
        "word " * 2000 + "The answer is B",
    ],
)
def test_a_clear_answer_is_read(reply):
    assert reextract(reply, CHOICES) == 1


@pytest.mark.parametrize(
    "reply",
    [
        *("", "a", "a virus", "A virus is small.", "To", "I", "E", "None", "[invalid]", "Answer:"),
        *("The answer is a virus.", "The answer is A virus.", "The answer is B cells."),
        *("The answer is D-glucose.", "The answer is B or C.", "Answer: A, C", "A, B, C, D"),
        *("The answer is not B.", "A wrong answer is B.", "C. elegans", "B.C. 400", "Cannot say."),
        "A. red\nB. green\nC. blue",
        "A\n\nThe correct answer is D.",
        "<think>The answer is B.",
    ],
)
def test_no_answer_is_better_than_a_guess(reply):
    assert reextract(reply, CHOICES) is None


PIECES = [
    "answer",
    " is ",
    "final ",
    ":",
    "A",
    "B",
    "Z",
    "a",
    "(",
    ")",
    "*",
    ".",
    "\n",
    " ",
    " or ",
]
PIECES += ["\\boxed{", "}", "</think>", "ß", "İ", "K", "correct"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_reply_gives_nothing_or_a_letter_that_it_holds(reply):
    pick = reextract(reply, CHOICES)
    assert pick is None or "ABCD"[pick] in reply.upper()
