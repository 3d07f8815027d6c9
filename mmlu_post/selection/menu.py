"""What a --run text fits, and the list of runs with the flags that choose each."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from mmlu_post.core.naming import distinguishing_facts
from mmlu_post.core.run import default_name
from mmlu_post.io.location import Location
from mmlu_post.phrases import mended
from mmlu_post.readers.source import Source
from mmlu_post.selection.reruns import merged

_MOST_LISTED = 20


def first_that_fits(sources: Sequence[Source], *tests: Callable[[Source], bool]) -> list[Source]:
    """Those that pass the strictest test that any passes, so "gpt-4" does not also mean gpt-4o."""
    return next((fit for test in tests if (fit := [s for s in sources if test(s)])), [])


def _terms(source: Source, root: Location) -> list[str]:
    """All that --run may name a run by."""
    settings = source.settings
    facts = [fact for fact in distinguishing_facts([settings])[0].values() if fact]
    terms = [
        *facts,
        *(fact.partition("=")[2] for fact in facts),
        *(default_name(settings), default_name(settings).rpartition("/")[2]),
        *(f"shots={settings.num_fewshot}", f"num_fewshot={settings.num_fewshot}"),
        *(f"{settings.num_fewshot}shot", source.time, source.path.under(root)),
        *(f"{name}={value}" for name, value in settings.model_args.items()),
        *str(settings.task).split("_")[1:],
    ]
    return [mended(term).lower() for term in (*terms, *source.tasks) if term]


def mark_of(source: Source) -> str | None:
    """Shared by the calls of one run, for when nothing else tells them from another's."""
    part = source.parts[0].part
    return part and f"calls={part.key}"


def matching(sources: Sequence[Source], text: str, root: Location) -> list[Source]:
    return matcher(sources, root)(text)


def matcher(sources: Sequence[Source], root: Location) -> Callable[[str], list[Source]]:
    """For trying many texts."""
    return partial(_matching, sources, {id(source): _terms(source, root) for source in sources})


def _matching(sources: Sequence[Source], terms: dict[int, list[str]], text: str) -> list[Source]:
    text = re.sub(r"(?<=\d\d):(?=\d\d)", "-", mended(text).lower().strip())  # As files spell times.
    if text.startswith("calls="):
        return [source for source in sources if mark_of(source) == text]

    def narrowed(candidates: Sequence[Source], word: str) -> list[Source]:
        # Part of a name will do, but not part of a number: step1000 is not step10000.
        part = re.compile(rf"(?!(?<=\d)\d){re.escape(word)}(?!(?<=\d)\d)")
        return first_that_fits(
            candidates,
            lambda source: word in terms[id(source)],
            lambda source: any(map(part.search, terms[id(source)])),
        )

    if whole := narrowed(sources, text):
        return whole
    for word in text.split():
        sources = narrowed(sources, word)
    return list(sources)


def menu(calls: Sequence[Source], root: Location, *, by_task: bool = True) -> str:
    """A line for each run: the flags that choose it, then how it differs from the others."""
    sources = merged(calls)
    facts = distinguishing_facts([source.settings for source in sources])
    differing = [key for key in facts[0] if len({f[key] for f in facts}) > 1]
    tasks = Counter(source.settings.task for source in sources)
    sizes = list({source.reported.n for source in sources if source.reported and len(tasks) == 1})
    rows = []
    for source, fact in zip(sources[:_MOST_LISTED], facts, strict=False):
        task = source.settings.task
        flags = [f"--task {shlex.quote(task)}"] if task and len(tasks) > 1 and by_task else []
        rivals = [call for call in calls if not flags or call.settings.task == task]
        wanted = {id(call) for call in source.parts}
        if len(rivals) > len(wanted) or not flags:
            texts = [fact["model"], *(fact[key] for key in differing), source.time]
            texts += [source.path.under(root), mark_of(source) if source.calls else None]
            unique = (t for t in texts if t and set(map(id, matching(rivals, t, root))) == wanted)
            flags.append(f"--run {shlex.quote(next(unique, source.path.under(root)))}")
        shown = [fact[key] for key in ("model", *differing) if key != "variant" and fact[key]]
        about = [*list(dict.fromkeys(shown))[:4], source.time[:19]]
        about += [f"{source.reported.n:,} questions"] if source.reported and sizes[1:] else []
        about += [f"{len(source.calls)} calls"] if source.calls else []
        about += [] if source.has_samples else ["no samples"]
        rows.append((" ".join(flags), ", ".join(filter(None, about))))
    width = max(len(flags) for flags, _ in rows)
    lines = [f"  {flags:<{width}}  ({about})" for flags, about in rows]
    if len(sources) > _MOST_LISTED:
        lines.append(f"  ... and {len(sources) - _MOST_LISTED} more")
    return "\n".join(lines)
