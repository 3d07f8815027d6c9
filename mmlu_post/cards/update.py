"""Put a card's section, entry and figure on disk."""

import difflib
import json
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import EncodingDetector

from mmlu_post.cards.card import Card
from mmlu_post.cards.entry import Entry, index_entry
from mmlu_post.cards.eval_results import eval_results_name, eval_results_text
from mmlu_post.cards.filer import Filer
from mmlu_post.cards.readme import CardError, edit_card, read_card
from mmlu_post.errors import bad_file
from mmlu_post.io.atomic import content, replace_files, writing_in


class Draft(NamedTuple):
    """What a run adds to one particular card."""

    key: str
    section: str
    entries: list[Entry]
    remarks: list[str]


class Update(NamedTuple):
    draft: Draft
    diff: str
    changed: list[Path]


class _Edit(NamedTuple):
    draft: Draft
    before: str
    after: str
    data: bytes  # The text after, in the card's own encoding.


def update_readme(path: Path, card: Card, *, eval_results: bool, dry_run: bool) -> Update:
    if not path.is_file():
        raise bad_file(path, "there is no such file", "Check the path; an empty file will do.")
    results = eval_results_text(card.listings) if eval_results else None
    figure = _figure(card)
    target = path.resolve()
    with writing_in(target.parent):  # Held from the read on, or two calls would lose a section.
        edit = _edit(path, card)
        # These go beside the path that was given, and a linked card stays a link.
        beside = {}
        if results:
            beside[path.parent / eval_results_name(edit.draft.key)] = results.encode()
        if figure:
            beside[path.parent / _figure_name(edit.draft.key)] = figure
        changed = [file for file, data in beside.items() if not _holds(file, data)]
        writers = {str(file.absolute()): content(beside[file]) for file in changed}
        if edit.after != edit.before:
            writers[target.name] = content(edit.data)
            changed.append(path)
        if writers and not dry_run:
            replace_files(target.parent, writers)
    old, new = (text.replace("\r\n", "\n").split("\n") for text in (edit.before, edit.after))
    diff = "\n".join(difflib.unified_diff(old, new, str(path), str(path), lineterm=""))
    return Update(edit.draft, diff, changed)


def without_readme(card: Card, *, eval_results: bool) -> Update:
    """Any file goes under the current folder."""
    key, changed = card.identity.key, []
    if eval_results:
        path, text = Path(eval_results_name(key)), eval_results_text(card.listings)
        with writing_in(path.parent, create=True):
            replace_files(path.parent, {path.name: content(text)})
        changed.append(path)
    entries = (index_entry(listing, listing.identity.key) for listing in card.listings)
    wrote = [f"Wrote {file}." for file in changed]
    return Update(Draft(key, card.section(), list(filter(None, entries)), wrote), "", changed)


def _figure(card: Card) -> bytes | None:
    if (picture := card.picture) is None:
        return None
    # Matplotlib takes longer to import than a card without a figure takes to make.
    from mmlu_post.report.render.figure import drawn

    return drawn(picture, "png")


def _figure_name(key: str) -> str:
    return f"mmlu-post-{key}.png"


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and file.read_bytes() == data


def _edit(path: Path, card: Card) -> _Edit:
    try:
        original = path.read_bytes()
        body, marked = EncodingDetector.strip_byte_order_mark(original)
        mark, encoding = original.removesuffix(body), marked or json.detect_encoding(body)
        before = body.decode(encoding, "surrogateescape")
        sections, models = read_card(before)
        filer = Filer(card, sections, models)
        entries, remarks = filer.entries_and_remarks()
        draft = Draft(filer.key, card.section(_figure_name(filer.key)), entries, remarks)
        signed = f"{card.identity.signature}\n{draft.section}"
        after = edit_card(before, draft.key, signed, filer.filing, entries)
        return _Edit(draft, before, after, mark + after.encode(encoding, "surrogateescape"))
    except CardError as error:
        raise bad_file(path, f"{error}; nothing was changed", error.fix, error.line) from error
    except UnicodeError as error:
        raise bad_file(
            path, "the text is damaged; nothing was changed", "Save it as UTF-8."
        ) from error
