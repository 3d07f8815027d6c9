"""The names that a table's columns may have, the likeliest first."""

from mmlu_post.io.compression import MIB
from mmlu_post.io.tables import Layout

SUBJECT = ("subject", "category")
KEY = ("key", "answer_index", "gold", "target", "correct_answer", "answer", "label")
PICK = ("pick", "pred", "prediction", "predicted", "model_answer")
CORRECT = ("correct", "is_correct", "acc")
REPLY = ("reply", "response")
LAYOUT = Layout(
    "answers",
    (("question",), KEY, (*PICK, *CORRECT)),
    "A table of answers has the columns subject, question, options, key, and pick or correct.",
    512 * MIB,
)
