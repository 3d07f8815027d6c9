"""An audit's misses: whose fault they are, why they scored wrong, and their list."""

from collections import Counter

from mmlu_post.analysis.audit.detail import AuditResult
from mmlu_post.analysis.health import reasons
from mmlu_post.analysis.health.letters import unanswered_rows
from mmlu_post.core.samples import NO_OPTION
from mmlu_post.labels.label import ERROR_TYPES
from mmlu_post.phrases import counted, listed
from mmlu_post.report.views.blocks import Block, Text
from mmlu_post.report.views.questions import FLAGGED, Facet, Listing, address, listing_blocks
from mmlu_post.report.views.wording import labels_name, sentences

_FLATTERS = "The score without the known faults flatters the models whose misses led to them."
_NOTHING = "no letter"


def whose_fault(r: AuditResult) -> str:
    """How many of the misses are the benchmark's fault."""
    m, origin = r.misses, r.review.origin
    if m.reviewed is None or m.flagged is None or not r.review.marks.reviewed.any():
        return ""
    if not m.total:
        return "There are no misses."
    where = {0: "none is on a question", 1: "1 is on a question"}.get(
        m.flagged, f"{m.flagged:,} are on questions"
    )
    head = f"Of {m.total:,} misses, {where}"
    if m.total == 1:
        head = f"The only miss is {'on a' if m.flagged else 'on no'} question"
    text = f"{head} that {labels_name(origin)} found faulty"
    picked = f"In {m.picked_correction or 0:,} of the misses the model picked the corrected answer."
    added = m.flagged_by_added or 0
    more = round((m.estimated_flagged_unreviewed or 0) - added)
    more = round(more, -1) if more > 100 else more
    rest = m.total - m.reviewed
    unreviewed = f"Another {rest:,} {'is' if rest == 1 else 'are'} unreviewed."
    if more > 0:
        verb = "is" if more == 1 else "are"
        unreviewed = (
            f"About {more:,} more probably {verb}, among the {rest:,} that nobody has reviewed."
        )
    return sentences(
        text
        + f" ({added:,} by the added labels alone)" * bool(added and origin and origin.n)
        + ".",
        unreviewed * bool(rest),
        picked * bool(m.picked_correction),
        _FLATTERS * ("unflagged" in r.scores),
    )


def why_wrong(r: AuditResult) -> str:
    counts = Counter(filter(None, r.miss_reasons))
    if counts.keys() <= {reasons.ANOTHER_LETTER, reasons.TIED, reasons.NO_REPLY}:
        return ""
    words = {
        reasons.ANOTHER_LETTER: "another letter",
        reasons.SEVERAL: "several answers",
        reasons.UNCLEAR: "no clear letter",
        reasons.NO_LETTER: "no letter",
        reasons.LOST: "a right letter that the filter lost",
    }
    facts = [f"{counts[why]:,} gave {words[why]}" for why in words if counts[why]]
    if short := counts[reasons.STOPS_SHORT]:
        facts.append(f"{short:,} stopped mid-sentence with no answer")
    samples = r.run.samples
    lucky = int((samples.correct & (samples.reextracted_pick == NO_OPTION)).sum())
    return sentences(
        f"Of the replies that scored wrong, {listed(facts, len(facts))}.",
        f"We also read no answer in {lucky:,} that scored right." * bool(lucky),
    )


def _blank(r: AuditResult) -> list[bool]:
    """For each miss, whether nobody found a letter in it."""
    run, rows = r.run, r.miss_rows
    return list(unanswered_rows(run.samples)[rows] & run.info.picks_known)


def miss_blocks(r: AuditResult) -> list[Block]:
    rows = r.miss_rows
    if not len(rows):
        return []
    counts = sorted(r.misses.by_error_type.items(), key=lambda item: -item[1])
    kinds = listed((f"{ERROR_TYPES[kind]} ({n:,})" for kind, n in counts if n), 9)
    lead = whose_fault(r) or f"{counted(len(rows), 'question')} scored 0."
    picked = [
        "the correction" if r.picked_corrections[row] else _NOTHING if is_blank else None
        for row, is_blank in zip(rows.tolist(), _blank(r), strict=True)
    ]
    samples = r.run.samples.without("task", "prompt_hash").take(rows)
    facets = [
        Facet("reason", "Why it scored wrong", r.miss_reasons),
        Facet("picked", "Picked", picked, "picked "),
    ]
    default = {"label": FLAGGED} if r.misses.flagged else {}
    answers = {"model": samples}
    listing = Listing(r.review, rows, samples, answers, "samples.parquet", facets, (), default)
    flagged = r.review.marks.flagged[rows].tolist()
    order = sorted(range(len(rows)), key=lambda place: not flagged[place])
    said = sentences(lead, kinds and f"The faults: {kinds}.", why_wrong(r))
    return [Text(said), *listing_blocks(listing, order)]


def evidence_in_misses(r: AuditResult, weakest: str) -> dict[str, str]:
    """By a finding's code, the filter that shows it."""
    links: dict[str, str] = {}
    if len(r.miss_rows):
        general = ("options_unlikely", "labels_not_random", "pick_mismatch")
        links |= dict.fromkeys(general, address("misses", label=""))
        links["subject_below_chance"] = address("misses", subject=weakest)
        links["unanswered"] = address("misses", picked=_NOTHING * any(_blank(r)))
    causes = {
        "extraction_loss": reasons.LOST,
        "several_answers": reasons.SEVERAL,
        "tied_scores": reasons.TIED,
        "requests_failed": reasons.NO_REPLY,
    }
    found = set(r.miss_reasons)
    return links | {c: address("misses", reason=why) for c, why in causes.items() if why in found}
