"""Turn the state files of one model in HELM into a run."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE
from mmlu_post.catalogue.variants import MMLU
from mmlu_post.core.findings import note
from mmlu_post.core.ids import digest, question_id
from mmlu_post.core.run import Benchmark, OtherScore, Run, RunInfo, Settings, TaskReport
from mmlu_post.core.samples import LETTERS, Sample, Samples
from mmlu_post.errors import bad_file
from mmlu_post.io.location import Location
from mmlu_post.privacy import public_name
from mmlu_post.readers.finish import finished
from mmlu_post.readers.helm.structs import (
    JOINT,
    Adapter,
    InstanceStats,
    Stat,
    State,
    mean_on_test,
    read_beside,
    read_states,
    text_of,
)
from mmlu_post.readers.repeats import Repeats
from mmlu_post.readers.source import Wanted, not_offered
from mmlu_post.replies.letters import reextract

BENCHMARKS = {
    "mmlu": MMLU,
    "interactive_qa_mmlu": Benchmark(
        "HELM's interactive_qa_mmlu",
        TEST_SIZE,
        len(SIZES),
        caveat="interactive_qa_mmlu is a slice of five subjects, not an MMLU score.",
    ),
}
# HELM tags every option with the key's text as correct. Four MMLU questions have such twins, and
# the key is the first of them except in high_school_macroeconomics row 183.
_LAST_TWIN_IS_THE_KEY = {"b2a92bd287e43b8c"}


class StateFile(NamedTuple):
    path: Location
    subject: str
    adapter: Adapter


class HelmRun(Struct, frozen=True):
    scenario: str
    files: tuple[StateFile, ...]

    def task(self, file: StateFile) -> str:
        return f"{self.scenario}:subject={file.subject}"

    def settings(self) -> Settings:
        adapter = self.files[0].adapter
        deployment = adapter.model_deployment
        method = "" if adapter.method == JOINT else f"/{adapter.method}"
        generation = {
            "temperature": adapter.temperature,
            "max_tokens": adapter.max_tokens,
            "stop": adapter.stop_sequences,
        }
        return Settings(
            model=public_name(adapter.model),
            backend=public_name(deployment) if deployment not in ("", adapter.model) else None,
            harness="helm",
            task=f"helm/{self.scenario}{method}",
            task_versions=dict.fromkeys(sorted(map(self.task, self.files))),
            num_fewshot=adapter.max_train_instances,
            split="test",
            metric="exact_match",
            generation=generation,
            limit=None if adapter.max_eval_instances is None else float(adapter.max_eval_instances),
        )

    def read(self, wanted: Wanted) -> Run:
        if wanted.metric not in (None, "exact_match"):
            raise not_offered("metric", str(wanted.metric), ["exact_match"])
        files = [file for file in self.files if not wanted.tasks or self.task(file) in wanted.tasks]
        # HELM may ask everything several times, with other examples. Each trial is as a filter.
        trials: dict[str, list[Sample]] = defaultdict(list)
        repeats: dict[str, Repeats] = defaultdict(Repeats)
        left_out = 0
        for file in files:
            for line, trial, sample in self._samples(file):
                left_out += sample is None
                if sample and repeats[trial].keeps(sample, file.path, line):
                    trials[trial].append(sample)
        if not trials:
            fix = "Run HELM with eval_splits=test."
            raise bad_file(files[0].path, "it holds nothing of the test split", fix)
        chosen = wanted.filter or min(trials)
        if chosen not in trials:
            raise not_offered("filter", chosen, sorted(trials))
        message = f"{left_out:,} validation or perturbed instances are left out: only test counts."
        samples = trials[chosen]
        info = RunInfo(
            settings=msgspec.structs.replace(
                self.settings(), filter=chosen if len(trials) > 1 else None
            ),
            benchmark=BENCHMARKS[self.scenario],
            reported=tuple(self._reports(files)) if len(trials) == 1 else (),
            other_scores=tuple(
                OtherScore("exact_match", name, sum(s.correct is True for s in got), len(got))
                for name, got in sorted(trials.items())
                if name != chosen
            ),
            templates={f.subject: digest(_template(f.adapter)) for f in files},
            findings=(note("other_splits", message),) if left_out else (),
            # Methods that score each option apart leave only a hit or a miss to be read.
            picks_known=all(sample.reply is not None for sample in samples),
        )
        return finished(info, Samples.of(samples), repeats[chosen].count)

    def _reports(self, files: Sequence[StateFile]) -> Iterator[TaskReport]:
        for file in sorted(files, key=self.task):
            if stats := read_beside(file.path, "stats.json", list[Stat]):
                n = mean_on_test(stats, "num_instances")
                yield TaskReport(
                    self.task(file), file.subject, mean_on_test(stats), round(n) if n else None
                )

    def _samples(self, file: StateFile) -> Iterator[tuple[int, str, Sample | None]]:
        """Each instance's line, trial and sample; None in place of those that do not count."""
        scores = {
            (entry.instance_id, entry.train_trial_index): score
            for entry in read_beside(file.path, "per_instance_stats.json", list[InstanceStats])
            or []
            if not entry.perturbation and (score := mean_on_test(entry.stats)) is not None
        }
        for line, state in read_states(file.path):
            instance, trial = state.instance, state.train_trial_index
            counts, score = (
                instance.split == "test" and not instance.perturbation,
                scores.get((instance.id, trial)),
            )
            try:
                yield line, f"trial-{trial}", self._sample(file, state, score) if counts else None
            except ValueError as error:
                raise bad_file(
                    file.path, f"the instance is unusable: {error}", line=line
                ) from error

    def _sample(self, file: StateFile, state: State, score: float | None) -> Sample:
        instance = state.instance
        question = text_of(instance.input)
        choices = tuple(text_of(reference.output) for reference in instance.references)
        keys = [index for index, r in enumerate(instance.references) if "correct" in r.tags]
        if not keys or len(choices) > len(LETTERS):
            raise ValueError("it is no multiple-choice question with a key")
        if score not in (None, 0, 1):
            raise ValueError(f"per_instance_stats.json scores it {score}")
        identity = question_id(file.subject, question, choices)
        key = keys[-1] if identity in _LAST_TWIN_IS_THE_KEY else keys[0]
        reply, pick = None, key if score else None
        if state.output_mapping is not None:
            completions = state.result.completions if state.result else []
            best = max(completions, key=lambda c: float(c.logprob or 0), default=None)
            reply = best.text if best else ""
            pick = _mapped_option(reply, list(state.output_mapping), file.adapter)
            pick = pick if pick is not None and pick < len(choices) else None
            # HELM compares the options' texts, so a twin of the key is right too.
            if score is None:
                score = pick is not None and choices[pick] == choices[key]
        elif score is None:
            raise ValueError(f"{file.adapter.method} needs per_instance_stats.json beside it")
        number = re.fullmatch(r"id(\d{1,9})", instance.id)
        prompt = state.request.prompt if reply is not None else ""
        return Sample(
            subject=file.subject,
            doc_id=int(number[1]) if number else None,
            question_id=identity,
            task=self.task(file),
            question=question,
            choices=choices,
            key=key,
            pick=pick,
            correct=bool(score),
            prompt_hash=hashlib.sha256(prompt.encode()).hexdigest() if prompt else None,
            reply=reply,
            reextracted_pick=None if reply is None else reextract(reply, choices),
        )


def _template(adapter: Adapter) -> list[str]:
    around = [adapter.global_prefix, adapter.global_suffix]
    return [adapter.instructions, adapter.input_prefix, adapter.output_prefix, *around]


def _mapped_option(reply: str, labels: list[str], adapter: Adapter) -> int | None:
    """HELM takes the stripped reply, or what the adapter's pattern finds in it, as a label."""
    label = reply.strip()
    if adapter.output_mapping_pattern:
        try:
            match = re.search(adapter.output_mapping_pattern, label)
        except re.error as error:
            raise ValueError("the adapter's output_mapping_pattern is no pattern") from error
        label = "" if match is None else match[1 if match.groups() else 0]
    return sorted(labels).index(label) if label in labels else None
