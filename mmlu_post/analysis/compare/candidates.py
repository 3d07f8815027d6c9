"""One baseline against any number of candidates, each on the questions that the two share."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.analysis.compare.detail import CompareResult
from mmlu_post.analysis.health import warnings_first
from mmlu_post.core.findings import Finding
from mmlu_post.stats.paired import holm


class CandidatesResult(Struct, frozen=True):
    comparisons: Sequence[CompareResult]  # In the order given.
    p_holm: Sequence[float]  # Over the candidates.
    findings: Sequence[Finding]

    @property
    def gate_failed(self) -> bool:
        return any(comparison.gate_failed for comparison in self.comparisons)

    def could_be_chance(self, pair: CompareResult | None) -> bool:
        """Whether it is better or worse alone, but not among this many candidates."""
        return any(
            own is pair and own.overall.verdict in ("better", "worse") and not own.pairing.void
            for own, p in zip(self.comparisons, self.p_holm, strict=True)
            if p >= 1 - own.confidence
        )


def candidates_of(
    comparisons: Sequence[CompareResult], copies: Sequence[Finding]
) -> CandidatesResult:
    findings = merged_findings({pair.pairing.names[1]: pair.findings for pair in comparisons})
    p_holm = holm([pair.overall.p_exact for pair in comparisons])
    return CandidatesResult(comparisons, p_holm, warnings_first([*findings, *copies]))


def merged_findings(by_candidate: Mapping[str, Sequence[Finding]]) -> list[Finding]:
    """What is not said of every pair gets its candidate's name."""
    everywhere = set.intersection(*map(set, by_candidate.values()))
    named = (
        finding if finding.run or finding in everywhere else replace(finding, run=name)
        for name, findings in by_candidate.items()
        for finding in findings
    )
    return list(dict.fromkeys(named))
