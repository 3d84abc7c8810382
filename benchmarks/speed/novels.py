"""`relsel novel` beside spaCy's German pipeline, and on a folder of books."""

import sys
import tarfile
import tempfile
from pathlib import Path

from .timing import RELSEL, race, run, show

PEER = """
import sys, spacy
paragraphs = open(sys.argv[1], encoding="utf-8").read().split("\\n\\n")
for doc in spacy.load("de_core_news_md").pipe(paragraphs):
    pass
"""


def compare(data: Path, scratch: Path) -> None:
    """As whole processes, with their imports."""
    book = data / "novels" / "effi-briest.txt"
    race(
        "Books a minute",
        lambda: 60 / run(*RELSEL, "novel", book, "-o", tempfile.mkdtemp(dir=scratch)).cpu,
        lambda: 60 / run(sys.executable, "-c", PEER, book).cpu,
    )


def many_books(data: Path, scratch: Path) -> None:
    with tarfile.open(data / "novels" / "eltec-deu.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    for name, jobs in ("--jobs 1", 1), ("--jobs 2", 2), ("again, all skipped", 2):
        options = "-o", scratch / str(jobs), "--jobs", jobs
        timed = run(*RELSEL, "novel", scratch / "eltec-deu", *options)
        show(name, f"{timed.seconds:.0f} s", timed)
