"""The reader's answers, kept on disk so that no question is asked twice.

A question is stored as a hash, so the file holds none of the user's text.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from platformdirs import user_cache_path

FILE = "answers-1.sqlite"  # the number is the format's version
LOCK_SECONDS = 30


def key_of(*parts: str) -> bytes:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).digest()


def recall(keys: Iterable[bytes]) -> dict[bytes, float]:
    """The answers that are known. A cache that can't be read knows none."""
    known: dict[bytes, float] = {}
    with suppress(OSError, sqlite3.Error), _database() as database:
        for key in keys:
            known.update(database.execute("SELECT * FROM answers WHERE key = ?", [key]))
    return known


def remember(answers: Mapping[bytes, float]) -> None:
    """Where nothing can be written, the answers are simply asked again next time."""
    with suppress(OSError, sqlite3.Error), _database() as database:
        database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", answers.items())


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = Path(os.environ.get("RELSEL_CACHE") or user_cache_path("spacy-relsel"))
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / FILE, timeout=LOCK_SECONDS)) as database, database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer REAL) WITHOUT ROWID"
        )
        yield database
