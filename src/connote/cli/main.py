"""The `connote` command. Its modules import the library only once a command runs."""

import atexit
import gc
import os
import sys
import warnings
from typing import Annotated

import typer

import connote
from connote.cli import change, demo, regression, report, turing, vectors
from connote.cli.command import new_app, register
from connote.cli.output import printable
from connote.errors import ConnoteError, ConnoteWarning

app = new_app(
    "What does a word mean, to whom, when, and how sure are we?\n\n"
    "Start with `connote demo`. `connote COMMAND --help` gives examples."
)
register(
    app,
    demo.demo,
    regression.regress,
    regression.neighbors,
    regression.contrast,
    regression.scan,
    vectors.train,
    vectors.similar,
    vectors.scale,
    *change.COMMANDS,
    *report.COMMANDS,
)
app.add_typer(turing.app, name="turing")


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    if version:
        print(f"connote {connote.__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A failure is one message; warnings follow a result as notes."""
    if arguments is None:
        # Importing makes many lasting objects. Searching them for garbage, then and at exit, would
        # take a third of a short command's time.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConnoteWarning)
        try:
            app(arguments, prog_name="connote")
        except ConnoteError as error:
            sys.exit(printable(f"Error: {error}"))
        except MemoryError:
            sys.exit("Error: out of memory. Use fewer dimensions, a subset, or a rarer target.")
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except SystemExit as done:
            if done.code:
                raise
    for note in dict.fromkeys(str(warning.message) for warning in caught):
        print(printable(f"Note: {note}"), file=sys.stderr)
