"""`mmlu-post runs`"""

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from mmlu_post import pipeline
from mmlu_post.cli import console, steps
from mmlu_post.cli.options import Options
from mmlu_post.report.data.documents import json_text
from mmlu_post.report.escape import printable
from mmlu_post.report.views.inventory import call_lines, inventory_document, inventory_headline


def runs(given: Options, places: tuple[str, ...]) -> None:
    result = pipeline.runs(places, steps.request(given))
    if given.as_json:
        console.write_json(json_text(inventory_document(result)))
    elif not given.quiet:
        parts: list[RenderableType] = [Text(inventory_headline(result), "bold")]
        for call in result.calls:
            lines = call_lines(call)
            parts += [
                Text(),
                Text(printable(lines.about), "bold"),
                Padding(Text(printable(lines.scores)), (0, 0, 0, 2)),
                Text(f"  {printable(lines.choice)}", "dim", no_wrap=True, overflow="ignore"),
            ]
        console.show(lambda width: parts)
