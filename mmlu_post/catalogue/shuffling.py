"""The tasks that shuffle their options with a generator that all tasks of a call share."""

import re

from mmlu_post.core.run import RunInfo

# The stock ones, for logs and audits that do not hold the code which shuffles.
_STOCK = re.compile(r"gpqa|metabench\w*_permute|arabic_mt_sciq")


def shuffles_options(info: RunInfo) -> bool:
    names = (info.settings.task or "", *info.settings.task_versions)
    return info.loading.shuffles or any(map(_STOCK.search, names))
