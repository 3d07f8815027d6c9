"""From an audit, and maybe a comparison, to a card's section and the files that hold it."""

from collections.abc import Collection

from msgspec import Struct

from mmlu_post.analysis.audit.result import SuiteAudit
from mmlu_post.analysis.compare.result import CompareResult
from mmlu_post.cards.options import CardOptions
from mmlu_post.cards.section import Card
from mmlu_post.cards.suite import SuiteCard
from mmlu_post.cards.update import AnyCard, Update, update_readme, without_readme
from mmlu_post.core.findings import Finding
from mmlu_post.errors import InputError
from mmlu_post.phrases import mended
from mmlu_post.report.data.documents import Document, document
from mmlu_post.report.views.audit.view import AuditView
from mmlu_post.report.views.compare.view import CompareView
from mmlu_post.report.views.remarks import Remark


class CardResult(Struct, frozen=True):
    audit: SuiteAudit
    comparison: CompareResult | None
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
    comparison: CompareResult | None,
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
    audit: SuiteAudit, comparison: CompareResult | None, ignored: Collection[str], *, short: bool
) -> AnyCard:
    if not comparison and any(task.scope.planned for task in audit.tasks):
        raise InputError(
            "The score of a planned run is biased by design.\nName its baseline with --baseline."
        )
    view = AuditView(audit)
    against = CompareView(comparison, full_names=True) if comparison else None
    of_lead = against.pairs[0].detail if against else None
    if view.detail and not view.counted[1:] and (of_lead or not against):
        return Card(view.detail, audit.tasks[0], of_lead, ignored, short)
    return SuiteCard(view, against, ignored, short)
