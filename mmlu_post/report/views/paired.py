"""What the reports on several runs share."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from mmlu_post.analysis.pairing.comparability import who_has_what
from mmlu_post.analysis.pairing.lineup import Pairing
from mmlu_post.catalogue.metrics import published_metric
from mmlu_post.catalogue.translations import edition
from mmlu_post.core.findings import Finding, voiding
from mmlu_post.core.run import UNNAMED, default_name
from mmlu_post.core.vocabulary import BINDING_SETTINGS
from mmlu_post.phrases import level, listed
from mmlu_post.report.views.blocks import Block, Section, Table, Text, label
from mmlu_post.report.views.detail import TaskDetail
from mmlu_post.report.views.distrust import distrust
from mmlu_post.report.views.names import ShortNames, short_names, shortened
from mmlu_post.report.views.remarks import Remark, remarks
from mmlu_post.report.views.wording import pools, real_models, sentences, with_revision

_STATUS = {
    "same": "the same",
    "unknown": "not recorded",
    "differs": "differs",
    "expected": "differs, as it should",
    "allowed": "differs, by --allow-mismatch",
}


class PairedDetail(TaskDetail):
    """Of a task on which several runs are lined up."""

    def __init__(
        self,
        pairing: Pairing,
        findings: Sequence[Finding],
        confidence: float,
        others: Sequence[Pairing] = (),
        short: ShortNames | None = None,
    ) -> None:
        """`others` are further pairings in the same report."""
        super().__init__(findings, pairing.review, confidence)
        self.pairing = pairing
        self.runs = {
            name: checked.info
            for lined_up in (pairing, *others)
            for name, checked in zip(lined_up.names, lined_up.runs, strict=True)
        }
        self.short = short or short_names(self.runs)

    @cached_property
    def remarks(self) -> list[Remark]:
        renamed = [replace(f, run=f.run and self.short[f.run]) for f in self.findings]
        return [
            remark
            if remark.of_one_run
            else remark._replace(text=shortened(remark.text, self.short))
            for remark in remarks(renamed, len(self.runs))
        ]

    @property
    def evidence(self) -> Mapping[str, str]:
        return dict.fromkeys(("settings_differ", "allowed_mismatch"), "#settings")

    @property
    def model(self) -> str | None:
        """If all runs go by one name."""
        models = {info.name for info in self.runs.values()}
        return models.pop() if len(models) == 1 and UNNAMED not in models else None

    @property
    def about(self) -> str:
        values = {
            row.setting: row.values[0] for row in self.pairing.settings if row.status == "same"
        }
        facts = [
            self.model and f"of {self.model}",
            values.get("shots") and f"{values['shots']}-shot",
            {"yes": "with a chat template", "no": "without a chat template"}.get(
                values.get("chat_template") or ""
            ),
        ]
        shared = ", ".join(filter(None, facts))
        who = "Both runs" if len(self.runs) == 2 else "All runs"
        unknown = any(r.setting == "shots" and r.status == "unknown" for r in self.pairing.settings)
        given = real_models(self.runs.items()) if len(self.runs) <= 10 else ""
        return sentences(
            f"{who} are {shared}." if shared and len(self.runs) > 1 else "",
            "Not every log records its shots." * unknown,
            given,
            pools((self.short[name], info) for name, info in self.runs.items()),
        )

    @property
    def scope(self) -> str:
        """Completes "... on ...", and never calls a part the whole."""
        phrase = re.sub(r"\(n = ([\d,]+)\)$", r"(\1 questions)", self.pairing.phrase)
        if len({edition(info.settings).language for info in self.runs.values()}) > 1:
            return re.sub(r" \([a-z_]{2,6}\)", "", phrase)
        info = self.pairing.runs[0].info
        metrics = [str(info.settings.metric), *(other.metric for other in info.other_scores)]
        if published_metric(str(info.settings.task), metrics) != metrics[0] and metrics[1:]:
            return f"{phrase} by {metrics[0]}"
        return phrase

    @property
    def caveats(self) -> str:
        """What must be said in the same breath as the result."""
        return self.caveats_besides(None)

    def caveats_besides(self, told: str | None) -> str:
        caveats = [info.benchmark.caveat for info in self.runs.values()]
        if allowed := self.pairing.allowed:
            caveats.append(f"The runs differ in {listed(allowed, 9)} (mismatch allowed).")
        return sentences(*(caveat for caveat in dict.fromkeys(caveats) if caveat != told))

    @property
    def distrust(self) -> str:
        """Goes before the result, wherever that goes."""
        return shortened(distrust(voiding(self.findings, ()), self.short), self.short)

    @property
    def caption(self) -> str:
        """For the main table."""
        kind = "" if self.pairing.paired else " Tests are unpaired."
        return sentences(
            self.distrust,
            f"Scores on {self.scope}. Intervals are at {level(self.confidence)} confidence.{kind}",
            self.about,
            self.caveats,
        )

    @property
    def settings(self) -> Section:
        """Side by side for two runs; for more, the usual value and the odd ones."""
        names = [self.short[name] for name in self.pairing.names]
        two = len(names) == 2
        rows = []
        for row in self.pairing.settings:
            title = row.setting if "." in row.setting else row.setting.replace("_", " ")
            values = (
                [v or "unknown" for v in row.values] if two else [who_has_what(row.values, names)]
            )
            rows.append([title, *values, _STATUS[row.status]])
        columns = [label(title) for title in ("Setting", *(names if two else ["Value"]), "")]
        binding = self.pairing.settings[: len(BINDING_SETTINGS)]
        unknown = listed(
            (row.setting.replace("_", " ") for row in binding if row.status == "unknown"), 9
        )
        doubt = unknown and f"Not every log records these, so they could not be checked: {unknown}."
        blocks: list[Block] = [Table("Settings", columns, rows), Text(doubt, "aside"), self.legend]
        return Section("settings", "Settings", blocks)

    @property
    def legend(self) -> Table:
        rows = [
            [self.short[name], with_revision(default_name(info.settings), info), info.run_id]
            for name, info in self.runs.items()
        ]
        return Table("Runs", [label("Run"), label("Model"), label("Run id")], rows)
