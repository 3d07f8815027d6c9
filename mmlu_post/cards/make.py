"""From an audit, and maybe a comparison, to a card's section and the files that hold it."""

from collections.abc import Collection

from msgspec import Struct

from mmlu_post.analysis.audit.result import SuiteAudit
from mmlu_post.analysis.compare.result import SuiteComparison
from mmlu_post.cards.options import CardOptions
from mmlu_post.cards.section import Card
from mmlu_post.cards.suite import SuiteCard
from mmlu_post.cards.update import AnyCard, Update, update_readme, without_readme
from mmlu_post.core.findings import Finding
from mmlu_post.errors import InputError
from mmlu_post.phrases import mended
from mmlu_post.report.data.documents import Document, document
from mmlu_post.report.views.audit.detail import AuditView
from mmlu_post.report.views.audit.view import SuiteAuditView
from mmlu_post.report.views.compare.candidate import SuiteCompareView
from mmlu_post.report.views.compare.detail import CompareView
from mmlu_post.report.views.view import Remark


class CardResult(Struct, frozen=True):
    audit: SuiteAudit
    comparison: SuiteComparison | None
    update: Update
    warnings: list[Remark]  # The card has the facts of each, and these have the advice too.

    @property
    def findings(self) -> list[Finding]:
        return [*self.audit.findings, *(self.comparison.findings if self.comparison else ())]

    @property
    def document(self) -> Document:
        draft = self.update.draft
        return document(
            key=draft.key,
            section=draft.section,
            model_index=next(iter(draft.entries), None),
            model_index_results=draft.entries,
            changed=[mended(str(file)) for file in self.update.changed],
            findings=self.findings,
        )


def make_card(
    audit: SuiteAudit,
    comparison: SuiteComparison | None,
    ignored: Collection[str],
    options: CardOptions,
) -> CardResult:
    card = _card_of(audit, comparison, ignored, short=options.short)
    if options.readme:
        update = update_readme(
            options.readme, card, eval_results=options.eval_results, dry_run=options.dry_run
        )
    else:
        update = without_readme(card, eval_results=options.eval_results)
    warnings = [remark for remark in card.view.remarks if remark.severity == "warning"]
    return CardResult(audit, comparison, update, warnings)


def _card_of(
    audit: SuiteAudit, comparison: SuiteComparison | None, ignored: Collection[str], *, short: bool
) -> AnyCard:
    if not comparison and any(task.scope.planned for task in audit.tasks):
        raise InputError(
            "The score of a planned run is biased by design.\nName its baseline with --baseline."
        )
    view = SuiteAuditView(audit)
    against = SuiteCompareView(comparison, full_names=True) if comparison else None
    of_lead = against.lead if against and isinstance(against.lead, CompareView) else None
    if isinstance(view.lead, AuditView) and not view.counted[1:] and (of_lead or not against):
        return Card(view.lead, audit.tasks[0], of_lead, ignored, short)
    return SuiteCard(view, against, ignored, short)
