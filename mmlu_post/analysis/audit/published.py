"""Why a run's score is not the one in a paper or on a card."""

from collections.abc import Iterator
from statistics import fmean

from msgspec import Struct

from mmlu_post.analysis.audit.detail import AuditResult
from mmlu_post.catalogue.subjects import TEST_SIZE
from mmlu_post.core.run import RunInfo
from mmlu_post.errors import InputError
from mmlu_post.phrases import counted, listed, percent

ROUNDING = 0.0005  # Scores are published to a tenth of a point.


class Cause(Struct, frozen=True):
    code: str
    score: float | None  # What the run scores if that is the cause; None if it takes another run.
    message: str


class Published(Struct, frozen=True):
    value: float
    gap: float  # Theirs less ours.
    causes: list[Cause]  # Those with a score first, the nearest leading.

    @property
    def matches(self) -> bool:
        return abs(self.gap) <= ROUNDING

    def is_closed_by(self, cause: Cause) -> bool:
        return cause.score is not None and abs(cause.score - self.value) <= ROUNDING


def explain_gap(lead: AuditResult | None, value: float) -> Published:
    """Both scores are on the same questions, so chance is never among the causes."""
    if not 0 <= value <= 1:
        raise InputError("published is a fraction here.\nFor 66.7%, pass 0.667.")
    if lead is None or not lead.run.info.metric.is_accuracy:
        raise InputError(
            "--published takes the percentage of one task.\nChoose such a task with --task NAME."
        )
    found = Published(value, value - lead.scores["all"].value, [])
    if found.matches and lead.scope.complete:
        return found

    def distance(cause: Cause) -> float:
        return abs(value - (cause.score or 0))

    nearer = [c for c in _recounts(lead) if distance(c) < abs(found.gap) - ROUNDING]
    causes = [*sorted(nearer, key=distance), *_unasked(lead, value)]
    if not (lead.scope.complete and any(map(found.is_closed_by, causes))):
        causes += _settings(lead.run.info)
    return Published(value, found.gap, causes)


def _recounts(lead: AuditResult) -> Iterator[Cause]:
    info, ours = lead.run.info, lead.scores["all"]
    if lead.subjects[1:]:
        yield Cause("macro", lead.scores["macro"].value, "As the mean of the subjects")
    if 1 < len(lead.categories) < len(lead.subjects):
        mean = fmean(score.value for score in lead.categories.values())
        yield Cause("category_mean", mean, "As the mean of the categories")
    if whole := lead.scores.get("whole"):
        yield Cause("subject_weights", whole.value, "With each subject at its real size")
    if lead.repeats:
        yield Cause("majority", lead.repeats.majority.value, "By the majority of the replies")
    for other, score in lead.other_scores:
        facts = [f"the metric {other.metric}"] * (other.metric != info.settings.metric)
        facts += [f"the filter {other.filter}"] * (other.filter != info.settings.filter)
        if other.about.unit == "share":
            code = "filter" if other.metric == info.settings.metric else "metric"
            yield Cause(code, score.value, f"With {listed(facts)}")
    if reread := lead.scores.get("reextracted"):
        yield Cause("reextracted", reread.value, "With the replies that the filter lost")
    if lead.misses.unanswered and info.benchmark.options:
        guessed = ours.value + lead.misses.unanswered / info.benchmark.options / ours.n
        yield Cause("guessed", guessed, "With a random letter for each reply that has none")


def _unasked(lead: AuditResult, value: float) -> Iterator[Cause]:
    if lead.scope.complete:
        return
    benchmark, ours = lead.run.info.benchmark, lead.scores["all"]
    absent = max((benchmark.n_subjects or 0) - len(lead.subjects), 0)
    said = f"The run lacks {counted(absent, 'subject')}." if absent else ""
    said = said or f"The score is on {lead.scope.phrase}."
    if (rest := (benchmark.size or 0) - ours.n) > 0:
        needed = (value * (rest + ours.n) - ours.value * ours.n) / rest
        said += (
            f" The other {rest:,} questions would have to score {percent(needed)}."
            if 0 <= needed <= 1
            else f" No score on the other {rest:,} questions would close the gap."
        )
    yield Cause("missing_subjects" if absent else "partial_run", None, said)


def _settings(info: RunInfo) -> Iterator[Cause]:
    s, is_mmlu = info.settings, info.benchmark.size == TEST_SIZE
    shots = "The logs do not record the shots." if s.num_fewshot is None else ""
    usual = " MMLU is mostly published 5-shot." * (is_mmlu and s.num_fewshot != 5)
    advice = usual or " Check that theirs has as many."
    yield Cause("shots", None, (shots or f"The run is {s.num_fewshot}-shot.") + advice)
    templates = {
        True: "The run used a chat template. Many published scores use none.",
        False: "The run used no chat template. For a chat model, theirs may have.",
        None: "The logs do not record whether a chat template was used. Check both runs.",
    }
    yield Cause("chat_template", None, templates[s.chat_template])
    if s.backend in ("hf", "vllm", "sglang") and not s.chat_template:
        given = s.model_args.get("add_bos_token")
        said = f"has add_bos_token={given}" if given else "does not set add_bos_token"
        yield Cause("first_token", None, f"The run {said}. Some models need that first token.")
    said = "Theirs may word the prompt otherwise."
    if s.generation is not None and s.harness == "lm-eval":
        ways = ["scores the options by their odds", "lets the model write its answer"]
        ours, other = reversed(ways) if s.generation else ways
        said = f"The task {s.task} {ours}. Check whether theirs {other}, or has another prompt."
    yield Cause("variant", None, said)
    if s.split not in (None, "test") and is_mmlu:
        yield Cause("split", None, f"The run is on the {s.split} split, and MMLU's is test.")
    if s.quantization:
        yield Cause("quantization", None, f"The model is quantised ({s.quantization}).")
