"""Fill the Markdown and HTML templates."""

import base64
import hashlib
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from mmlu_post.report.escape import code_block, markdown, printable
from mmlu_post.report.views.parts import MARGIN_LIMITS, Table, View
from mmlu_post.version import __version__

_TEMPLATES = Path(__file__).with_name("templates")


class _Verbatim(str):
    """Markdown that is ready, and must not be escaped again."""


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than filling in. Where it cannot be kept, it is simply done again."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled_templates() -> _CompiledTemplates | None:
    """In a private folder that Jinja makes among the temporary files."""
    try:
        return _CompiledTemplates(pattern=f"mmlu-post-{__version__}-{jinja2.__version__}-%s")
    except (OSError, RuntimeError):
        return None


def _environment(**options: Any) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        bytecode_cache=_compiled_templates(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    environment.globals |= {"margin_limits": MARGIN_LIMITS, "version": __version__}
    return environment


@cache
def _markdown_environment() -> jinja2.Environment:
    # Autoescape is for HTML, so `finalize` does its job here: every value is escaped by default.
    environment = _environment(
        finalize=lambda value: value if isinstance(value, _Verbatim) else markdown(value)
    )
    environment.filters["table"] = _markdown_table
    environment.filters["code"] = lambda text, language="": _Verbatim(code_block(text, language))
    return environment


@cache
def _html_environment() -> jinja2.Environment:
    environment = _environment(autoescape=True)
    environment.filters["name"] = _breakable
    environment.filters["script_json"] = _script_json
    return environment


def _markdown_table(table: Table) -> _Verbatim:
    lines = [
        [markdown(column.title) for column in table.columns],
        ["--:" if column.numeric else "---" for column in table.columns],
        *([cell if _is_figure(cell) else markdown(cell) for cell in row] for row in table.rows),
    ]
    return _Verbatim("\n".join(f"| {' | '.join(cells)} |" for cells in lines))


def _is_figure(cell: str) -> bool:
    return re.fullmatch(r"(?:[-+\d.,%±() ]|to|< )+", cell) is not None


def _breakable(text: str) -> Markup:
    """Lets long names, which have no spaces, wrap on a narrow screen."""
    return escape(printable(text)).replace("_", Markup("_<wbr>")).replace("/", Markup("/<wbr>"))


def _script_json(value: object) -> Markup:
    # With no "<" left, nothing in a question can close the script element.
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def render_markdown(template: str, **values: object) -> str:
    text = _markdown_environment().get_template(template).render(values)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", text)).strip() + "\n"


def markdown_page(view: View) -> str:
    return render_markdown(f"{view.kind}.md", view=view)


def html_page(view: View) -> str:
    script = (_TEMPLATES / "reading.js").read_text(encoding="utf-8")
    return (
        _html_environment()
        .get_template(f"{view.kind}.html")
        .render(
            view=view,
            style=Markup((_TEMPLATES / "page.css").read_text(encoding="utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
