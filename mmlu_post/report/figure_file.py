"""A result's main figure, in the file that the user named."""

from pathlib import Path

from mmlu_post.errors import InputError
from mmlu_post.report.views.view import View


def check_figure_path(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".png"):
        raise InputError(f"{path}: the name gives no kind of picture.\nEnd it in .pdf or .png.")


def figure_bytes(view: View, path: Path) -> bytes:
    # Matplotlib takes longer to import than most commands take.
    from mmlu_post.report.render.figure import drawn

    check_figure_path(path)
    picture = view.picture
    if picture is None or picture.is_blank:
        raise InputError(
            "This result has no percentage with an interval to draw.\nLeave --figure out."
        )
    return drawn(picture, path.suffix.lower()[1:])
