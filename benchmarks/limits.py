"""Every reader on made-up files of two sizes, and on files past its limits.

    python benchmarks/limits.py

Each file is read in a process of its own, under a cap on memory and CPU time (so on Linux only).
"""

import gzip
import json
import logging
import multiprocessing
import resource
import tempfile
import time
import zipfile
from collections import deque
from pathlib import Path

import docx
import spacy

from spacy_relsel import InputError, read_corpus, write_corpus
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.novels.books import read_book

MEMORY, SECONDS = 2_000_000_000, 120  # the caps
SENTENCES = 10_000, 40_000
CHARACTERS = 4_750_000, 19_000_000
PARAGRAPH = "Grete ging über den Kirchhof, wo ihr Vater eine Mühle besaß. " * 5
FILLER = ["and", "then", "went", "on", "to", "the", "old", "town"] * 3


def words(number):
    return ["Ada", "met", "Bo", *FILLER, str(number)]


def records(name, number):
    """One sentence with one relation, in each JSON format."""
    tokens, text = words(number), " ".join(words(number))
    ada, bo = {"start": 0, "end": 3}, {"start": 8, "end": 10}
    arc = {"type": "relation", "from_id": "0", "to_id": "1", "labels": ["met"]}
    return {
        "tacred": {"token": tokens, "relation": "met"}
        | {"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2},
        "spert": {
            "tokens": tokens,
            "entities": [{"start": 0, "end": 1}, {"start": 2, "end": 3}],
            "relations": [{"type": "met", "head": 0, "tail": 1}],
        },
        "docred": {
            "sents": [tokens],
            "vertexSet": [[{"sent_id": 0, "pos": [i, i + 1]}] for i in (0, 2)],
            "labels": [{"r": "met", "h": 0, "t": 1}],
        },
        "prodigy": {"text": text, "answer": "accept"}
        | {"relations": [{"head_span": ada, "child_span": bo, "label": "met"}]},
        "label-studio": {
            "data": {"text": text},
            "annotations": [{"result": [{"id": 0, "value": ada}, {"id": 1, "value": bo}, arc]}],
        },
        "fewrel": {"tokens": tokens, "h": ["", "Q1", [[0]]], "t": ["", "Q2", [[2]]]},
    }[name]


def write_corpus_file(path, size):
    if path.stem == "fewrel":
        groups = {
            f"P{n}": [records("fewrel", n + i) for i in range(500)] for n in range(0, size, 500)
        }
        path.write_text(json.dumps(groups))
    elif path.suffix == ".json":
        path.write_text(json.dumps([records(path.stem, number) for number in range(size)]))
    elif path.suffix == ".spacy":
        write_corpus_file(path.with_name("spert.json"), size)
        write_corpus(read_corpus(path.with_name("spert.json")), path)
    elif path.stem == "brat":
        path.mkdir(exist_ok=True)
        for number in range(size):
            (path / f"{number}.txt").write_text(" ".join(words(number)))
            (path / f"{number}.ann").write_text("T1\tX 0 3\nT2\tX 8 10\nR1\tmet Arg1:T1 Arg2:T2\n")
    else:
        rows = ([" ".join(words(number)), "Ada", "Bo", "met"] for number in range(size))
        write_table(path, ["sentence", "head", "tail", "relation"], rows)


def write_book(path, size):
    count = size // len(PARAGRAPH)
    body = f"<p>{PARAGRAPH}</p>" * count
    if path.suffix == ".txt":
        path.write_text(f"{PARAGRAPH}\n\n" * count, "utf-8")
    elif path.suffix == ".docx":
        docx.Document().save(path.with_name("empty.docx"))
        paragraphs = f"<w:p><w:r><w:t>{PARAGRAPH}</w:t></w:r></w:p>" * count
        with zipfile.ZipFile(path.with_name("empty.docx")) as empty:
            parts = {name: empty.read(name) for name in empty.namelist()}
        main = parts["word/document.xml"].decode().replace("<w:body>", f"<w:body>{paragraphs}")
        write_zip(path, parts | {"word/document.xml": main})
    elif path.suffix == ".epub":
        container = '<container><rootfile full-path="p.opf"/></container>'
        package = '<package><item id="a" href="a.xhtml"/><itemref idref="a"/></package>'
        members = {"META-INF/container.xml": container, "p.opf": package}
        write_zip(path, members | {"a.xhtml": f"<html>{body}</html>"})
    else:
        page = f"<TEI><text>{body}</text></TEI>" if path.suffix == ".xml" else f"<html><br>{body}"
        path.write_text(page, "utf-8")


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_endless(path, _):
    """200 MB in one record or line."""
    opening = '[{"text": "' if ".json." in path.name else "sentence,head,tail,relation\n"
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines([opening, *["word " * 200_000] * 200])


def measure(read, path, results):
    pages = Path("/proc/self/statm").read_text().split()
    _, resident, *_, data, _ = (int(count) * resource.getpagesize() for count in pages)
    resource.setrlimit(resource.RLIMIT_DATA, (data + MEMORY, data + MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    start, outcome = time.process_time(), ""
    try:
        read(path)
    except InputError:
        outcome = "refused: "
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - resident
    results.put(f"{outcome}{time.process_time() - start:.1f} s, {max(added, 0) / 1e6:.0f} MB")


def apart(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join()


def report(name, write, read, sizes):
    cells, results = [], multiprocessing.SimpleQueue()
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            apart(write, Path(folder, name), size)
            apart(measure, read, Path(folder, name), results)
        cells.append("failed" if results.empty() else results.get())
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    logging.disable(logging.WARNING)
    nlp = spacy.blank("en")

    def read_all(path):
        deque(read_corpus(path, nlp), maxlen=0)

    arrays = ["tacred", "fewrel", "spert", "docred", "prodigy", "label-studio"]
    for name in *(f"{a}.json" for a in arrays), "brat", "table.parquet", "table.xlsx", "c.spacy":
        report(name, write_corpus_file, read_all, SENTENCES)
    for name in "endless.json.gz", "endless.csv.gz":
        report(name, write_endless, read_all, [0])
    for suffix in "txt", "xml", "epub", "html", "docx":
        report(f"book.{suffix}", write_book, read_book, [*CHARACTERS, 4 * CHARACTERS[1]])


if __name__ == "__main__":
    main()
