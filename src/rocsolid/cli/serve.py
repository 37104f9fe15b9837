"""`rocsolid serve`."""

import gc

import click

from rocsolid.cli.progress import progress


@click.command
@click.argument("file", required=False)
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--no-open", is_flag=True, help="Do not open the browser.")
def serve(file: str | None, port: int | None, no_open: bool) -> None:
    """Open the calculator page. It runs on this machine, and the data stays here.

    \b
    Example:
      rocsolid serve scores.csv
    """
    from rocsolid.web import serve as serve_page

    progress.stop()
    gc.set_threshold(2000)  # A server lives long enough to need its garbage collected.
    serve_page(file, port, not no_open)
