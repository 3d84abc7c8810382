"""A doccano of one's own: in an environment apart, on loopback only, with its data kept."""

import hmac
import json
import logging
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_cache_path, user_data_path

from ..errors import InputError, check_format
from ..saving import overwriting

VERSION = "1.8.4"  # 1.8.5 has no web interface
REQUIREMENTS = [f"doccano=={VERSION}", "marshmallow<4", "numpy<2", "setuptools<81"]
PYTHONS = "3.11", "3.10"
USER = "admin"
FORMAT = 1

logger = logging.getLogger(__name__)


class Login(NamedTuple):
    url: str
    username: str = ""
    password: str = ""
    token: str = ""
    is_own: bool = False  # the server of `relsel label serve`

    def __repr__(self) -> str:
        return f"Login({self.url!r})"


def home() -> Path:
    """Where the server keeps its database, and so people's labels."""
    default = user_data_path("spacy-relsel") / "doccano"
    return Path(os.environ.get("RELSEL_DOCCANO_HOME") or default).resolve()


def install() -> Path:
    """The Python of doccano's environment, which is made on first use."""
    default = user_cache_path("spacy-relsel") / f"doccano-{VERSION}"
    folder = Path(os.environ.get("RELSEL_DOCCANO_ENV") or default).absolute()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not ((folder / "installed").exists() and python.exists()):
            if folder.exists() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").exists():
                raise InputError(f"{folder}: holds other files. Change RELSEL_DOCCANO_ENV.")
            logger.info(
                "Installing doccano into %s. That takes 700 MB and a minute or two.", folder
            )
            _run([_find_python(), "-m", "venv", folder])
            _run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS])
            (folder / "installed").touch()
    return python


@contextmanager
def serving(port: int) -> Iterator[tuple[Login, subprocess.Popen]]:
    """Run the server for the length of the block. Port 0 is any free one."""
    folder, python = home(), install()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _is_running():
        raise InputError("`relsel label serve` is already running.")
    with FileLock(folder / "server.lock"), (folder / "server.log").open("w") as log:
        settings = _read_settings() or {
            "format": FORMAT,
            "secret": secrets.token_urlsafe(48),
            "password": secrets.token_urlsafe(12),
        }
        _write_settings(settings | {"url": ""})
        with subprocess.Popen(
            [python, "-I", Path(__file__).with_name("launch.py"), str(port)],
            cwd=folder,
            env=_environment(settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process:
            said = next((line for line in process.stdout or () if line.startswith("port ")), None)
            if said is None:
                process.wait()
                cause = Path(log.name).read_text(errors="replace").strip().rpartition("\n")[2]
                hint = "Choose another --port" if "in use" in cause else f"See {log.name}"
                raise InputError(f"doccano didn't start ({cause}). {hint}.")
            url = f"http://127.0.0.1:{said.split()[1]}"
            _write_settings(settings | {"url": url})
            yield Login(url, USER, settings["password"], is_own=True), process


def local_login() -> Login:
    """The way in to the running server. Its password goes to no other that took over the port."""
    if not (_is_running() and (settings := _read_settings()).get("url")):
        raise InputError(
            "No doccano is running. Start `relsel label serve` in another terminal, "
            "name a server with --url, or work with --file."
        )
    return Login(settings["url"], USER, settings["password"], is_own=True)


def password_for(annotator: str) -> str:
    """An annotator's on one's own server. It follows from the secret, so it can be told again."""
    secret = _read_settings()["secret"].encode()
    return hmac.digest(secret, f"annotator {annotator}".encode(), "sha256").hex()[:20]


def _environment(settings: dict) -> dict[str, str]:
    """Ours, less the variables that would make doccano take a request's header for a login."""
    inherited = {key: os.environ[key] for key in os.environ if not key.startswith("HEADER_AUTH")}
    return inherited | {
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "STANDALONE": "True",
        "DEBUG": "False",
        "DATABASE_URL": "sqlite:///db.sqlite3",
        "MEDIA_ROOT": str(home() / "media"),
        "SECRET_KEY": settings["secret"],
        "ADMIN_USERNAME": USER,
        "ADMIN_PASSWORD": settings["password"],
    }


def _is_running() -> bool:
    """Whether some process holds the server's lock."""
    try:
        if home().is_dir():
            FileLock(home() / "server.lock").acquire(timeout=0).lock.release()
    except Timeout:
        return True
    return False


def _read_settings() -> dict:
    path = home() / "server.json"
    if not path.exists():
        return {}
    settings = json.loads(path.read_text())
    check_format(str(path), settings.get("format"), FORMAT)
    return settings


def _write_settings(settings: dict) -> None:
    with overwriting(home() / "server.json") as draft:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(settings))


def _find_python() -> str:
    if "{}.{}".format(*sys.version_info) in PYTHONS:
        return sys.executable
    for python in filter(None, (shutil.which(f"python{version}") for version in PYTHONS)):
        if subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    raise InputError(
        f"doccano needs Python {' or '.join(PYTHONS)}, and neither is on the PATH. Install one "
        "beside this Python, name a running server with --url, or work with --file."
    )


def _run(command: list) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        raise InputError(f"Installing doccano failed: {cause}")
