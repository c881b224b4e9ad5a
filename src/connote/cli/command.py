"""Turning a function into a command, with shared groups of options and a guard on its files."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import typer

from connote.errors import ConnoteError


def new_app(help_text: str) -> typer.Typer:
    # Plain help and tracebacks: loading rich would double the start-up time.
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def register(app: typer.Typer, *functions: Callable[..., None]) -> None:
    """Add commands. A parameter whose type is a dataclass stands for one option a field.

    Options named `output` or `save_...` are files to write, and may not name an input.
    """
    for function in functions:
        app.command()(_with_groups_spread(function))


def _with_groups_spread(function: Callable[..., None]) -> Callable[..., None]:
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
        built = {
            name: group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
            for name, group in groups.items()
        }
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
