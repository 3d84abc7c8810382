"""The one module that talks to doccano. It creates and reads, and never deletes or changes.

doccano-client is held at 1.1.1, since later releases need pydantic 1, which breaks spaCy. Its
listings follow `next` links, which a proxy breaks, so those go through its session instead.
"""

import logging
import os
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any
from urllib.parse import urlsplit

import requests
from doccano_client.beta import DoccanoClient, models
from doccano_client.beta.controllers import ExampleController
from doccano_client.beta.models.relation_type import LABEL_COLOR_CYCLE
from requests.adapters import HTTPAdapter

from ..errors import InputError
from .sentence import Marks
from .server import Login, local_login

KEY = "relsel_id"  # in an example's metadata
PAGE = 100
TIMEOUT = 30  # seconds
LOOPBACK = "127.0.0.1", "localhost", "::1"

Example = dict[str, Any]  # as the server lists it
User = dict[str, Any]

logger = logging.getLogger(__name__)


def find_login(url: str | None) -> Login:
    """A team's server with credentials from the environment or, without a URL, one's own."""
    if not url:
        return local_login()
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if "@" in url:
        raise InputError("Keep credentials out of the URL: set DOCCANO_USERNAME, DOCCANO_PASSWORD.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{url}: not a URL. Write it like https://doccano.example.org.")
    names = "USERNAME", "PASSWORD", "TOKEN"
    username, password, token = (os.environ.get(f"DOCCANO_{name}", "") for name in names)
    login = Login(url.rstrip("/"), username, password, token)
    if not (login.token or (login.username and login.password)):
        raise InputError(f"{url}: set DOCCANO_USERNAME and DOCCANO_PASSWORD, or DOCCANO_TOKEN.")
    if not all("!" <= character <= "~" for character in login.token):
        raise InputError("DOCCANO_TOKEN holds white space or other characters that no token has.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        logger.warning("%s is not https, so credentials and texts travel unencrypted.", url)
    return login


class _Checked(HTTPAdapter):
    """Gives every request a timeout, and every failure a message. Nothing is tried twice."""

    def __init__(self, login: Login) -> None:
        super().__init__()
        self.login = login

    def send(self, request: Any, *args: Any, **kwargs: Any) -> requests.Response:
        url, again = self.login.url, "Nothing is lost: run the command again"
        kwargs["timeout"] = TIMEOUT
        try:
            response = super().send(request, *args, **kwargs)
            body = response.text
        except requests.exceptions.SSLError:
            raise InputError(f"{url}: no secure connection. Check its certificate.") from None
        except requests.RequestException:
            raise InputError(f"{url}: doccano doesn't answer. {again} once it is up.") from None
        status = response.status_code
        if status >= 500:
            raise InputError(f"{url}: the server failed (HTTP {status}). {again}.")
        if response.is_redirect:
            raise InputError(f"{url}: redirects to {response.headers['location']}. Check the URL.")
        is_json = "json" in response.headers.get("content-type", "")
        is_login = request.url.endswith("/auth/login/")
        if not is_json or (status == 404 and "/projects/" not in request.url):
            raise InputError(f"{url}: is not doccano's address. Give that of its start page.")
        if is_login and not response.ok:
            raise InputError(f"{url}: wrong user name or password.")
        if status in (401, 403) and ("token" in body.lower() or "credentials" in body):
            raise InputError(
                f"{url}: the token is wrong, or was voided by a logout. {again} with a new "
                "DOCCANO_TOKEN, or with DOCCANO_USERNAME and DOCCANO_PASSWORD."
            )
        if status == 403:
            raise InputError(f"{url}: this user may not create or fill projects. Ask its admin.")
        if not response.ok:
            raise InputError(f"{url}: refused a request (HTTP {status}: {body:.200}). {again}.")
        return response


class Server:
    def __init__(self, login: Login) -> None:
        self.url, self.is_own = login.url, login.is_own
        self.client = DoccanoClient(login.url)
        session = self.client.client_session
        session.trust_env = urlsplit(login.url).hostname not in LOOPBACK  # no proxy for those
        session.auth = lambda request: request  # or requests would look in ~/.netrc
        for scheme in "http://", "https://":
            session.mount(scheme, _Checked(login))
        if login.token:
            session.headers["Authorization"] = f"Token {login.token}"
        else:
            self.client.login(login.username, login.password)

    def get(self, path: str, **parameters: Any) -> Any:
        url = f"{self.client.api_url}/{path}"
        return self.client.client_session.get(url, params=parameters).json()

    def post(self, path: str, **fields: Any) -> Any:
        return self.client.client_session.post(f"{self.client.api_url}/{path}", json=fields).json()

    def get_all(self, path: str) -> Iterator[Any]:
        offset = 0
        while True:
            page = self.get(path, limit=PAGE, offset=offset)
            if not isinstance(page, dict) or "results" not in page:
                raise InputError(f"{self.url}: is not doccano's address.")
            yield from page["results"]
            offset += len(page["results"])
            if not page["results"] or offset >= page["count"]:
                return

    def find_user(self, name: str) -> User | None:
        found = (user for user in self.get("users", q=name) if user["username"].lower() == name)
        return next(found, None)

    def create_user(self, name: str, password: str) -> User:
        return self.post("users/create", username=name, password1=password, password2=password)

    def find_project(self, tag: str) -> "Project | None":
        """The project that has the tag in its description, whatever it is named by now."""
        found = [each for each in self.get_all("projects") if tag in each["description"]]
        return Project(self, min(found, key=lambda each: each["id"])) if found else None

    def create_project(self, name: str, tag: str, guideline: str) -> "Project":
        settings = models.Project(
            name=name[:100],
            description=f"Keep this tag, by which relsel finds the project: {tag}",
            project_type=models.ProjectTypes.SEQUENCE_LABELING,
            guideline=guideline,
            collaborative_annotation=True,  # or people wouldn't see suggestions, nor we their work
            allow_overlapping=True,
            use_relation=True,
        )
        return Project(self, self.get(f"projects/{self.client.projects.create(settings).id}"))


class Project:
    def __init__(self, server: Server, listed: dict[str, Any]) -> None:
        if not listed["collaborative_annotation"] or listed.get("grapheme_mode"):
            raise InputError(
                f'In the settings of the project "{listed["name"]}", turn "Share annotations" '
                'back on and "Count grapheme clusters" off. Labels would be misread otherwise.'
            )
        self.server = server
        self.path = f"projects/{listed['id']}"
        self.key = f"{listed['id']} {listed['created_at']}"  # the same under any URL
        self.api = server.client.projects.get(listed["id"])
        self.span_types = self._types("span")
        self.relation_types = self._types("relation")

    def link(self) -> str:
        """The unconfirmed examples. There Enter brings the next, and never takes one back."""
        return f"{self.server.url}/{self.path}/sequence-labeling?page=1&isChecked=false"

    def admits(self, user: User) -> bool:
        members = self.server.get(f"{self.path}/members")
        return user["is_superuser"] or any(each["user"] == user["id"] for each in members)

    def add_annotator(self, user: User) -> None:
        (role,) = (each["id"] for each in self.server.get("roles") if each["name"] == "annotator")
        self.server.post(f"{self.path}/members", user=user["id"], role=role)

    def add_types(self, span_types: Iterable[str], relation_types: Iterable[str]) -> None:
        """Create those that the project lacks."""

        def add(names: Iterable[str], ids: dict[str, int], api: Any, model: Any) -> None:
            for name, colour in zip(dict.fromkeys(names), cycle(LABEL_COLOR_CYCLE), strict=False):
                if name not in ids:
                    ids[name] = api.create(model(name, background_color=colour)).id

        add(span_types, self.span_types, self.api.span_types, models.SpanType)
        add(relation_types, self.relation_types, self.api.relation_types, models.RelationType)

    def examples(self) -> dict[str, Example]:
        """Our examples by their ids. Of two with one id, a confirmed one counts."""
        listed = sorted(
            self.server.get_all(f"{self.path}/examples"), key=lambda e: e["is_confirmed"]
        )
        return {
            e["meta"][KEY]: e for e in listed if isinstance(e["meta"], dict) and KEY in e["meta"]
        }

    def send(self, marks: Marks, meta: dict[str, Any], begun: Example | None) -> None:
        """Create an example, or add what an interrupted `send` left out of one."""
        if begun is None:
            example = self.api.examples.create(models.Example(marks["text"], meta))
            drawn: Marks = {"entities": [], "relations": []}
        else:
            example, drawn = self.api.examples.get(begun["id"]), self.read(begun)
        self._draw(example, marks, drawn)

    def read(self, example: Example) -> Marks:
        path = f"{self.path}/examples/{example['id']}"
        relations, spans = (self.server.get(f"{path}/{part}") for part in ("relations", "spans"))
        if not (
            {span["label"] for span in spans} <= {*self.span_types.values()}
            and {arc["type"] for arc in relations} <= {*self.relation_types.values()}
        ):  # Someone has just added one.
            self.span_types, self.relation_types = self._types("span"), self._types("relation")
        span_names = {number: name for name, number in self.span_types.items()}
        relation_names = {number: name for name, number in self.relation_types.items()}
        return {
            "text": example["text"],
            "entities": [
                {key: span[key] for key in ("id", "start_offset", "end_offset")}
                | {"label": span_names[span["label"]]}
                for span in spans
            ],
            "relations": [
                {"from_id": arc["from_id"], "to_id": arc["to_id"]}
                | {"type": relation_names[arc["type"]]}
                for arc in relations
            ],
        }

    def _draw(self, example: ExampleController, marks: Marks, drawn: Marks) -> None:
        """Add the marks that aren't `drawn` yet."""
        places = {(e["start_offset"], e["end_offset"]): e["id"] for e in drawn["entities"]}
        ids = {}
        for entity in marks["entities"]:
            place = entity["start_offset"], entity["end_offset"]
            span = models.Span(self.span_types[entity["label"]], 1.0, *place)
            ids[entity["id"]] = places.get(place) or example.spans.create(span).id
        linked = {(arc["from_id"], arc["to_id"], arc["type"]) for arc in drawn["relations"]}
        for arc in marks["relations"]:
            ends = ids[arc["from_id"]], ids[arc["to_id"]]
            if (*ends, arc["type"]) not in linked:
                kind = self.relation_types[arc["type"]]
                example.relations.create(models.Relation(kind, 1.0, *ends))

    def _types(self, kind: str) -> dict[str, int]:
        return {each["text"]: each["id"] for each in self.server.get(f"{self.path}/{kind}-types")}
