"""Which language a run is in, and which of MMLU's rows each of its samples stands for."""

import re
from dataclasses import replace
from typing import NamedTuple

from mmlu_post.catalogue.variants import LANGUAGE, MMLU, MMMLU
from mmlu_post.core.run import Run, RunInfo, Settings
from mmlu_post.core.samples import Samples

ENGLISH = "en"
_TRANSLATED = re.compile(f"(?P<family>mmmlu|global_mmlu_full|global_mmlu)_{LANGUAGE}")


class Edition(NamedTuple):
    family: str | None  # The task, less its language.
    language: str


def edition(settings: Settings) -> Edition:
    """Any task but the translations that keep MMLU's rows counts as English."""
    match = _TRANSLATED.fullmatch(settings.task or "")
    if match:
        return Edition(match["family"], match["language"])
    return Edition(settings.task, ENGLISH)


def title_in_any_language(info: RunInfo) -> str:
    """A translation's title has its language in brackets."""
    return info.benchmark.title.replace(f" ({edition(info.settings).language})", "")


def with_mmlu_rows(run: Run) -> Run:
    """The stock tasks on MMLU and MMMLU have no id, but ask their questions in MMLU's order."""
    in_order = run.info.benchmark.dataset in (MMLU.dataset, MMMLU.dataset)
    if run.info.settings.harness != "lm-eval" or not in_order:
        return run
    table = run.samples.table
    place = table.schema.get_field_index("mmlu_row")
    return replace(run, samples=Samples(table.set_column(place, "mmlu_row", table["doc_id"])))
