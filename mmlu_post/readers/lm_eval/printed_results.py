"""A printed table as the results file that its call would have written."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mmlu_post.catalogue.metrics import filter_rank, is_an_accuracy
from mmlu_post.catalogue.sizes import subject_sizes, whole_size
from mmlu_post.catalogue.subjects import SIZES, TEST_SIZE, subjects_by_category
from mmlu_post.catalogue.variants import stock_group, stock_task
from mmlu_post.core.scoring import Scoring
from mmlu_post.readers.lm_eval.other_tasks import plain_name
from mmlu_post.readers.lm_eval.printed_figures import Figure
from mmlu_post.readers.lm_eval.printed_sizes import (
    Sizes,
    is_a_count,
    most_questions,
    sizes_of,
    under_limit,
)
from mmlu_post.readers.lm_eval.printed_table import Entry, PrintedTable
from mmlu_post.readers.lm_eval.results_file import Results, number

# Those that cut so little of MMLU that its categories' scores may fit the whole by chance.
_LARGE_LIMITS = (500, 512, 1000, 1024)


class TableAsResults:
    """`results` are the table's, and `remarks` say what had to be worked out for them."""

    def __init__(self, table: PrintedTable, model: str) -> None:
        self._settings = table.settings
        self._entries: dict[str, Entry] = {}  # By the names that a results file would give them.
        self._members: dict[str, list[str]] = {}
        for entry in _without_umbrellas(table.entries):
            self._gather(entry)
        figures = {
            name: entry.figures
            for name, entry in self._entries.items()
            if name not in self._members and not stock_group(name)
        }
        self._sizes = sizes_of(figures, table.settings)
        self.remarks = list(_remarks_on_limit(self._sizes))
        config = {"limit": self._sizes.limit} if self._sizes.limit else table.settings
        self._limit = number(config.get("limit"))
        self.results = Results({}, config=config, model_name=None if table.settings else model)
        self.results.is_printed = True
        for name in self._entries:
            self._add(name)
        for name, entry in self._entries.items():
            if entry.figures and (name in self._members or stock_group(name)):
                self._settle_group(name)

    def _gather(self, entry: Entry) -> None:
        name = _stock_name(entry.name) or entry.name
        self._entries[name] = entry
        tasks = {_leaf_name(name, leaf.name, self._entries): leaf for leaf in _leaves(entry)}
        if stock_group(name):  # Its categories only repeat its subjects.
            tasks = {task: leaf for task, leaf in tasks.items() if stock_task(task)}
        self._entries |= tasks
        if tasks:
            self._members[name] = list(tasks)

    def _add(self, name: str) -> None:
        entry, results = self._entries[name], self.results
        n = self._sizes.asked.get(name)
        # The table sorts the filters by name, and not as the task lists them.
        figures = sorted(entry.figures, key=lambda figure: filter_rank(figure.filter))
        scores: dict[str, float | None] = {}
        for figure in figures:
            scores |= _scores(figure, n)
        results.results[name] = scores
        directions = {figure.metric: figure.higher_is_better for figure in figures}
        results.higher_is_better[name] = directions
        results.versions[name] = entry.version
        results.n_shot[name] = entry.shots
        if n:
            results.n_samples[name] = {"effective": n, "original": self._sizes.whole.get(name)}
        if name in self._members:
            results.group_subtasks[name] = self._members[name]
        elif not self._settings and name not in self._sizes.uncut:
            results.may_be_cut.add(name)

    def _settle_group(self, group: str) -> None:
        """Tables are pasted in part, and retyped, so a group's own row is what counts in doubt."""
        members = self._members.get(group, [])
        figure = self._entries[group].figures[0]
        key = Scoring(figure.metric, figure.filter).key
        if members and not is_an_accuracy(figure.metric):
            return
        if (total := self._total_that_fits(figure, members)) is not None:
            if figure.score.is_short:
                self.results.results[group][key] = total
            return
        if not stock_group(group):
            for name in members:  # The sum of their sizes would pass for the group's.
                self.results.n_samples.pop(name, None)
            return
        if members:
            self.remarks.append(
                f"The rows under {group} do not add up to it, so only its own row is used. Some "
                "may be missing or mistyped."
            )
        for name in members:
            del self.results.results[name]
        self.results.group_subtasks.pop(group, None)
        self._size_by_its_row(group, figure)

    def _total_that_fits(self, figure: Figure, members: Sequence[str]) -> float | None:
        """The mean of the members' scores, by questions or by tasks, that the figure is."""
        scoring = Scoring(figure.metric, figure.filter)
        scores = [self.results.score(name, scoring) for name in members]
        values = [score for score in scores if score is not None]
        sizes = [self._sizes.asked.get(name, 0) for name in members]
        if not members or len(values) < len(members) or not all(sizes):
            return None
        unrounded = [round(value * n) / n for value, n in zip(values, sizes, strict=True)]
        for weights in (sizes, None):
            mean = float(np.average(unrounded, weights=weights))
            # A score with few digits may stand for several counts.
            hidden = figure.score.slack if figure.score.is_short else 0
            if abs(mean - figure.score.value) <= figure.score.slack + hidden:
                return mean
        return None

    def _size_by_its_row(self, group: str, figure: Figure) -> None:
        size = whole_size(group)
        n = None
        if self._limit:
            n = sum(under_limit(part, self._limit) for part in subject_sizes(size).values())
        elif self._settings or (size == TEST_SIZE and self._categories_are_whole(group)):
            n = size
        if n and is_a_count(figure, n):
            self.results.n_samples[group] = {"effective": n, "original": size}
            self.results.results[group] |= _scores(figure, n, is_pooled=True)
            self.results.may_be_cut.discard(group)
            return
        self.results.may_be_cut.add(group)
        most = self._most_questions(group)
        if most and size and most < size:
            self.results.may_be_cut.remove(group)
            self.results.n_samples[group] = {"original": size}
            self.remarks.append(
                f"By its standard error, {group} had at most {most:,} of its {size:,} questions."
            )

    def _most_questions(self, group: str) -> int | None:
        """0.4.0 and 0.4.1, which give a group no version, inflate its standard error."""
        entry = self._entries[group]
        return None if entry.version in (None, "N/A") else most_questions(entry.figures[0])

    def _categories_are_whole(self, group: str) -> bool:
        is_possible = (self._most_questions(group) or TEST_SIZE) >= TEST_SIZE
        may_be_cut = any(self._categories_fit(group, limit) for limit in _LARGE_LIMITS)
        return is_possible and self._categories_fit(group, None) and not may_be_cut

    def _categories_fit(self, group: str, limit: int | None) -> bool:
        """Whether each one's score is a count of its questions, and they add up to the group's."""
        entry = self._entries[group]
        rows = {plain_name(row.name): row.figures[0] for row in entry.members if row.figures}
        hits = n = 0
        for category, subjects in subjects_by_category(SIZES).items():
            size = sum(under_limit(SIZES[subject], limit) for subject in subjects)
            figure = rows.get(category) or rows.get(f"{group}_{category}")
            if figure is None or figure.score.is_short or not is_a_count(figure, size):
                return False
            hits += round(figure.score.value * size)
            n += size
        overall = entry.figures[0].score
        return abs(hits / n - overall.value) <= overall.slack


