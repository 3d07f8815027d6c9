"""The command line: the only place that prints or exits.

Commands import what does the work inside their functions, so that `--help` answers at once.
"""

import click

from mmlu_post.cli.audit import audit
from mmlu_post.cli.card import card
from mmlu_post.cli.compare import compare
from mmlu_post.cli.exits import Commands
from mmlu_post.cli.labels import labels
from mmlu_post.cli.margin import margin
from mmlu_post.cli.process import exit_at_once, prepare_process
from mmlu_post.cli.rank import rank
from mmlu_post.version import __version__


@click.group(
    cls=Commands,
    commands=[audit, compare, rank, card, margin, labels],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="mmlu-post")
def cli() -> None:
    """Audit, compare and rank MMLU runs.

    \b
    lm_eval --model ... --tasks mmlu --log_samples --output_path results
    mmlu-post audit results
    """


def main() -> None:
    prepare_process()
    try:
        cli(prog_name="mmlu-post")
    except SystemExit as stop:
        exit_at_once(stop.code if isinstance(stop.code, int) else 0)
