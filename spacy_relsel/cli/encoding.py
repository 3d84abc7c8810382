"""`--encoding`, which every command has."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

Encoding = Annotated[
    str | None,
    typer.Option(help="The encoding of text files that aren't Unicode. By default it is guessed."),
]


def add_encoding_option(app: typer.Typer) -> None:
    for command in app.registered_commands:
        if command.callback:
            command.callback = _with_encoding(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            add_encoding_option(group.typer_instance)


def _with_encoding(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command with one more parameter, which typer finds in the signature."""

    @wraps(command)
    def run(*, encoding: str | None = None, **arguments: Any) -> Any:
        from ..files import assume_encoding

        with assume_encoding(encoding):
            return command(**arguments)

    option = inspect.Parameter(
        "encoding", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Encoding
    )
    vars(run)["__signature__"] = inspect.Signature(
        [*inspect.signature(command).parameters.values(), option]
    )
    return run
