"""The formats that we read."""

from mmlu_post.readers import hle, mmlu_pro, stored
from mmlu_post.readers.helm import scenarios as helm
from mmlu_post.readers.lm_eval import discovery as lm_eval
from mmlu_post.readers.lm_eval import printed
from mmlu_post.readers.source import Format
from mmlu_post.readers.table import discovery as table

FORMATS: list[Format] = [
    lm_eval.FORMAT,
    helm.FORMAT,
    mmlu_pro.FORMAT,
    hle.FORMAT,
    stored.FORMAT,
    printed.FORMAT,
    table.FORMAT,
]
# What may be left of a call of lm_eval when its logs are gone.
TRACES_OF_CALLS = (stored.FORMAT, printed.FORMAT)
