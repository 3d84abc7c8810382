"""A book's folder of results: what it was made from, the model's analysis, and the outputs."""

import gzip
import json
from itertools import chain, count
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import TypeAdapter

from ...corpus.tables import write_table
from ...errors import check_format
from ...files import readable
from ...saving import digest, is_edited, overwriting, replacing
from . import tables
from .analysis import Analysis
from .edits import Edit, read_edits
from .graphs import write_graphs
from .measures import Networks
from .replay import Log
from .report import index_page, report_page
from .tei import write_tei

FORMAT = 1
RECORD = ".relsel-novel.json"  # marks a folder as ours; a book's also says what it was made from
ANALYSIS = ".relsel-analysis-1.json.gz"  # a cache: another shape of `Analysis` takes another name
TABLE = "characters.csv"
EDITS = "corrections.json"

_stored = TypeAdapter(Analysis)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Held while results are written, since a review and a new run may both be at it.
        self.lock = FileLock(path / ".relsel-results.lock")

    @property
    def record(self) -> dict[str, Any]:
        if not (self.path / RECORD).exists():
            return {}
        record = json.loads((self.path / RECORD).read_bytes())
        check_format(str(self.path), record.get("format"), FORMAT)
        return record

    def note(self, **entries: Any) -> None:
        """Add to the record."""
        record = {**self.record, **entries, "format": FORMAT}
        with overwriting(self.path / RECORD) as draft:
            draft.write_text(json.dumps(record))

    def books(self) -> list["Folder"]:
        """The books' folders in an output folder."""
        return [Folder(record.parent) for record in sorted(self.path.glob(f"*/{RECORD}"))]

    def has_analysis(self) -> bool:
        return (self.path / ANALYSIS).exists()

    def analysed_at(self) -> int:
        return (self.path / ANALYSIS).stat().st_mtime_ns

    def read_analysis(self) -> Analysis:
        return _stored.validate_json(gzip.decompress((self.path / ANALYSIS).read_bytes()))

    def write_analysis(self, analysis: Analysis) -> None:
        with overwriting(self.path / ANALYSIS) as draft:
            draft.write_bytes(gzip.compress(_stored.dump_json(analysis), compresslevel=1))

    def read_edits(self) -> list[Edit]:
        return read_edits(self.path / EDITS)

    def is_hers(self, name: str) -> bool:
        """Whether the reader has edited a table. Release 0.1.0 kept its digests in the record."""
        path = self.path / name
        return is_edited(path) and digest(path) != self.record.get("tables", {}).get(name)

    def is_published(self, edits: list[Edit]) -> bool:
        record = self.record
        is_complete = all((self.path / name).exists() for name in record.get("files", []))
        return is_complete and record.get("edits") == [edit.id for edit in edits]

    def publish(self, networks: Networks, log: Log) -> None:
        """Write the report and every export."""
        analysis, path = networks.analysis, self.path
        self.note(edits=None)  # unfinished, until the files are all there
        table = self._free_table()
        tables.write_characters(path / table, analysis)
        writers: dict[str, tuple[Any, Any]] = {
            "text.txt": (_write_text, analysis.book.text),
            "report.html": (_write_text, report_page(networks, log)),
            "relations.csv": (tables.write_statements, analysis),
            "nodes.csv": (tables.write_nodes, networks),
            "edges.csv": (tables.write_edges, networks),
            "mentions.csv": (tables.write_mentions, analysis),
            "speeches.csv": (tables.write_speeches, analysis),
            "persons.xml": (write_tei, analysis),
        }
        if analysis.claims:
            writers["summary.csv"] = (tables.write_claims, analysis)
        for name, (write, content) in writers.items():
            write(path / name, content)
        files = [table, *writers, *write_graphs(path, networks)]
        for name in set(self.record.get("files", [])) - set(files):
            if self._is_free(name):
                (path / name).unlink(missing_ok=True)
        self.note(edits=[edit.id for edit in log.edits], files=files, row=networks.of_book)

    def overview(self, errors: dict[str, str]) -> dict[str, dict[str, Any]]:
        """A row for each book in an output folder, with why its last run failed, if it did."""
        rows = {book.path.name: book.record.get("row", {}) for book in self.books()}
        names = sorted({name for name, row in rows.items() if row} | errors.keys())
        return {
            name: {
                "book": readable(name),
                **rows.get(name, {}),
                "error": readable(errors.get(name, "")),
            }
            for name in names
        }

    def write_overview(self, errors: dict[str, str]) -> None:
        self.note(errors=errors)
        rows = self.overview(errors)
        columns = list(max(rows.values(), key=len, default=["book", "error"]))
        cells = ([row.get(column, "") for column in columns] for row in rows.values())
        write_table(self.path / "books.csv", columns, cells)
        _write_text(self.path / "index.html", index_page(rows))

    def _is_free(self, name: str) -> bool:
        """Whether a file is neither hers nor the one that she gave as `--characters`."""
        given = self.record.get("options", {}).get("characters")
        return not self.is_hers(name) and str((self.path / name).resolve()) != given

    def _free_table(self) -> str:
        """The first name under which no table of corrections would be overwritten."""
        names = chain([TABLE, "characters-new.csv"], (f"characters-new-{n}.csv" for n in count(2)))
        name = next(filter(self._is_free, names))
        if is_edited(self.path / name):  # It is as 0.1.0 wrote it, so there is nothing to keep.
            (self.path / name).unlink()
        return name


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
