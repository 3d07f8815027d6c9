"""`mmlu-post labels`"""

from pathlib import Path
from typing import Any

import click

from mmlu_post.cli import console, options


@click.command(short_help="Fetch the labels, show their counts, or export them.")
@click.option(
    "--export",
    type=options.PATH,
    metavar="FILE",
    help="Write them as one .parquet, .jsonl or .csv file, for use with --labels.",
)
@options.labels_path
@options.printing
def labels(export: Path | None, **shared: Any) -> None:
    """Fetch MMLU-Redux 2.0, or read other labels, and show their counts and origin."""
    from mmlu_post.labels.choose import given_path, load
    from mmlu_post.report.files.label_export import check_export_path, export_labels
    from mmlu_post.report.views.labels import LabelsView

    given = options.Options(**shared)
    console.show_notices(quiet=given.quiet)
    path = given_path(given.labels)
    if export:
        check_export_path(export)
        if path and path.resolve() == export.resolve():
            raise click.UsageError("--export would replace the file that is being read.")
    with console.progress_bar("Downloading labels", quiet=given.quiet) as progress:
        view = LabelsView(load(path, progress))
    if export:
        export_labels(view.labels, export)
    if given.as_json:
        console.write(view.json)
    elif not given.quiet:
        origin = f"Read from {path or 'the Hugging Face cache'}."
        console.show(view.screen(), [origin, *([f"Exported to {export}."] if export else [])])
