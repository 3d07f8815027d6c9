import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmlu_post.formats.replies import reextract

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
        *("B<|im_end|>", "### Final Answer\nB", "Option B", "b) words", "answer: b"),
        *("<think>The answer is A.</think>B", "<thinking>The answer is A.</thinking>\nB"),
        "To find the correct answer:\n\nA. red: no\nB. green: yes\n\nThe answer is B.",
        " B. words\n\nWhat is 2+2?\nA. 4\nB. 5\nC. 6\nD. 7\nAnswer: A",
        "It is not red, so the answer is B.",
        "B\n\nA. is too red.\nC. is too blue.",
        "The answer is A. Wait. The final answer is B.",
        "A. is wrong\nC. is wrong\nSo the answer is B.",
        "word " * 2000 + "The answer is B",
    ],
)
def test_a_clear_answer_is_read(reply):
    assert reextract(reply, CHOICES) == 1


def test_a_quoted_option_counts_only_alone_and_word_for_word():
    assert reextract("The sky is:\n\nC. Blue.\n\nLight scatters.", CHOICES) == 2
    assert reextract("The sky is:\n\nC. blue, some say", CHOICES) is None
    assert reextract("The options are:\nC. blue\nD. grey", CHOICES) is None
    assert reextract("The sky is not:\nC. blue", CHOICES) is None


@pytest.mark.parametrize(
    "reply",
    [
        *("", "a", "a virus", "A virus is small.", "To", "I", "E", "None", "[invalid]", "Answer:"),
        *("The answer is a virus.", "The answer is A virus.", "The answer is B cells."),
        *("The answer is D-glucose.", "The answer is B or C.", "Answer: A, C", "A, B, C, D"),
        *("The answer is not B.", "A wrong answer is B.", "C. elegans", "B.C. 400", "Cannot say."),
        "A. red\nB. green\nC. blue",
        "A\n\nThe correct answer is D.",
        *(
            "<think>The answer is B.",
            "A: Let's think step by step.",
            "A) red - incorrect",
            "A\nB\nC\nD",
        ),
        "Let's go through them to find the correct answer:\n\nA. red: no.\nB. gre",
        "Answer:\nA. red\nB. green",
        "Okay, so maybe the answer is A. Let me see the oth",
        "One might think the answer is A, but it is C.",
        "I don't think the answer is A.",
        "Answer: A\nWait, that's wrong. It should be C.",
        "The answer is B (green) or C (blue).",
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
