"""What the search for faulty questions says to people."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from mmlu_post.analysis.labelled.review import NOT_FROM_MMLU
from mmlu_post.analysis.suspects.result import MIN_AGREEMENT, SuspectsResult
from mmlu_post.core.samples import LETTERS, NO_OPTION, Sample
from mmlu_post.labels.label import ERROR_TYPES
from mmlu_post.phrases import counted, excerpt, level, listed, percent
from mmlu_post.report.views.blocks import (
    NONE,
    Attachment,
    Block,
    Column,
    Mark,
    Picture,
    Section,
    Table,
    Text,
    label,
    marked,
)
from mmlu_post.report.views.methods import Basis
from mmlu_post.report.views.paired import PairedDetail
from mmlu_post.report.views.questions import Facet, Listing, address, listing_blocks
from mmlu_post.report.views.view import View
from mmlu_post.report.views.wording import base_labels_name, plain, sentences

_ON_SCREEN = 3
_NO_LABEL = "A suspect is not a label, and changes no score."
_WRONG_KEY = "likely wrong key"
_HOW_TO_REVIEW = (
    "Open review.csv, which has the likeliest, or wrong-keys.csv in a spreadsheet. They were "
    "written beside this page, and question_id is the id that it shows. For each question that you "
    "check, write one of the words below under error_type, and your name under labelled_by. Save "
    "it as CSV, and pass it to any command with --add-labels. A sheet that was changed is never "
    "replaced: a new one gets a number, as in review-2.csv."
)
# What each error type means, and what then goes under correct_answer.
_FAULTS = {
    "ok": ("The question is clear, and the key is its one right option.", ""),
    "wrong_groundtruth": ("Another option than the key is right.", "Its letter"),
    "no_correct_answer": ("None of the options is right.", "The answer, in words"),
    "multiple_correct_answers": ("Two or more options are right.", "Their letters, as in A, C"),
    "bad_question_clarity": ("The question is garbled, or lacks what it refers to.", ""),
    "bad_options_clarity": ("The options are garbled, or do not fit the question.", ""),
    "expert": ("You doubt it, and only a specialist could say.", ""),
}


def _brief(text: str, most: int) -> str:
    return excerpt(" ".join(text.split()), most)


def _option(asked: Sample, option: int) -> str:
    return f"{LETTERS[option]}. {_brief(asked.choices[option], 160)}"


class SuspectsView(View):
    kind = "suspects"
    detail: "SuspectsDetail"

    def __init__(self, result: SuspectsResult, sheets: Mapping[str, bytes]) -> None:
        detail = SuspectsDetail(result, sheets)
        super().__init__(result.findings, result.confidence, detail, has_table=False, asked=False)

    @property
    def title(self) -> str:
        return "Unreviewed questions that may be faulty"

    @property
    def headline(self) -> str:
        return self.detail.headline

    @property
    def about(self) -> str:
        return self.detail.about

    @property
    def screen(self) -> Sequence[Block | None]:
        return self.detail.screen

    @cached_property
    def sections(self) -> Sequence[Section]:
        return self.detail.sections

    @property
    def basis(self) -> Basis:
        method = "Suspects come from a cross-validated logistic regression on the answers."
        return Basis(list(self.detail.runs.values()), method)


class SuspectsDetail(PairedDetail):
    def __init__(self, result: SuspectsResult, sheets: Mapping[str, bytes]) -> None:
        super().__init__(result.pairing, result.findings, result.confidence)
        self.sheets = [Attachment(f"{stem}.csv", sheet) for stem, sheet in sheets.items()]
        self.result, self.suspects = result, result.suspects
        self.n_top = min(result.top, len(result.suspects.rows))

    @property
    def about(self) -> str:
        r = self.result
        names = [self.short[name] for name in self.pairing.names]
        if r.obstacle:
            return ""
        copies = [listed(names[run] for run in voice) for voice in r.voices if len(voice) > 1]
        voters = listed(names[run] for voice in r.voices for run in voice)
        return sentences(
            f"This goes by the answers of {voters}.",
            f"Near-copies of one model share a vote: {'; '.join(copies)}." * bool(copies),
            f"Void or near chance, and so without a vote: {listed(names[run] for run in r.silent)}."
            * bool(r.silent),
        )

    @property
    def headline(self) -> str:
        if self.result.obstacle:
            return f"mmlu-post cannot tell which questions are faulty: {self.result.obstacle}."
        expected = self.suspects.p_flagged[: self.n_top].sum()
        others = int(self.review.strata.rows_of([NOT_FROM_MMLU]).sum())
        return sentences(
            f"Of {counted(len(self.suspects.rows), 'unreviewed question')}"
            f"{' from MMLU' * bool(others)}, a reviewer would probably flag about {expected:,.0f} "
            f"of the {self.n_top:,} likeliest.",
            f"The {others:,} from elsewhere are not ranked, since none of their kind was reviewed."
            * bool(others),
        )

    @property
    def _validation(self) -> str:
        v = self.result.validation
        if v is None:
            return ""
        top = (
            f"{100 * v.precision_at_100:.0f} of its top 100 were flagged, "
            f"against {100 * v.base_rate:.0f} at random"
            if v.precision_at_100 is not None
            else ""
        )
        share = "Much of that is" if v.subject_auc < v.auc else "All of that is"
        return sentences(
            f"It was tried on {v.n:,} questions of these runs that "
            f"{base_labels_name(self.review.origin)} "
            f"reviewed, each held out from the fit{top and ': '}{top}.",
            f"It puts a flagged question above a sound one {percent(v.auc, 0)} of the time (AUC "
            f"{v.auc:.2f}; {level(self.confidence)} interval {v.auc_low:.2f} to {v.auc_high:.2f}).",
            f"{share} the subject's rate of faults, which alone gives {v.subject_auc:.2f}.",
            f"Within a subject the AUC is {v.within_subject_auc or 0:.2f}."
            * (v.within_subject_auc is not None),
        )

    @property
    def _agreement(self) -> str:
        v, n = self.result.validation, len(self.suspects.wrong_keys)
        if v is None or not n:
            return ""
        record = (
            f"Of the {counted(v.n_agreed, 'reviewed question')} like them, {v.n_agreed_flagged:,} "
            f"had a fault, and in {v.n_agreed_wrong_keys:,} the rival was the right key."
        )
        return sentences(
            f"On {counted(n, 'unreviewed question')}, {percent(MIN_AGREEMENT, 0)} or more of the "
            "votes go to one rival.",
            record * bool(v.n_agreed),
        )

    def _cases(self, title: str, places: Sequence[int]) -> Table:
        """With enough of each to judge it: a long question ends in what it asks."""
        ranked = self.suspects
        rows: list[list[str]] = []
        for place in places:
            (asked,) = self.pairing.questions.take([ranked.rows[place]]).rows()
            chance = f"{asked.subject}, {percent(ranked.p_flagged[place], 0)} likely to be flagged"
            rows += [[str(len(rows) // 4 + 1), chance], ["", _brief(asked.question or "", 320)]]
            for role, option in (("Key", asked.key), ("Rival", int(ranked.rival[place]))):
                text = NONE if option in (None, NO_OPTION) else _option(asked, option or 0)
                rows.append([role, text])
        return Table(title, [label(""), label(title)], rows)

    @property
    def screen(self) -> Sequence[Block | None]:
        if self.result.obstacle:
            return [Text(self._validation)]
        rival = "The rival is the answer that the runs prefer to the key."
        likeliest = range(min(self.n_top, _ON_SCREEN))
        keys = [place for place in self.suspects.wrong_keys.tolist() if place not in likeliest]
        return [
            self._cases("The likeliest", likeliest),
            Text(self._validation),
            self._cases("Likely wrong keys, whatever the subject", keys[: len(likeliest)]),
            Text(self._agreement),
            Text(f"{rival} {_NO_LABEL}", "aside"),
        ]

    @cached_property
    def sections(self) -> Sequence[Section]:
        sections = [Section("validation", "How far to trust this", [Text(self._validation)])]
        if not self.result.obstacle:
            keys = self.suspects.wrong_keys[: self.n_top].tolist()
            to_keys = (f"See the first {len(keys):,}", address("suspects", kind=_WRONG_KEY))
            more = sum(place >= self.n_top for place in keys)
            lead = sentences(
                f"The {self.n_top:,} likeliest come first, as in review.csv.",
                f"The list goes on with {counted(more, 'further ' + _WRONG_KEY)}." * bool(more),
                _NO_LABEL,
            )
            how = Text(lead, link=("How to review them", "#review"), on_page_only=True)
            sections += [
                Section("suspects", "Suspects", [how, *self._listing(keys)]),
                Section("wrong-keys", "Likely wrong keys", [Text(self._agreement, link=to_keys)]),
                Section("subjects", "Subjects", [self._by_subject()]),
                Section("review", "How to review them", self._how_to_review()),
            ]
        return [*sections, Section("runs", "Runs", [self.legend])]

    @property
    def picture(self) -> Picture:
        top = self.pairing.questions.subjects.count(self.suspects.rows[: self.n_top])
        shares = {
            name: top[name] / self.n_top for name in sorted(top, key=lambda n: -top[n]) if top[name]
        }
        rows = {plain(name): [Mark(0, share, share)] for name, share in shares.items()}
        return Picture(f"The {self.n_top:,} likeliest suspects", "Share of them, %", marked(rows))

    def _by_subject(self) -> Table:
        subjects, ranked = self.pairing.questions.subjects, self.suspects
        sizes, top = subjects.count(ranked.rows), subjects.count(ranked.rows[: self.n_top])
        rows = [
            [name, f"{top[name]:,}", f"{sizes[name]:,}"]
            for name in sorted(top, key=lambda n: -top[n])
            if top[name]
        ]
        columns = [label("Subject"), Column("Suspects"), Column("Unreviewed questions")]
        return Table("Subjects", columns, rows, sortable=True)

    def _how_to_review(self) -> list[Block]:
        columns = [label(title) for title in ("error_type", "Use it when", "correct_answer")]
        faults = Table("Faults", columns, [[kind, *_FAULTS[kind]] for kind in ERROR_TYPES])
        return [Text(_HOW_TO_REVIEW), *self.sheets, faults]

    def _listing(self, wrong_keys: Sequence[int]) -> list[Block]:
        ranked, places = self.suspects, list(dict.fromkeys([*range(self.n_top), *wrong_keys]))
        rows = ranked.rows[places]
        questions = self.pairing.questions.take(rows).without("loglikelihoods")
        rivals = [None if rival == NO_OPTION else rival for rival in ranked.rival[places].tolist()]
        remarks = [
            f"The chance that a reviewer would flag it is {percent(ranked.p_flagged[place], 0)}. "
            f"The key has {percent(ranked.key_share[place], 0)} of the votes, and the rival "
            f"{percent(ranked.rival_share[place], 0)}."
            for place in places
        ]
        agreed = set(wrong_keys)
        kinds = Facet("kind", "Kind", [_WRONG_KEY if own in agreed else None for own in places])
        votes = {"rival": questions.replacing(pick=rivals)}
        return listing_blocks(
            Listing(
                self.review, rows, questions, votes, "suspects.parquet", [kinds], remarks, {}, ""
            )
        )
