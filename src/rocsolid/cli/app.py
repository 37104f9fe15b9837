"""The verbs, joined into one command."""

import re
import sys
from typing import Any

# Click and not Typer, which spends 170 ms of every run on importing pydantic.
import click

from rocsolid import __version__
from rocsolid.cli import compare, curve, explain, plot, power, report, serve, threshold
from rocsolid.cli.options import FLAGS
from rocsolid.cli.progress import progress
from rocsolid.engines.progress import reporting
from rocsolid.errors import InputError, naming_options
from rocsolid.present.terminal import Screen

BAD_INPUT = 2
_INTERRUPTED = 130
_CLOSED_PIPE = 141


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Run a verb. Click would give these failures the status of a gate not passed."""
        try:
            with naming_options(FLAGS), progress, reporting(progress.advance):
                return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
        except BrokenPipeError:
            sys.exit(_CLOSED_PIPE)
        except (InputError, OSError) as error:
            message = re.sub("^column", "Column", str(error))
        except MemoryError:
            message = "There is not enough memory. Set --memory lower, to work in slices."
        screen = Screen.of(sys.stderr)
        print(screen.styled("Error:", "red"), screen.safe(message), file=sys.stderr)
        sys.exit(BAD_INPUT)


@click.group(
    cls=_Verbs,
    commands=[
        *(report.report, curve.curve, compare.compare, threshold.threshold),
        *(plot.plot, explain.explain, power.power, serve.serve),
    ],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    },
)
@click.version_option(__version__, message="rocsolid %(version)s")
def rocsolid() -> None:
    """Exact ROC and AUC analysis of a file of labels and scores.

    \b
    Example:
      rocsolid report scores.csv

    FILE is CSV or other text, Parquet, Arrow, JSON Lines or a workbook, compressed or not. It may
    be several files, a glob, or - for standard input.

    Exit status: 0 fine, 1 a gate not passed, 2 bad input.
    """
