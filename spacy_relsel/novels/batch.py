"""Books in, folders of results out: in parallel, and only what has changed."""

import gc
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.tables import write_table
from ..errors import InputError, check_format
from ..files import check_output_folder, compose, replacing
from ..jobs import load_once, run_jobs
from . import MODEL, check_model, load
from .books import find_books, read_book
from .characters.character import get_characters
from .characters.corrections import read_corrections, write_characters
from .network import build_network, get_statements
from .outputs import TYPES, write_gexf, write_relations, write_report
from .reading import read

FORMAT = 1
RECORD = ".relsel-novel.json"  # marks a folder as ours; a book's also says what it was made from
TABLE = "characters.csv"
_COLUMNS = ["title", "words", "chapters", "characters", "statements", "edges", *TYPES.values()]


class Outcome(NamedTuple):
    book: Path
    status: str  # "done", "unchanged" or "failed"
    message: str


def analyse_books(
    paths: Iterable[Path],
    output: Path,
    *,
    model: Path | None = None,
    characters: Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    """Write `output/<stem>/` for each book, and at the end `output/books.csv`."""
    books = find_books(paths, skip=output)
    _check_stems(books)
    check_output_folder(output, RECORD)
    if model:
        check_model(model)
    if characters:
        read_corrections(characters)  # A mistake in it should be reported once, and now.
    program = [*_files(Path(__file__).parent), *(_files(model) if model else [])]
    job = _Job(
        output.resolve(),
        model and model.resolve(),
        characters and characters.resolve(),
        f"{version('spacy-relsel')} {_digest(program)}",
    )
    _write_record(output, {})
    failed = []
    results = run_jobs(job, [book.absolute() for book in books], min(jobs, len(books)), scheduler)
    for book, (status, message) in zip(books, results, strict=True):
        if status == "failed":
            failed.append([book.stem, *[""] * len(_COLUMNS), message])
        yield Outcome(book, status, message)
    _write_overview(output, failed)


@dataclass(frozen=True)
class _Job:
    output: Path
    model: Path | None
    characters: Path | None
    program: str  # changes whenever the code or the model does

    def __call__(self, path: Path) -> tuple[str, str]:
        gc.disable()  # A book makes many small objects and next to no garbage: a fifth faster.
        try:
            return self._update(path, self.output / path.stem)
        except _ModelError:
            raise
        except InputError as error:
            return "failed", str(error)
        except OSError as error:
            return "failed", f"{error.filename or path}: {error.strerror}"
        except Exception as error:  # a bug, but the other books may well be spared by it
            return "failed", f"{path}: unexpected {error!r}"
        finally:
            gc.enable()

    def _update(self, path: Path, folder: Path) -> tuple[str, str]:
        check_output_folder(folder, RECORD)
        old, table, content = _read_record(folder), folder / TABLE, _digest([path])
        other = Path(old.get("source", path))
        if other.is_file() and not other.samefile(path) and _digest([other]) != content:
            raise InputError(f"{folder}: holds the results for {other}. Name another --output.")
        tables = old.get("tables", {})  # the digest of each table as we wrote it
        corrections = self.characters or (table if _is_edited(table, tables) else None)
        made_from = [content, self.program, corrections and _digest([corrections])]
        complete = all((folder / name).exists() for name in old.get("files", []))
        if complete and old.get("made_from") == made_from:
            return "unchanged", _summary(old["row"])

        record = {"source": str(path), "tables": tables}
        row, files, note = self._analyse(path, folder, corrections, record)
        _write_record(folder, {**record, "made_from": made_from, "files": files, "row": row})
        return "done", _summary(row) + note

    def _analyse(
        self, path: Path, folder: Path, table: Path | None, record: dict[str, Any]
    ) -> tuple[dict[str, Any], list[str], str]:
        book = read_book(path)
        corrections = read_corrections(table) if table else None
        nlp = load_once(_load, self.model)
        doc = read(nlp, book.text, corrections)
        characters, statements = get_characters(doc), get_statements(doc)
        graph = build_network(doc)

        _write_record(folder, record)  # unfinished, until the files are all there
        table_name = _free_table(folder, record["tables"], table)
        write_characters(folder / table_name, characters)
        record["tables"][table_name] = _digest([folder / table_name])
        _write_record(folder, record)
        write_relations(folder / "relations.csv", book, statements, graph)
        write_gexf(folder / "network.gexf", book, graph)
        write_report(folder / "report.html", book, graph)
        with replacing(folder / "text.txt") as draft:
            draft.write_bytes(book.text.encode())

        types = Counter(TYPES.get(kind) for *_, kind in graph.edges(data="main_type"))
        named = sum(kind != "description" for _, kind in graph.nodes(data="kind"))
        sizes = [len(book.text.split()), len(book.chapters), named, len(statements), graph.size()]
        row = dict(
            zip(_COLUMNS, [book.title, *sizes, *(types[t] for t in TYPES.values())], strict=True)
        )
        note = f"; corrected by {table.name}" if table else ""
        if corrections:
            forms = {form for character in characters for form in character.forms}
            lost = [
                f for f, name in corrections.names.items() if name and f not in forms and f != name
            ]
            note += (
                f" ({len(lost)} of its forms aren't in the book, such as {lost[0]})" if lost else ""
            )
        return row, [table_name, "relations.csv", "network.gexf", "report.html", "text.txt"], note


class _ModelError(InputError):
    """No book can succeed, so the run ends."""


def _load(model: Path | None) -> Any:
    try:
        nlp = load(model or MODEL)
    except (OSError, ValueError) as error:
        raise _ModelError(f"{model}: can't be loaded. {error}") from None
    if not any("doc.spans" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise _ModelError(f"{model}: finds no character mentions. Use a copy of the German model.")
    if "characters" not in nlp.pipe_names:
        nlp.add_pipe("characters")
    return nlp


def _is_edited(table: Path, written: dict[str, str]) -> bool:
    return table.exists() and _digest([table]) != written.get(table.name)


def _free_table(folder: Path, written: dict[str, str], corrections: Path | None) -> str:
    """The first name under which no table of the reader's would be overwritten."""
    names = chain([TABLE, "characters-new.csv"], (f"characters-new-{n}.csv" for n in count(2)))
    free = (name for name in names if not _is_edited(folder / name, written))
    return next(name for name in free if (folder / name).resolve() != corrections)


def _summary(row: dict[str, Any]) -> str:
    return "{characters} characters, {statements} statements, {edges} edges".format(**row)


def _check_stems(books: list[Path]) -> None:
    seen: dict[str, Path] = {}
    for book in books:
        if (first := seen.setdefault(compose(book.stem).casefold(), book)) != book:
            raise InputError(
                f'{first} and {book} would share the folder "{book.stem}". Rename one.'
            )


def _write_overview(output: Path, failed: list[list[Any]]) -> None:
    """A row for each book in the folder, those of earlier runs included."""
    records = {path.parent.name: _read_record(path.parent) for path in output.glob(f"*/{RECORD}")}
    rows = {name: [name, *r["row"].values(), ""] for name, r in records.items() if "row" in r}
    rows |= {row[0]: row for row in failed}
    write_table(output / "books.csv", ["book", *_COLUMNS, "error"], [rows[n] for n in sorted(rows)])


def _files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.is_file() and p.parent.name != "__pycache__")


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def _read_record(folder: Path) -> dict[str, Any]:
    if not (folder / RECORD).exists():
        return {}
    record = json.loads((folder / RECORD).read_bytes())
    check_format(str(folder), record.get("format"), FORMAT)
    return record


def _write_record(folder: Path, record: dict[str, Any]) -> None:
    with replacing(folder / RECORD) as draft:
        draft.write_text(json.dumps({"format": FORMAT, **record}))