def _scores(figure: Figure, n: int | None, *, is_pooled: bool = False) -> dict[str, float | None]:
    """A retyped count of right answers gets back the digits that it lost."""
    value = figure.score.value
    stderr = figure.stderr.value if figure.stderr else None
    has_lost_digits = figure.score.is_short or (figure.stderr and figure.stderr.is_short)
    if n and has_lost_digits and is_an_accuracy(figure.metric) and is_a_count(figure, n):
        value = round(value * n) / n
        if stderr and not is_pooled:
            stderr = math.sqrt(value * (1 - value) / max(n - 1, 1))
    scoring = Scoring(figure.metric, figure.filter)
    return {scoring.key: value, scoring.stderr_key: stderr}


def _remarks_on_limit(sizes: Sizes) -> Iterator[str]:
    if not sizes.limit:
        return
    remark = f"The scores and their standard errors fit --limit {sizes.limit:g}, which is assumed."
    if sizes.other_limits:
        limits = [sizes.limit, *sizes.other_limits]
        remark += f" Rounding allows others too, from {min(limits):g} to {max(limits):g}."
    yield remark


def _without_umbrellas(entries: Sequence[Entry]) -> Iterator[Entry]:
    for entry in entries:
        is_umbrella = not entry.figures and any(member.members for member in entry.members)
        if is_umbrella:
            yield from _without_umbrellas(entry.members)
        else:
            yield entry


def _leaves(entry: Entry) -> Iterator[Entry]:
    for member in entry.members:
        if member.members:
            yield from _leaves(member)
        else:
            yield member


def _stock_name(alias: str) -> str | None:
    """Some groups print an alias, such as "mmlu (generative)", and so do MMLU's subjects."""
    for name in (alias, plain_name(alias)):
        if stock_group(name) or stock_task(name):
            return name
    return f"mmlu_{alias}" if alias in SIZES else None


def _leaf_name(group: str, alias: str, taken: Mapping[str, Entry]) -> str:
    subject = plain_name(alias)
    for name in (alias, f"{group}_{subject}", group.replace("_", f"_{subject}_", 1)):
        if (task := stock_task(name)) and task.family == group:
            return name
    is_bare = ("mmlu" in group and "mmlu" not in alias) or alias in taken
    return f"{group}_{subject}" if is_bare else alias
