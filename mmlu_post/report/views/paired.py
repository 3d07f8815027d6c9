"""What the views of a comparison and of a ranking share."""

from collections.abc import Sequence
from functools import cached_property

from mmlu_post.analysis.pairing import Pairing
from mmlu_post.model.findings import Finding
from mmlu_post.model.vocabulary import BINDING_SETTINGS
from mmlu_post.phrases import listed
from mmlu_post.report.views import parts
from mmlu_post.report.views.parts import Column, Remark, Table


class PairedView:
    def __init__(self, pairing: Pairing, findings: Sequence[Finding]) -> None:
        self.pairing = pairing
        self._findings = findings

    @cached_property
    def remarks(self) -> list[Remark]:
        return parts.remarks(self._findings, len(self.pairing.names))

    @property
    def real_models(self) -> str:
        infos = (checked.info for checked in self.pairing.runs)
        return parts.real_models(zip(self.pairing.names, infos, strict=True))

    @property
    def caveats(self) -> str:
        """What must be said in the same breath as the result; empty or with a leading space."""
        allowed = [row.setting for row in self.pairing.settings if row.status == "allowed"]
        said = [checked.info.benchmark.caveat for checked in self.pairing.runs]
        if allowed:
            said.append(f"The runs differ in {listed(allowed, 9)} (mismatch allowed).")
        return "".join(f" {caveat}" for caveat in dict.fromkeys(said) if caveat)

    @property
    def shared_settings(self) -> str:
        """The protocol in a line, as far as the runs agree on it."""
        values = {
            row.setting: row.values[0] for row in self.pairing.settings if row.status == "same"
        }
        shown = ("variant", "shots", "metric", "chat_template")
        facts = [f"{name} {values[name]}" for name in shown if name in values]
        unknown = [
            row.setting
            for row in self.pairing.settings[: len(BINDING_SETTINGS)]
            if row.status == "unknown"
        ]
        alike = f"Alike: {', '.join(facts)}." if facts else ""
        return f"{alike} Unknown: {listed(unknown, 9)}.".strip() if unknown else alike

    @property
    def settings(self) -> Table:
        """Side by side for two runs; for more, the values that occur."""
        two = len(self.pairing.names) == 2
        titles = ["Setting", *(self.pairing.names if two else ["Values"]), "Status"]
        rows = []
        for row in self.pairing.settings:
            values = [value or "unknown" for value in row.values]
            cells = values if two else [listed(dict.fromkeys(values), 4)]
            rows.append([row.setting, *cells, row.status])
        return Table([Column(title, numeric=False) for title in titles], rows)

    @property
    def labels_name(self) -> str:
        origin = self.pairing.review.origin
        return parts.labels_name(origin) if origin else ""

    @property
    def credit(self) -> str:
        return parts.labels_credit(self.pairing.review.origin)
