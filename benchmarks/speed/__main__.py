"""python -m benchmarks.speed DATA [PART ...]

DATA holds nyt/, gids/ and novels/. The peers need `pip install open-nre six`, and spaCy's
en_core_web_sm and de_core_news_md.
"""

import os
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from .timing import THREAD_SETTINGS

PARTS = {
    "cnn": "cnn.compare",
    "reader": "reader.compare",
    "texts": "texts.compare",
    "novel": "novels.compare",
    "busy": "commands.beside_busy_programs",
    "train-scale": "commands.train_at_scale",
    "read-scale": "commands.read_at_scale",
    "books": "novels.many_books",
}


def main(
    data: Path, parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None
) -> None:
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # before the parts import torch
    for part in parts or PARTS:
        module, function = PARTS[part].split(".")
        with tempfile.TemporaryDirectory() as scratch:
            getattr(import_module(f".{module}", __package__), function)(data, Path(scratch))
        print()


if __name__ == "__main__":
    typer.run(main)
