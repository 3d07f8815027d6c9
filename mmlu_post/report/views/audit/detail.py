"""What an audit says to people."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from mmlu_post.analysis.audit.detail import AuditResult, SubjectRow
from mmlu_post.analysis.audit.published import Published
from mmlu_post.catalogue.metrics import published_metric
from mmlu_post.core.findings import voiding
from mmlu_post.core.run import OtherScore
from mmlu_post.phrases import counted, level, percent
from mmlu_post.report.views.audit import lesser
from mmlu_post.report.views.audit.lesser import SCORE_TITLES
from mmlu_post.report.views.audit.misses import (
    evidence_in_misses,
    miss_blocks,
    whose_fault,
    why_wrong,
)
from mmlu_post.report.views.audit.published import gap_answer, gap_blocks
from mmlu_post.report.views.blocks import (
    NONE,
    Block,
    Column,
    Export,
    Figure,
    Picture,
    Section,
    Table,
    Text,
    label,
    marked,
    minor,
)
from mmlu_post.report.views.detail import TaskDetail
from mmlu_post.report.views.distrust import distrust
from mmlu_post.report.views.questions import address
from mmlu_post.report.views.wording import (
    base_labels_name,
    bracketed,
    capitalised,
    count_cell,
    figure,
    mark,
    plain,
    pools,
    protocol,
    real_models,
    sentences,
    share_cells,
    value_cells,
    with_revision,
)

# With these findings, the harness's own score is another than ours.
_RECOUNTED = {
    "missing_samples": "On the samples that are here",
    "score_mismatch": "Counted again from the files",
    "unweighted_group": "Over all the questions",
}
_ABOUT_SUBJECTS = ("partial_run", "missing_samples", "unexpected_size", "score_mismatch")
_ABOUT_SETTINGS = ("shots_missing", "old_protocol", "not_test_split", "other_dataset")


class AuditDetail(TaskDetail):
    def __init__(self, result: AuditResult, published: Published | None = None) -> None:
        super().__init__(result.findings, result.review, result.confidence)
        self.result, self.info, self.published = result, result.run.info, published
        self.name = with_revision(result.run.name, self.info)
        self.has_labels = bool(result.review.marks.reviewed.any())

    @property
    def picture(self) -> Picture:
        whole = self.result.scores["all"]
        rows = {plain(row.subject): [mark(row.score)] for row in reversed(self.weakest_first)}
        axis = f"Score, %. Dashed: all {whole.n:,} questions, {percent(whole.accuracy)}"
        return Picture(
            f"{self.name} by subject, {self.with_intervals}", axis, marked(rows), whole.value
        )

    @property
    def answer(self) -> str:
        r = self.result
        overall = r.scores["all"]
        size = f", {counted(overall.n, 'question')}" * r.scope.complete
        setting = f" ({protocol(self.info)}{size})" if size else f", {protocol(self.info)}"
        sentence = f"{self.name} scores {percent(overall.accuracy)} on {r.scope.phrase}{setting}."
        return sentences(sentence, self.info.benchmark.caveat)

    @property
    def headline(self) -> str:
        count = sum(remark.severity == "warning" for remark in self.remarks)
        health = (
            "The run looks sound."
            if self.result.run.samples
            else "Without samples, few checks can run."
        )
        if count:
            which = "warning" if count == 1 else f"{count} warnings"
            health = f"Read the {which} before you quote it."
        doubt = self.distrust()
        answer = sentences(self.answer, gap_answer(self.published) if self.published else None)
        return f"{doubt} As it stands, {answer}" if doubt else f"{answer} {health}"

    def distrust(self, ignored: Collection[str] = ()) -> str:
        """Goes before the answer, wherever that goes."""
        return distrust(voiding(self.findings, ignored), {})

    @property
    def about(self) -> str:
        own = [(self.result.run.name, self.info)]
        return sentences(real_models(own), pools(own))

    def scores(self, *, advising: bool = True) -> Table:
        """The one to publish, and those that a reader should see beside it."""
        r, settings = self.result, self.info.settings
        scorer = {"lm-eval": "lm-eval", "helm": "HELM"}.get(settings.harness)
        title = f"As {scorer} scored it" if scorer else "As its files score it"
        codes = _RECOUNTED.keys() - (() if r.run.samples else ["missing_samples"])
        if recounted := [_RECOUNTED[f.code] for f in self.findings if f.code in codes]:
            title = recounted[0]
        elif self.info.pool:
            title = f"Mean of the {len(self.info.pool.scores)} runs"
        unread = f"at least; {counted(r.unread_replies or 0, 'reply', 'replies')} unread"
        bound = unread * r.reextracted_is_lower_bound
        advice = "the one to publish" if r.scope.complete else "not the benchmark's score"
        if r.scope.complete and self._published:
            advice = f"by {settings.metric}"
        elif r.scope.complete and any(finding.severity == "warning" for finding in self.findings):
            advice = "publish it with its warnings"
        advice = "do not publish" if voiding(self.findings, ()) else advice
        rows = [
            (
                title,
                r.scores["all"],
                advice * (advising or (not r.scope.complete and not self.distrust())),
            )
        ]
        if settings.scored_by == "mmlu-post":
            rows = [("As mmlu-post scored it", r.scores["all"], bound or advice * advising)]
        notes = {"adjusted": f"estimated from {base_labels_name(self.review.origin)}"}
        if "adjusted" not in r.scores:
            notes = {
                name: counted(r.scores[name].n, "question")
                for name in ("reviewed", "clean")
                if name in r.scores
            }
        if rest := r.scores.get("unflagged"):
            notes["unflagged"] = f"a count on {rest.n:,} questions, and no estimate"
        if "whole" in r.scores:
            notes = {"whole": "estimated, with the subjects at their real sizes"} | notes
        ours = r.scores.get("reextracted")
        if ours and settings.scored_by != "mmlu-post" and (bound or ours != r.scores["all"]):
            notes = {"reextracted": bound} | notes
        rows += [(SCORE_TITLES[name], r.scores[name], note) for name, note in notes.items()]
        cells = [[title, *share_cells(score), note] for title, score, note in rows]
        if repeats := r.repeats:
            counts = {
                f"Mean of the {repeats.n} replies": repeats.mean,
                "Their majority": repeats.majority,
                **{f"pass@{k}": found for k, found in repeats.pass_at.items()},
            }
            cells += [[name, *share_cells(counts[name]), "as we read them"] for name in counts]
        for other, score in r.other_scores:
            facts = [f"by {other.metric}"] * (other.metric != settings.metric)
            facts += [f"with the filter {other.filter}"] * (other.filter != settings.filter)
            said = "the one that people publish" * (advising and other is self._published)
            cells.append([capitalised(", ".join(facts)), *value_cells(score, other.about), said])
        return Table("Scores", [label(""), Column("Score"), self.interval, label("")], cells)

    @cached_property
    def _published(self) -> OtherScore | None:
        """If people quote the task under another metric than the run's."""
        settings = self.info.settings
        others = {o.metric: o for o in self.info.other_scores if o.filter == settings.filter}
        return others.get(published_metric(str(settings.task), [str(settings.metric), *others]))

    @property
    def categories(self) -> Table | None:
        """None where they would only repeat the subjects or the whole."""
        r = self.result
        if len(r.categories) < 2 or all(row.subject == row.category for row in r.subjects):
            return None
        return Table(
            "Categories",
            [label("Category"), Column("Score"), self.interval, Column("Questions")],
            [[name, *share_cells(score), f"{score.n:,}"] for name, score in r.categories.items()],
            [[mark(score)] for score in r.categories.values()],
        )

    @cached_property
    def weakest_first(self) -> list[SubjectRow]:
        return sorted(self.result.subjects, key=lambda row: row.score.accuracy)

    def subjects(self, title: str = "Subject") -> Table:
        rows, marks, links = [], [], []
        for row in self.weakest_first:
            seen, n = row.review, f"{row.score.n:,}"
            rows.append(
                {label(title): row.subject, **self.score_cells(row.score), minor("Questions"): n}
            )
            if seen and self.has_labels:
                faulty = f"{seen.n_flagged_misses:,} of {seen.n_reviewed_misses:,}"
                faulty = faulty if seen.n_reviewed_misses else NONE
                rows[-1] |= {
                    minor("On its reviewed, sound questions"): bracketed(seen.clean),
                    minor("Misses"): f"{row.n_misses:,}",
                    "Reviewed misses on faulty questions": faulty,
                    minor("Picked the correction"): count_cell(seen.n_picked_correction),
                }
            clean = [mark(seen.clean, "second")] if seen and seen.clean else []
            marks.append([mark(row.score), *clean])
            has_misses = self.result.run.samples and row.n_misses
            links.append(address("misses", subject=row.subject) if has_misses else None)
        legend = {"main": "All questions", "second": "Those that were reviewed and found sound"}
        legend = legend if any(drawn[1:] for drawn in marks) else {}
        return Table.of("Subjects", rows, marks=marks, legend=legend, links=links, sortable=True)

    @property
    def wrong_keys(self) -> str:
        if not (keys := self.result.wrong_keys):
            return ""
        return (
            f"On {counted(keys.n, 'question')} whose key is wrong, it picks that key "
            f"{counted(keys.picked_key, 'time')} and the correction "
            f"{counted(keys.picked_correction, 'time')}."
        )

    @property
    def screen(self) -> Sequence[Block | None]:
        weakest = (
            self.subjects("Weakest subjects").head(3) if len(self.result.subjects) > 1 else None
        )
        if self.published and self.published.causes:
            return [self.scores(), *gap_blocks(self.published)]
        said = sentences(whose_fault(self.result), why_wrong(self.result), self.wrong_keys)
        return [self.scores(), Text(said), weakest]

    @cached_property
    def sections(self) -> Sequence[Section]:
        r, categories, gap = self.result, self.categories, self.published
        note = "Categories are lm-eval's: anatomy is in STEM, where the original puts it in Other."
        return [
            Section("scores", "Score", [self.scores()]),
            Section("published", "The published score", gap_blocks(gap) if gap else []),
            Section("misses", "Misses", miss_blocks(r)),
            Section(
                "subjects",
                "Subjects",
                [categories, categories and Text(note, "aside"), self.subjects()],
            ),
            lesser.memorisation(r, self.wrong_keys),
            lesser.letters(r),
            lesser.calibration(r),
            lesser.all_scores(r, self.interval),
            lesser.settings(r),
        ]

    @cached_property
    def evidence(self) -> Mapping[str, str]:
        links = dict.fromkeys(
            (*_ABOUT_SUBJECTS, "subject_below_chance", "prompts_truncated"), "#subjects"
        )
        links |= dict.fromkeys(_ABOUT_SETTINGS, "#settings")
        links["repeats_wrong_keys"] = "#wrong-keys"
        if self.result.letters:
            links |= dict.fromkeys(("letter_bias", "constant_answer", "near_chance"), "#letters")
        return links | evidence_in_misses(self.result, self.weakest_first[0].subject)

    @property
    def export(self) -> Export:
        r = self.result
        rows = [("All questions", r.scores["all"])]
        if "whole" in r.scores:
            rows.append((SCORE_TITLES["whole"] + " (estimate)", r.scores["whole"]))
        if "adjusted" in r.scores:
            rows.append((SCORE_TITLES["adjusted"] + " (estimate)", r.scores["adjusted"]))
        rows += r.categories.items() if self.categories else []
        rows += [(row.subject, row.score) for row in r.subjects if len(r.subjects) > 1]
        confidence = f"Intervals are at {level(self.confidence)} confidence."
        return Export(
            ["Questions", "n", "Score (%)"],
            [[name, Figure(score.n, form="d"), figure(score)] for name, score in rows],
            sentences(
                self.distrust(), self.answer, confidence, self.credit * ("adjusted" in r.scores)
            ),
        )
