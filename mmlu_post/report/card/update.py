"""Put a card's section, entry and figure on disk."""

import difflib
from pathlib import Path
from typing import NamedTuple

from mmlu_post.errors import bad_file
from mmlu_post.io.atomic import Writer, content, replace_files, writing_in
from mmlu_post.io.opening import detect_encoding
from mmlu_post.report.card.readme import CardError, edit_card
from mmlu_post.report.card.section import Card


class Update(NamedTuple):
    diff: str
    changed: list[Path]


def update_readme(path: Path, card: Card, *, dry_run: bool) -> Update:
    if not path.is_file():
        raise bad_file(path, "there is no such file", "Check the path; an empty file will do.")
    # The figure goes beside the path that was given, and a linked card stays a link.
    figure, target = path.with_name(card.figure_name), path.resolve()
    # Matplotlib takes longer to import than a card without a figure takes to make.
    from mmlu_post.report.card.figure import subjects_png

    png = subjects_png(card.view)
    with writing_in(target.parent):  # Held from the read on, or two calls would lose a section.
        before, after, edited = _edit(path, card)
        writers: dict[str, Writer] = {}
        if not figure.is_file() or figure.read_bytes() != png:
            writers[str(figure.absolute())] = content(png)
        if after != before:
            writers[target.name] = content(edited)
        if writers and not dry_run:
            replace_files(target.parent, writers)
    old, new = (text.replace("\r\n", "\n").split("\n") for text in (before, after))
    diff = "\n".join(difflib.unified_diff(old, new, str(path), str(path), lineterm=""))
    return Update(diff, [path if name == target.name else figure for name in writers])


def _edit(path: Path, card: Card) -> tuple[str, str, bytes]:
    """The text before and after, and the bytes to write, in the card's own encoding."""
    try:
        original = path.read_bytes()
        mark, encoding = detect_encoding(original)
        before = original[len(mark) :].decode(encoding, "surrogateescape")
        section = card.section(with_figure=True)
        after = edit_card(before, card.key, section, card.model_name, card.index_entry())
        return before, after, mark + after.encode(encoding, "surrogateescape")
    except CardError as error:
        raise bad_file(path, f"{error}; nothing was changed", error.fix, error.line) from error
    except UnicodeError as error:
        raise bad_file(
            path, "the text is damaged; nothing was changed", "Save it as UTF-8."
        ) from error
