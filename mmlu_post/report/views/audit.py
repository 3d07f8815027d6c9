"""What an audit says to people."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mmlu_post.analysis.audit import AuditResult, SubjectRow
from mmlu_post.analysis.scope import task_version
from mmlu_post.labels.label import ERROR_TYPES
from mmlu_post.model.run import thinks
from mmlu_post.phrases import NOT_RECORDED, counted, level, listed, percent, points, yes_or_no
from mmlu_post.report.views import parts
from mmlu_post.report.views.parts import NONE, Column, Remark, Table, interval, mark, with_margin
from mmlu_post.report.views.reading import reading_items

_SCORE_MEANINGS = {
    "all": "every sample, as it was scored",
    "macro": "mean of the subjects",
    "reextracted": "our reading of the replies",
    "reviewed": "samples that have a label",
    "clean": "samples labelled ok",
    "corrected": "clean, plus corrected keys",
    "adjusted": "estimate for all sound questions",
}


@dataclass(frozen=True)
class AuditView:
    result: AuditResult
    kind = "audit"

    @property
    def title(self) -> str:
        return f"Audit of {self.result.run.name}"

    @property
    def has_other_filters(self) -> bool:
        chosen = self.result.run.info.settings.filter
        return any(name != chosen for _, name, _ in self.result.other_scores)

    @property
    def protocol(self) -> str:
        """The settings without which a score means little."""
        s = self.result.run.info.settings
        facts = [
            s.task if s.task not in ("mmlu", self.result.run.info.benchmark.title) else None,
            "shots not recorded" if s.num_fewshot is None else f"{s.num_fewshot}-shot",
            "chat template" if s.chat_template else None,
            {True: "thinking on", False: "thinking off", None: None}[thinks(self.result.run.info)],
            s.metric if s.metric not in ("acc", "exact_match") else None,
            f"filter {s.filter}" if self.has_other_filters else None,
        ]
        return ", ".join(filter(None, facts))

    @property
    def headline(self) -> str:
        r = self.result
        overall, caveat = r.scores["all"], r.run.info.benchmark.caveat
        detail = (
            f" (n = {overall.n:,}, {self.protocol})" if r.scope.complete else f", {self.protocol}"
        )
        sentence = f"{r.run.name} scores {with_margin(overall)} on {r.scope.phrase}{detail}."
        return f"{sentence} {caveat}" if caveat else sentence

    @property
    def real_models(self) -> str:
        return parts.real_models([(self.result.run.name, self.result.run.info)])

    @cached_property
    def remarks(self) -> list[Remark]:
        return parts.remarks(self.result.findings)

    @property
    def health(self) -> str:
        count = sum(remark.severity == "warning" for remark in self.remarks)
        if count:
            return f"{counted(count, 'warning')} to read before you quote this score."
        partly = "" if self.result.run.samples else " that need no samples"
        return f"No warnings from the health checks{partly}."

    @property
    def scores(self) -> Table:
        r = self.result
        meanings = dict(_SCORE_MEANINGS)
        if r.reextracted_is_lower_bound:
            meanings["reextracted"] = f"a lower bound: {r.unread_replies:,} replies unread"
            if r.run.info.settings.scored_by == "mmlu-post":
                meanings["all"] = meanings["reextracted"]
        scored = [(name, score, meanings[name]) for name, score in r.scores.items()]
        for metric, filter_name, score in r.other_scores:
            if filter_name == r.run.info.settings.filter:
                scored.append((metric, score, "another --metric"))
            else:
                scored.append((str(filter_name), score, f"another --filter ({metric})"))
        return Table(
            [
                Column("Score", numeric=False),
                Column("Accuracy"),
                Column(f"{level(r.confidence)} interval"),
                Column("n", minor=True),
                Column("Over", numeric=False),
            ],
            [
                [name, percent(s.accuracy), interval(s), f"{s.n:,}", over]
                for name, s, over in scored
            ],
        )

    @property
    def omitted(self) -> str:
        reasons = self.result.omitted_scores
        return " ".join(
            f"No {listed(name for name in reasons if reasons[name] == why)} score: {why}."
            for why in dict.fromkeys(reasons.values())
        )

    @property
    def categories(self) -> Table | None:
        """None where they would only repeat the subjects."""
        r = self.result
        if all(row.subject == row.category for row in r.subjects):
            return None
        return Table(
            [Column("Category", numeric=False), Column("Accuracy"), Column("n")],
            [[name, with_margin(s), f"{s.n:,}"] for name, s in r.categories.items()],
            [[mark(s)] for s in r.categories.values()],
        )

    @property
    def category_note(self) -> str:
        return "Categories are lm-eval's: anatomy is in STEM, where the original puts it in Other."

    @property
    def margin_range(self) -> str:
        margins = sorted(row.score.margin for row in self.result.subjects)
        if len(margins) < 2:
            return ""
        return (
            f"The {len(margins)} subjects' margins run from ±{points(margins[0])} to "
            f"±{points(margins[-1])} points."
        )

    @cached_property
    def subjects_best_first(self) -> list[SubjectRow]:
        return sorted(self.result.subjects, key=lambda row: -row.score.accuracy)

    @property
    def has_labels(self) -> bool:
        return bool(self.result.review.reviewed.any())

    @property
    def subjects(self) -> Table:
        columns = [Column("Subject", numeric=False), Column("Accuracy"), Column("n", minor=True)]
        if self.has_labels:
            titles = ("Clean", "Misses", "On flagged", "Picked correction")
            columns += [Column(title, minor=True) for title in titles]
        rows, marks = [], []
        for row in self.subjects_best_first:
            cells = [row.subject, with_margin(row.score), f"{row.score.n:,}"]
            clean = row.review and row.review.clean
            if row.review and self.has_labels:
                counts = (row.n_misses, row.review.n_flagged_misses, row.review.n_picked_correction)
                cells.append(with_margin(clean) if clean else NONE)
                cells += [NONE if n is None else f"{n:,}" for n in counts]
            rows.append(cells)
            marks.append([mark(row.score), *([mark(clean, "clean")] if clean else [])])
        return Table(columns, rows, marks)

    @property
    def misses(self) -> str:
        """How many of the misses are the benchmark's fault."""
        misses, origin = self.result.misses, self.result.review.origin
        if origin is None or misses.reviewed is None or not self.has_labels:
            return ""
        source = parts.labels_name(origin)
        if not misses.total:
            return f"There are no misses to hold against {source}."
        reviewed = counted(misses.reviewed, "reviewed miss", "reviewed misses")
        where = "is on a question" if misses.flagged == 1 else "are on questions"
        text = f"{misses.flagged:,} of the {reviewed} {where} flagged by {source}"
        if misses.picked_correction:
            text += f"; {misses.picked_correction:,} picked the {parts.correction_name(origin)}"
        unreviewed = misses.total - misses.reviewed
        rest = f" Unreviewed misses: {unreviewed:,}." if unreviewed else ""
        return f"{text}.{self._most_flagged()}{rest}"

    def _most_flagged(self) -> str:
        reviews = [(row.review, row.subject) for row in self.result.subjects if row.review]
        worst = sorted(reviews, key=lambda pair: -pair[0].n_flagged_misses)[:3]
        facts = [
            f"{subject} ({r.n_flagged_misses} of {r.n_reviewed_misses})"
            for r, subject in worst
            if r.n_flagged_misses
        ]
        return f" Most affected: {listed(facts)}." if facts and len(reviews) > 1 else ""

    @property
    def miss_split(self) -> list[tuple[str, int]]:
        m = self.result.misses
        reviewed, flagged = m.reviewed or 0, m.flagged or 0
        return [
            ("sound", reviewed - flagged),
            ("flagged", flagged),
            ("unreviewed", m.total - reviewed),
        ]

    @property
    def error_types(self) -> Table:
        counts = sorted(self.result.misses.by_error_type.items(), key=lambda item: -item[1])
        return Table(
            [Column("Flagged as", numeric=False), Column("Misses")],
            [[ERROR_TYPES[kind], f"{count:,}"] for kind, count in counts if count],
        )

    @property
    def letters(self) -> Table:
        return Table(
            [Column("Letter", numeric=False), Column("Keys"), Column("Picks"), Column("Recall")],
            [
                [
                    row.letter,
                    percent(row.key_share),
                    percent(row.pick_share),
                    NONE if row.recall is None else percent(row.recall),
                ]
                for row in self.result.letters
            ],
        )

    @property
    def calibration(self) -> str:
        c = self.result.calibration
        if c is None:
            return ""
        return (
            f"Mean confidence is {percent(c.mean_confidence)} against an accuracy of "
            f"{percent(c.accuracy)}; the RMS calibration error is {points(c.rms_error)} points."
        )

    @property
    def reliability(self) -> Table:
        bands = self.result.calibration.reliability if self.result.calibration else []
        return Table(
            [Column("Confidence", numeric=False), Column("n"), Column("Mean"), Column("Accuracy")],
            [
                [
                    f"{points(band.low, 0)} to {percent(band.high, 0)}",
                    f"{band.n:,}",
                    percent(band.confidence),
                    percent(band.accuracy),
                ]
                for band in bands
            ],
        )

    @property
    def settings(self) -> Table:
        s = self.result.run.info.settings
        logged = s.backend is not None  # With a results file, what is absent was not used.
        unset = "none" if logged else None
        facts = {
            "Model": s.model,
            "Backend": s.backend,
            "Revision": " ".join(filter(None, [s.revision, s.commit])) or None,
            "dtype": s.dtype,
            "Quantisation": s.quantization or (unset and "none set"),
            "Adapter": s.adapter or unset,
            "Harness": f"{s.harness} {s.harness_version or f'(version {NOT_RECORDED})'}",
            "Task": s.task,
            "Task version": task_version(s),
            "Split": s.split,
            "Shots": s.num_fewshot,
            "Metric": s.metric,
            "Filter": s.filter,
            "Chat template": yes_or_no(s.chat_template),
            "System instruction": yes_or_no(s.system_instruction),
            "Generation": None if s.generation is None else _pairs(s.generation) or "none",
            "Limit": f"{s.limit:g}" if s.limit else unset,
            "Seeds": _pairs(s.seeds) or None,
            "Run id": self.result.run.run_id,
        }
        return Table(
            [Column("Setting", numeric=False), Column("Value", numeric=False)],
            [
                [name, NOT_RECORDED if value is None else str(value)]
                for name, value in facts.items()
            ],
        )

    @property
    def credit(self) -> str:
        return parts.labels_credit(self.result.review.origin)

    @property
    def reading(self) -> dict[str, Any]:
        """The flagged misses, for the page's script."""
        r = self.result
        rows = r.flagged_miss_rows
        labels = [r.review.labels[row] for row in rows]
        items = reading_items([r.run.samples.take(rows)], [r.pick_probabilities[rows]], labels)
        correction = parts.correction_name(r.review.origin)
        return {"who": ["model's pick"], "correction": correction, "items": items}


def _pairs(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in settings.items())
