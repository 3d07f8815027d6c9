"""Everything that a result is written as, and the writing of it into a folder."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mmlu_post.analysis.audit import AuditResult
from mmlu_post.analysis.compare import CompareResult
from mmlu_post.analysis.rank import RankResult
from mmlu_post.errors import OutputError
from mmlu_post.io.atomic import Writer, content, replace_files, writing_in
from mmlu_post.model.run import METADATA_KEY, RunInfo
from mmlu_post.report.files.documents import (
    Document,
    audit_document,
    compare_document,
    json_text,
    rank_document,
)
from mmlu_post.report.files.parquet import write_parquet
from mmlu_post.report.files.tables import Tables, audit_tables, compare_tables, rank_tables
from mmlu_post.report.views import pages
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.compare import CompareView
from mmlu_post.report.views.parts import View
from mmlu_post.report.views.rank import RankView

_GENERATOR = re.compile(rb'generator\W+(?:content=")?mmlu-post')


@dataclass(frozen=True)
class Bundle:
    view: View
    document_name: str
    document: Document
    tables: Tables
    folder_name: str  # Differs for different runs.
    optional_files: Sequence[str] = ()  # An earlier result may have left these.

    def save(self, folder: Path) -> None:
        writers: dict[str, Writer] = {
            f"{name}.parquet": partial(write_parquet, table) for name, table in self.tables.items()
        }
        writers["report.md"] = content(pages.markdown_page(self.view))
        writers["report.html"] = content(pages.html_page(self.view))
        # Last, so that whoever waits for it finds the others there.
        writers[self.document_name] = content(json_text(self.document))
        with writing_in(folder, create=True):
            for path in (folder / name for name in writers):
                if os.path.lexists(path) and not _is_ours(path):
                    raise OutputError(
                        f"{path} is in the way, and mmlu-post did not write it.\n"
                        "Move it, or choose another folder."
                    )
            stale = [n for n in self.optional_files if n not in writers and _is_ours(folder / n)]
            replace_files(folder, writers, stale)


def _is_ours(path: Path) -> bool:
    if path.is_file():
        with suppress(OSError, pa.ArrowException), path.open("rb") as file:
            if path.suffix == ".parquet":
                return METADATA_KEY in (pq.read_schema(file).metadata or {})
            return _GENERATOR.search(file.read(512)) is not None
    return False


def audit_bundle(result: AuditResult) -> Bundle:
    return Bundle(
        AuditView(result),
        "summary.json",
        audit_document(result),
        audit_tables(result),
        f"{_slug(result.run.name)}-{result.run.run_id[:8]}",
        optional_files=("flagged_misses.parquet", "samples.parquet"),
    )


def compare_bundle(result: CompareResult) -> Bundle:
    baseline, candidate = map(_slug, result.pairing.names)
    return Bundle(
        CompareView(result),
        "comparison.json",
        compare_document(result),
        compare_tables(result),
        f"{candidate}-vs-{baseline}-{_mark([checked.info for checked in result.pairing.runs])}",
        optional_files=("flips.parquet",),
    )


def rank_bundle(result: RankResult) -> Bundle:
    return Bundle(
        RankView(result),
        "ranking.json",
        rank_document(result),
        rank_tables(result),
        f"rank-{len(result.entries)}-runs-{_mark([entry.info for entry in result.entries])}",
    )


def _mark(runs: Sequence[RunInfo]) -> str:
    return hashlib.sha256("".join(run.run_id for run in runs).encode()).hexdigest()[:8]


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", name)[-48:].strip("-._") or "run"
