"""Books in, folders of results out: in parallel, and only what has changed."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import check_output_folder, chosen_encoding, compose, decode
from ..jobs import load_once, run_jobs
from ..saving import digest
from . import MODEL, check_model, load
from .books import Book, find_books, read_book
from .characters.corrections import Corrections, read_corrections
from .german.language import check_german
from .workbench.analysis import Analysis
from .workbench.extraction import analyse
from .workbench.folder import EDITS, RECORD, TABLE, Folder
from .workbench.measures import Networks
from .workbench.replay import Replay

logger = logging.getLogger("spacy_relsel")


class Outcome(NamedTuple):
    book: Path
    status: str  # "done", "unchanged" or "failed"
    message: str


@dataclass(frozen=True)
class _Options:
    """The files that guide the reading, by their full paths. A book's record keeps them."""

    model: str | None = None
    characters: str | None = None
    summary: str | None = None

    def table(self, folder: Folder) -> Path | None:
        if self.characters:
            return Path(self.characters)
        return folder.path / TABLE if folder.is_hers(TABLE) else None


def analyse_books(
    paths: Iterable[Path],
    output: Path,
    *,
    model: Path | None = None,
    characters: Path | None = None,
    summary: Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    """Write `output/<stem>/` for each book, and at the end `books.csv` and `index.html`."""
    books, output = find_books(map(Path, paths), skip=Path(output)), Path(output)
    _check_stems(books)
    check_output_folder(output, RECORD)
    if "source" in Folder(output).record:
        raise InputError(f"{output}: is one book's folder. Name the folder above it.")
    if model:
        check_model(Path(model))
    if characters:
        read_corrections(characters)  # A mistake in it should be reported once, and now.
    if summary and len(books) > 1:
        raise InputError(f"A summary is of one book, but {len(books)} books were named.")
    options = _Options(
        *(str(Path(p).resolve()) if p else None for p in (model, characters, summary))
    )
    job = _Job(output.resolve(), options, _program(options))
    Folder(output).note()
    errors = {}
    results = run_jobs(job, [book.absolute() for book in books], min(jobs, len(books)), scheduler)
    for book, (status, message) in zip(books, results, strict=True):
        if status == "failed":
            errors[book.stem] = message
        yield Outcome(book, status, message)
    overview = Folder(output)
    with overview.lock:
        overview.write_overview(errors)


def prepare_review(folder: Folder) -> None:
    """Read the book again if 0.1.0 wrote its folder, or its table of corrections has changed."""
    record = folder.record
    options = _Options(**record.get("options", {}))
    table = options.table(folder)
    if folder.has_analysis():
        if (table and not table.exists()) or record.get("table") == (table and digest(table)):
            return
        book = folder.read_analysis().book
    else:
        book = _book_of_first_release(folder)
    logger.info("Reading %s again.", book.title)
    analysis = _analyse(book, options, read_corrections(table) if table else None)
    folder.note(made_from=None, edits=None)
    folder.write_analysis(analysis)
    folder.note(table=table and digest(table))


def _book_of_first_release(folder: Folder) -> Book:
    record = folder.record
    had_table = record.get("made_from") and record["made_from"][2]  # after book and program
    if had_table and "options" not in record and not folder.is_hers(TABLE):
        raise InputError(f"{folder.path}: was made with --characters. Run `relsel novel` so again.")
    if Path(record["source"]).is_file():
        return read_book(record["source"])
    return read_book(folder.path / "text.txt")._replace(title=record["row"]["title"])


@dataclass(frozen=True)
class _Job:
    output: Path
    options: _Options
    program: str  # changes whenever the code or the model does

    def __call__(self, path: Path) -> tuple[str, str]:
        try:
            return self._update(path, Folder(self.output / path.stem))
        except _ModelError:
            raise
        except InputError as error:
            return "failed", str(error)
        except OSError as error:
            return "failed", f"{error.filename or path}: {error.strerror}"
        except Exception as error:  # a bug, but the other books may well be spared by it
            return "failed", f"{path}: unexpected {error!r}"

    def _update(self, path: Path, folder: Folder) -> tuple[str, str]:
        _check_folder(folder, path)
        table = self.options.table(folder)
        table_digest, summary_digest = (
            f and digest(Path(f)) for f in (table, self.options.summary)
        )
        made_from = [digest(path), self.program, table_digest, summary_digest, chosen_encoding()]
        is_analysed = folder.record.get("made_from") == made_from and folder.has_analysis()
        edits = folder.read_edits()  # If that file is damaged, it is better to hear of it now.
        if is_analysed and folder.is_published(edits):
            return "unchanged", _figures(folder.record["row"])

        corrections = read_corrections(table) if table else None
        if is_analysed:
            analysis = folder.read_analysis()
        else:
            book = read_book(path)
            check_german(book.text, path)
            analysis = _analyse(book, self.options, corrections)
        folder.path.mkdir(exist_ok=True)
        with folder.lock:
            if not is_analysed:
                # The record is blanked first, so that an interrupted run is done again.
                options = asdict(self.options)
                folder.note(source=str(path), options=options, made_from=None, edits=None)
                folder.write_analysis(analysis)
                folder.note(made_from=made_from, table=table_digest)
            replay = Replay(analysis, folder.read_edits())  # She may have made more by now.
            networks = Networks(replay.result())
            folder.publish(networks, replay.log())

        message = _figures(networks.of_book)
        if table and corrections:
            message += f"; corrected by {table.name}{_lost_forms(analysis, corrections)}"
        if replay.edits:
            message += f"; corrected by {EDITS}"
        if replay.skipped:
            message += f" ({len(replay.skipped)} of its changes no longer fit; see the report)"
        return "done", message


def _analyse(book: Book, options: _Options, corrections: Corrections | None) -> Analysis:
    summary = options.summary and decode(Path(options.summary).read_bytes(), options.summary)
    return analyse(load_once(_load, options.model), book, corrections, summary)


class _ModelError(InputError):
    """No book can succeed, so the run ends."""


def _load(model: str | None) -> Any:
    try:
        nlp = load(Path(model or MODEL))
    except (OSError, ValueError) as error:
        raise _ModelError(f"{model}: can't be loaded. {error}") from None
    if not any("doc.spans" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise _ModelError(f"{model}: finds no character mentions. Use a copy of the German model.")
    if "characters" not in nlp.pipe_names:
        nlp.add_pipe("characters")
    return nlp


def _figures(row: dict[str, Any]) -> str:
    return "{edges} relations among {characters} characters, {statements} statements".format(**row)


def _lost_forms(analysis: Analysis, corrections: Corrections) -> str:
    forms = {form for node in analysis.nodes for form in node.forms}
    lost = [f for f, name in corrections.names.items() if name not in ("", f) and f not in forms]
    return f" ({len(lost)} of its forms aren't in the book, such as {lost[0]})" if lost else ""


def _check_folder(folder: Folder, book: Path) -> None:
    check_output_folder(folder.path, RECORD)
    other = Path(folder.record.get("source", book))
    if other.is_file() and not other.samefile(book) and digest(other) != digest(book):
        raise InputError(f"{folder.path}: holds the results for {other}. Name another --output.")


def _check_stems(books: list[Path]) -> None:
    seen: dict[str, Path] = {}
    for book in books:
        if (first := seen.setdefault(compose(book.stem).casefold(), book)) != book:
            raise InputError(
                f'{first} and {book} would share the folder "{book.stem}". Rename one.'
            )


def _program(options: _Options) -> str:
    """A digest of the code and the model."""
    package = Path(__file__).parents[1]
    folders = [package / "novels", package / "display", *map(Path, filter(None, [options.model]))]
    files = (path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file())
    digests = "".join(digest(path) for path in files if path.parent.name != "__pycache__")
    return f"{version('spacy-relsel')} {hashlib.sha256(digests.encode()).hexdigest()}"
