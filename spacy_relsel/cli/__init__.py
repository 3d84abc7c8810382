"""The `relsel` command: arguments and messages, no logic.

Commands import the library inside their bodies, so that `--help` needn't load spaCy.
"""

import io
import logging
import subprocess
import sys

import typer

from ..errors import InputError
from . import corpus, extraction, label, model, novel
from .encoding import add_encoding_option

app = typer.Typer(
    help="Relation extraction from noisy labels, and character networks for German novels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (model, extraction, corpus, novel):
    app.add_typer(commands.app)
app.add_typer(label.app, name="label")
add_encoding_option(app)


@app.callback()
def print_reports() -> None:
    logger = logging.getLogger("spacy_relsel")
    logger.setLevel(logging.INFO)
    handler, said = logging.StreamHandler(), set()

    def is_news(record: logging.LogRecord) -> bool:
        """A file that is read twice gives the same reports twice."""
        is_repeat = record.getMessage() in said
        said.add(record.getMessage())
        return not is_repeat

    handler.addFilter(is_news)
    logger.handlers = [handler]


@app.command(hidden=True, context_settings={"ignore_unknown_options": True})
def spacy(arguments: list[str]) -> None:
    """Run one of spaCy's commands, for project.yml, whose paths need `unquoted` on Windows."""
    raise typer.Exit(subprocess.call([sys.executable, "-m", "spacy", *arguments]))


def unquoted(argument: str) -> str:
    """On Windows, `spacy project run` leaves a script's quotes around its arguments."""
    return argument[1:-1] if argument.startswith('"') and argument.endswith('"') else argument


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may lack a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.argv[1:] = map(unquoted, sys.argv[1:])
    try:
        app(prog_name="relsel")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
