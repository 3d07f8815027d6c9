"""One variant of a call of lm_eval, as a source."""

from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from mmlu_post.catalogue.variants import Task
from mmlu_post.core.run import Settings
from mmlu_post.privacy import holds_secret
from mmlu_post.readers.lm_eval.call_keys import call_keys, server_key
from mmlu_post.readers.lm_eval.model_arguments import shown_arguments
from mmlu_post.readers.lm_eval.ownership import Call
from mmlu_post.readers.lm_eval.prompts import find_prompt
from mmlu_post.readers.lm_eval.reader import LmEvalRun
from mmlu_post.readers.lm_eval.reports import reported_accuracy
from mmlu_post.readers.lm_eval.results_file import Results
from mmlu_post.readers.lm_eval.samples_file import SamplesFile
from mmlu_post.readers.lm_eval.settings import run_settings
from mmlu_post.readers.source import KNOWN, OTHER, RELATIVE, Source


class Variant(Struct, frozen=True):
    """The tasks of a call that make one run, and the files with their samples."""

    call: Call
    tasks: tuple[Task, ...]
    files: tuple[SamplesFile, ...]

    @property
    def results(self) -> Results | None:
        return self.call.results if self.tasks[0].family else None

    @property
    def has_secret(self) -> bool:
        in_names = any(holds_secret(file.path.name) for file in self.files)
        return in_names or (self.results is not None and self.results.holds_secret)

    def source(self, *, secret_elsewhere: bool = False) -> Source:
        """`secret_elsewhere` is for a run that other results files went into."""
        call = self.call
        results = self.results
        settings = self._settings()
        run = LmEvalRun(
            path=call.path,
            results=results,
            tasks=self.tasks,
            files=self.files,
            settings=settings,
            has_secret=secret_elsewhere or self.has_secret,
            findings=call.findings,
        )
        keys = call_keys(call.path.parent, results, settings, self.tasks) if results else None
        return Source(
            path=call.path,
            settings=settings,
            tasks=tuple(task.name for task in self.tasks if task.name),
            has_samples=bool(self.files),
            read=run.read,
            time=call.stamp or settings.date or "",
            rerun_key=keys.rerun if keys else None,
            reported=reported_accuracy(results, self.tasks) if results else None,
            files=tuple(file.path for file in self.files),
            standing=self._standing(),
            title=self._title(),
            model_key=keys.model if keys else str(call.path),
            kinship=keys.kinship if keys else None,
            arguments=shown_arguments(results) if results else {},
            server=server_key(results) if results else None,
            lacks_results=call.results is None,
            find_prompt=partial(find_prompt, self.files),
        )

    def _settings(self) -> Settings:
        if self.results:
            return run_settings(self.results, self.tasks)
        first = self.tasks[0]
        return replace(self.call.settings_in_names, task=first.family, split=first.split)

    def _standing(self) -> int:
        first = self.tasks[0]
        if first.known:
            return KNOWN
        if self.results:
            is_related = self.results.is_related(first)
        else:
            is_related = "mmlu" in str(first.name).lower()
        return RELATIVE if is_related else OTHER

    def _title(self) -> str:
        if self.results and (group := self.results.group_of(self.tasks)):
            return group
        first = self.tasks[0]
        name = first.family if first.known or len(self.tasks) > 1 else first.name
        return name or "mmlu"
