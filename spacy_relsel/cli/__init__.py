"""The `relsel` command: arguments and messages, no logic.

Commands import the library inside their bodies, so that `--help` needn't load spaCy.
"""

import logging
import sys

import typer

from ..errors import InputError
from . import corpus, label, model, novel

app = typer.Typer(
    help="Relation extraction from noisy labels, and character networks for German novels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (model, corpus, novel):
    app.add_typer(commands.app)
app.add_typer(label.app, name="label")


@app.callback()
def print_reports() -> None:
    logger = logging.getLogger("spacy_relsel")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]


def main() -> None:
    try:
        app(prog_name="relsel")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
