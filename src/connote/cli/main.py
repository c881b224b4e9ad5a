"""The `connote` command. Its modules import the library only once a command runs."""

import atexit
import dataclasses
import functools
import gc
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import connote
from connote.cli import change, demo, regression, robustness, tables, turing, vectors
from connote.cli.output import discard_output, printable, set_encodings
from connote.errors import ConnoteError, ConnoteWarning


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Warnings follow its result as notes, or precede its one message of failure."""
    if arguments is None:
        # Importing makes many lasting objects. Searching them for garbage, then and at exit, would
        # take a third of a short command's time.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        set_encodings()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConnoteWarning)
        try:
            _run(arguments)
        finally:
            for note in dict.fromkeys(str(warning.message) for warning in caught):
                print(printable(f"Note: {note}"), file=sys.stderr)


def _run(arguments: list[str] | None) -> None:
    try:
        try:
            # On Windows, Typer would replace the target immigr* by the files that match it.
            _app()(arguments, prog_name="connote", windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except ConnoteError as error:
        sys.exit(printable(f"Error: {error}"))
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer dimensions, a subset, or a rarer target.")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        discard_output()
    except OSError as error:
        discard_output()
        failed = f"use {error.filename}" if error.filename else "write the result"
        sys.exit(printable(f"Error: Cannot {failed}: {error.strerror or error}."))
    except SystemExit as done:
        if done.code:
            raise


def _version(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    if version:
        print(f"connote {connote.__version__}")
        raise typer.Exit


def _app() -> typer.Typer:
    app = _group(
        "What does a word mean, to whom, when, and how sure are we?\n\n"
        "Start with `connote demo`. `connote COMMAND --help` gives examples.",
        demo.demo,
        regression.regress,
        regression.neighbors,
        regression.contrast,
        regression.scan,
        vectors.train,
        vectors.similar,
        vectors.scale,
        tables.regress_scores,
        change.trend,
        change.changed,
        tables.table,
        robustness.robustness,
        regression.report,
    )
    app.add_typer(_group(turing.HELP, turing.tally, turing.build, turing.score), name="turing")
    app.callback(invoke_without_command=True)(_version)
    return app


def _group(help_text: str, *commands: Callable[..., None]) -> typer.Typer:
    # Plain help and tracebacks: loading rich would double the start-up time.
    app = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for function in commands:
        app.command()(_as_command(function))
    return app


def _as_command(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass stands for one option a field.

    Options named `output` or `save_...` are files to write, and may not name an input.
    """
    groups: dict[str, Any] = {}
    spread: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        else:
            spread.append(parameter)
    # The help lists a command's own options first, then the shared ones, the longest group last.
    for group in sorted(groups.values(), key=lambda group: len(dataclasses.fields(group))):
        spread += inspect.signature(group).parameters.values()

    @functools.wraps(function)
    def command(**values: Any) -> None:
        _check_outputs(values)
        built = {}
        for name, group in groups.items():
            own = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            built[name] = group(**own)
        function(**values, **built)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
    command.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return command


def _check_outputs(values: Mapping[str, Any]) -> None:
    """Refuse, before any work, a file that could not be written or would destroy an input."""
    written = {name for name in values if name == "output" or name.startswith("save_")}
    outputs = [Path(values[name]).expanduser().resolve() for name in written if values[name]]
    if not outputs:
        return
    inputs = [file for name in values.keys() - written for file in _files_named(values[name])]
    for output in outputs:
        if outputs.count(output) > 1:
            raise ConnoteError(
                f"Two results would both be written to {output}. Name one otherwise."
            )
        if not output.parent.is_dir():
            raise ConnoteError(f"Cannot write {output}: the folder {output.parent} does not exist.")
        if output.is_file() and any(map(output.samefile, inputs)):
            raise ConnoteError(f"{output} is an input, and would be overwritten. Use another name.")


def _files_named(value: Any) -> Iterator[Path]:
    """The existing files that an argument could mean: itself, a folder's files or a glob's."""
    import glob

    for text in value if isinstance(value, list | tuple) else [value]:
        if isinstance(text, str | Path) and 0 < len(str(text)) < 4_000:
            whole = str(Path(text).expanduser())
            # "words.dic:category" names a file too.
            patterns = [glob.escape(name) for name in (whole, whole.rpartition(":")[0]) if name]
            if whole != ".":  # as a target, "." means whole documents
                patterns += [whole, f"{glob.escape(whole)}/**"]
            for pattern in patterns:
                yield from filter(Path.is_file, map(Path, glob.iglob(pattern, recursive=True)))  # noqa: PTH207
