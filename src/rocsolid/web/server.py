"""Start the server."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress

import numpy as np
import uvicorn

from rocsolid.api.roc import roc
from rocsolid.api.visuals.page_view import View
from rocsolid.errors import InputError, option, shown
from rocsolid.measures.rates import Setting
from rocsolid.web.app import create_app
from rocsolid.web.datasets import GivenFile
from rocsolid.web.store import Store

DEFAULT_PORT = 8765


def serve(
    file: str | os.PathLike[str] | None = None, port: int | None = None, open_browser: bool = True
) -> None:
    """Serve the calculator on loopback until interrupted, and print its address.

    The page opens on `file`, if one is given. Without a `port`, 8765 is taken if it is free.
    """
    store, fragment = Store(), ""
    if file is not None:
        # The key is after the "#", so only someone who has this address can reach the file.
        fragment = f"#file={store.pin(GivenFile.of(os.fspath(file)))}"
    with _listen(port) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/{fragment}"
        config = uvicorn.Config(create_app(store), log_level="warning", timeout_graceful_shutdown=1)
        print(f"The calculator is at {address}\nPress Ctrl-C to stop it.", flush=True)
        threading.Thread(target=_warm_up, daemon=True).start()
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(DEFAULT_PORT)
    # asyncio turns off the delay of small replies only where the protocol is named.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port or 0))
        listener.listen()
    except (OSError, OverflowError) as error:
        listener.close()
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot listen on port {shown(port)}: {reason}. Choose another with {option('port')}."
        ) from None
    return listener


def _warm_up() -> None:
    """Load the kernels that a large upload needs while its owner is still looking for the file."""
    scores = np.random.default_rng(0).random((2, 100_000))
    view = View(roc(scores[0] < scores[1], scores[1]))
    view.drawing(0)
    view.choice(view.line(0), "youden", Setting())
