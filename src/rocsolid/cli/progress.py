"""A spinner on standard error, for work that turns out to be long."""

import sys
import threading
from typing import TYPE_CHECKING

from rocsolid.present.terminal import Screen

if TYPE_CHECKING:
    from rich.progress import Progress as Display

_PATIENCE_SECONDS = 1.0


class Progress:
    """Shows the current step once a command has run for a while, and only on a terminal."""

    def __init__(self) -> None:
        self.text = ""
        self._display: Display | None = None
        self._timer: threading.Timer | None = None
        self._has_explained_compiling = False

    def __enter__(self) -> None:
        self.text, self._has_explained_compiling = "Starting", False
        if sys.stderr.isatty():
            self._timer = threading.Timer(_PATIENCE_SECONDS, self._show)
            self._timer.daemon = True
            self._timer.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def step(self, text: str) -> None:
        self.text = Screen.of(sys.stderr).safe(text)

    def advance(self, stage: str, done: int, total: int) -> None:
        self.step(f"{stage}: {min(done / max(total, 1), 1):.0%}")

    def explain_compiling(self) -> None:
        if not self._has_explained_compiling:
            self._has_explained_compiling = True
            print("Compiling for this machine. Later runs skip this wait.", file=sys.stderr)

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
        if self._display is not None:
            self._display.stop()
        self._timer = self._display = None

    def _show(self) -> None:
        from rich.console import Console
        from rich.progress import Progress as Display
        from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

        screen = Screen.of(sys.stderr)
        display = Display(
            SpinnerColumn("dots" if screen.has_unicode else "line"),
            TextColumn("{task.fields[progress].text}", markup=False),
            TimeElapsedColumn(),
            console=Console(file=sys.stderr, color_system="auto" if screen.colour else None),
            transient=True,
            redirect_stdout=False,
        )
        # The task reads the step as it draws, so none is lost while this thread starts.
        display.add_task("", total=None, progress=self)
        display.start()
        self._display = display


progress = Progress()
