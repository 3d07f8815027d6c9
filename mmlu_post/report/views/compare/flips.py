"""The parts of a comparison that only its reports have: the flips, and the tests."""

from mmlu_post.analysis.compare.detail import CompareResult
from mmlu_post.analysis.compare.figures import POWER
from mmlu_post.phrases import counted, p_value, percent, points
from mmlu_post.report.views.blocks import Block, Column, Table, Text, label
from mmlu_post.report.views.questions import Facet, Listing, listing_blocks
from mmlu_post.report.views.wording import labels_name


def kinds_of_flips(r: CompareResult) -> list[list[bool]]:
    """Whether each is a near tie, and whether it is a change of mind."""
    changes, flips = r.changes, r.flips
    kinds = (changes.near_tie, changes.change_of_mind)
    return [kind[flips.rows].tolist() if flips else [] for kind in kinds]


def flip_blocks(r: CompareResult) -> list[Block]:
    flips = r.flips
    if not flips:
        return []
    gained = flips.samples[1].correct.tolist()
    kinds = [
        "near tie" if a else "change of mind" if b else None
        for a, b in zip(*kinds_of_flips(r), strict=True)
    ]
    directions = ["gained" if won else "lost" for won in gained]
    facets = [
        Facet("direction", "Lost or gained", directions),
        Facet("change", "Kind of change", kinds),
    ]
    answers = dict(zip(("baseline", "candidate"), flips.samples, strict=True))
    listing = Listing(
        r.pairing.review, flips.rows, flips.samples[0], answers, "flips.parquet", facets
    )
    lead = (
        f"The candidate lost {counted(gained.count(False), 'question')} and gained "
        f"{gained.count(True):,}."
    )
    if r.pairing.planned:
        lead = f"{lead[:-1]}, among the planned ones, which lean to close calls."
    if r.flagged_flips is not None:
        lead += (
            f" Of these, {labels_name(r.pairing.review.origin)} found {r.flagged_flips:,} faulty."
        )
    return [
        Text(lead),
        *listing_blocks(listing, sorted(range(len(flips)), key=gained.__getitem__)),
    ]


def significance_blocks(r: CompareResult) -> list[Block]:
    f, blocks = r.overall, []
    tests = {"Two-proportion z-test": f.p_score, "Fisher's exact test": f.p_exact}
    if None in (f.baseline_score.n_correct, f.candidate_score.n_correct):
        tests = {"Student's t-test": f.p_score}
    if f.p_mid is not None:
        tests = {
            "McNemar's test": f.p_score,
            "McNemar's exact test": f.p_exact,
            "McNemar's mid-p test": f.p_mid,
        }
        rows = [
            ["Baseline right", f"{f.both:,}", f"{f.only_baseline:,}"],
            ["Baseline wrong", f"{f.only_candidate:,}", f"{f.neither:,}"],
        ]
        columns = [label(""), Column("Candidate right"), Column("Candidate wrong")]
        blocks.append(Table("Agreement", columns, rows))
    tested = (
        {label("Test of no difference"): name, "p-value": p_value(tests[name])} for name in tests
    )
    smallest = f.detectable_difference
    power = (
        f"Runs like these show a true difference of {points(smallest or 0, 2)} points "
        f"{percent(POWER, 0)} of the time, and a smaller one less often."
    )
    return [*blocks, Table.of("Tests", tested), Text(power * bool(smallest))]
