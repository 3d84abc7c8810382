"""The script that `server` runs with doccano's own Python. It imports nothing of this package."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

# Two faults of doccano 1.8.4's web interface, each with what mends it.
MENDS = {
    # Lines that lie 200 pixels outside the window are recycled, and come back without mentions.
    b'attrs:{"page-mode":"",items:': b'attrs:{"page-mode":"",buffer:1e6,items:',
    # The sidebar links to a page that doesn't exist.
    b'text:"Relations",link:"links"': b'text:"Relations",link:"labels"',
}


def mended(application: Callable, backend: Path) -> Callable:
    """The WSGI application, with mended scripts. The installed files stay as they are."""
    scripts = {}
    for path in backend.glob("client/dist/static/_nuxt/*.js"):
        script = original = path.read_bytes()
        for fault, mend in MENDS.items():
            script = script.replace(fault, mend)
        if script != original:
            scripts[f"/static/_nuxt/{path.name}"] = script

    def serve(environ: dict, start_response: Callable) -> Iterable[bytes]:
        if environ["PATH_INFO"] not in scripts:
            return application(environ, start_response)
        start_response("200 OK", [("Content-Type", "text/javascript; charset=utf-8")])
        return [scripts[environ["PATH_INFO"]]]

    return serve


def main() -> None:
    (backend,) = find_spec("backend").submodule_search_locations  # type: ignore
    sys.path.append(backend)
    import waitress
    from config.wsgi import application
    from django.contrib.auth import get_user_model
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    call_command("create_roles")
    name = os.environ["ADMIN_USERNAME"]
    if not get_user_model().objects.filter(username=name).exists():
        get_user_model().objects.create_superuser(name, password=os.environ["ADMIN_PASSWORD"])
    site = mended(application, Path(backend))
    server = waitress.create_server(site, host="127.0.0.1", port=int(sys.argv[1]))
    threading.Thread(target=server.run, daemon=True).start()
    print(f"port {server.effective_port}", flush=True)
    sys.stdin.read()  # ends when the parent does, however that comes about


if __name__ == "__main__":
    main()
