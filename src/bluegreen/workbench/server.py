"""Starting the workbench."""

import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import uvicorn

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.study.toml_file import STUDY_FILE
from bluegreen.workbench.desk import Desk
from bluegreen.workbench.guard import Guard
from bluegreen.workbench.routes import STATIC, application
from bluegreen.workers import thread_count

_LOOPBACK = "127.0.0.1"
_SWITCH_S = 0.001  # Python's own 5 ms would be added to each of a request's many calls, while a stage runs


def open_workbench(
    folder: PathLike,
    *,
    browser: bool = True,
    port: int = 0,
    mirrors: Mapping[str, str] | None = None,
    jobs: int | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a study's workbench to this computer alone, until Ctrl+C.

    Args:
        folder: The study's folder, with its study.toml. Without one, the page offers to start a study there.
        browser: Open the page in the default browser.
        port: The port to listen on. 0 takes a free one.
        mirrors: Other addresses or folders by source, for a study that is started from a place's name.
        jobs: How many threads to use. None uses all cores.
        announce: Called with the page's address, which holds its token, once that can be opened.

    Returns:
        Nothing, once it is stopped.
    """
    folder = Path(folder)
    if folder.name == STUDY_FILE:
        folder = folder.parent
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a study's folder, in which its file is called {STUDY_FILE}.")
    if not (STATIC / "index.html").exists():
        raise InputError("The workbench's page is not built. In bluegreen's folder, run: pip install \".[all]\"")
    desk = Desk(folder, thread_count(jobs), mirrors)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used. Choose another, or leave it out.") from error
    folder.mkdir(parents=True, exist_ok=True)
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    app = Guard(application(desk, token), token, port)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    config.load()
    address = f"http://{_LOOPBACK}:{port}/?token={token}"
    announce(address)
    sys.setswitchinterval(_SWITCH_S)
    threading.Thread(target=desk.load, daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    desk.jobs.cancel_all()
