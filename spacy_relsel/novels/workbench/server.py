"""The server behind `relsel review`, which answers its own page and nobody else.

It listens on 127.0.0.1. Other users of the machine lack the secret in its address. Other pages in
the browser lack it too, and are also turned away by their `Origin`, or by the `Host` that they ask.
"""

import json
import os
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pydantic import BaseModel, ValidationError

from ...errors import InputError
from .folder import Folder
from .report import index_page
from .requests import Refused, Request
from .review import Review

MAX_REQUEST = 100_000  # bytes
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Undo(BaseModel):
    id: str


class ReviewServer(ThreadingHTTPServer):
    """Serves a book's folder, or an output folder with all of its books.

    `prepare` brings a book's folder up to date before it is first shown.
    """

    allow_reuse_address = os.name != "nt"  # There, it would let others share the port.

    def __init__(self, path: Path, prepare: Callable[[Folder], None], port: int = 0) -> None:
        self.root = Folder(path.resolve())
        books = [self.root] if "source" in self.root.record else self.root.books()
        self.folders = {book.path.name: book for book in books if "row" in book.record}
        if not self.folders:
            raise InputError(f"{path}: holds no results. Name a folder that `relsel novel` wrote.")
        self._prepare, self._opening = prepare, threading.Lock()
        self._reviews: dict[str, Review] = {}
        self.secret = secrets.token_urlsafe(24)
        first_page = "index.html"
        if len(self.folders) == 1:
            (name,) = self.folders
            self.review(name)
            first_page = f"{quote(name, errors='surrogateescape')}/report.html"
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/{first_page}"

    def review(self, name: str) -> Review:
        with self._opening:
            if name not in self._reviews:
                self._prepare(self.folders[name])
                self._reviews[name] = Review(self.folders[name])
            return self._reviews[name]

    def server_close(self) -> None:
        super().server_close()
        for review in self._reviews.values():
            review.close()


@contextmanager
def browser_on(url: str) -> Iterator[None]:
    """Open the address by way of a private file, since all users can read a command line."""
    with tempfile.TemporaryDirectory(prefix="relsel-review-") as private:
        door = Path(private, "open.html")
        door.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={url}">')
        threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
        yield


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30  # seconds that a connection may be silent

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def _get(self, parts: list[str]) -> None:
        match parts:
            case ["index.html"]:
                root = self.server.root
                self._send(HTTPStatus.OK, index_page(root.overview(root.record.get("errors", {}))))
            case [book, "report.html"] if book in self.server.folders:
                self._send(HTTPStatus.OK, self.server.review(book).page())
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def _post(self, parts: list[str]) -> None:
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != "application/json" or not length.isdecimal():
            return self.send_error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        if int(length) > MAX_REQUEST:
            return self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        body = self.rfile.read(int(length))
        match parts:
            case [book, "change"] if book in self.server.folders:
                request = Request.model_validate_json(body)
                self._send(HTTPStatus.OK, self.server.review(book).change(request))
            case [book, "undo"] if book in self.server.folders:
                edit_id = _Undo.model_validate_json(body).id
                self._send(HTTPStatus.OK, self.server.review(book).undo(edit_id))
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def _answer(self, method: Callable[[list[str]], None]) -> None:
        path = urlsplit(self.path).path.removeprefix("/")
        secret, *parts = (unquote(part, errors="surrogateescape") for part in path.split("/"))
        if not self._is_ours(secret):
            return self.send_error(HTTPStatus.FORBIDDEN, explain="Use the address that was printed")
        try:
            method(parts)
        except Refused as refusal:
            self._send(HTTPStatus.CONFLICT, {"reason": refusal.reason, "name": refusal.name})
        except ValidationError as error:
            self._send(
                HTTPStatus.BAD_REQUEST, {"reason": "failed", "name": error.errors()[0]["msg"]}
            )
        except ConnectionError:
            pass  # She has closed the tab.
        except (InputError, OSError) as error:
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, {"reason": "failed", "name": str(error)})

    def _is_ours(self, secret: str) -> bool:
        host = self.headers.get("Host", "")
        return (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(secret.encode(errors="replace"), self.server.secret.encode())
        )

    def _send(self, status: HTTPStatus, content: str | dict[str, Any]) -> None:
        is_page = isinstance(content, str)
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/html; charset=utf-8" if is_page else "application/json"
        )
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since each line would show the secret."""
