"""The script that `server` runs with doccano's own Python. It imports nothing of this package."""

import os
import sys
import threading
from importlib.util import find_spec


def main() -> None:
    sys.path.extend(find_spec("backend").submodule_search_locations)  # type: ignore
    import waitress
    from config.wsgi import application
    from django.contrib.auth import get_user_model
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    call_command("create_roles")
    name = os.environ["ADMIN_USERNAME"]
    if not get_user_model().objects.filter(username=name).exists():
        get_user_model().objects.create_superuser(name, password=os.environ["ADMIN_PASSWORD"])
    server = waitress.create_server(application, host="127.0.0.1", port=int(sys.argv[1]))
    threading.Thread(target=server.run, daemon=True).start()
    print(f"port {server.effective_port}", flush=True)
    sys.stdin.read()  # ends when the parent does, however that comes about


if __name__ == "__main__":
    main()
