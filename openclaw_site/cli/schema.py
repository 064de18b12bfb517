"""`openclaw-parity schema`: how a JSON Schema would be sent as a tool's parameters."""

import json
from pathlib import Path
from typing import Any

import click

from runtime.formats.errors import InputError
from runtime.formats.limits import read_limited


@click.command("schema")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--provider",
    type=click.Choice(["openai", "anthropic"]),
    default="openai",
    show_default=True,
    help="Whose rules to apply. compat/ models get OpenAI's form.",
)
def command(file: Path, provider: str) -> None:
    """Show how the JSON Schema in FILE would be sent as a tool's parameters.

    Prints {"strict", "schema", "reason"}; the reason says why a schema is not strict.
    """
    from runtime.tools.schemas import ANTHROPIC, OPENAI, SchemaError, adapt_schema

    try:
        sent = adapt_schema(_read(file), OPENAI if provider == "openai" else ANTHROPIC)
    except SchemaError as error:
        raise InputError(f"{file}: {error}") from error
    result = {"strict": sent.strict, "schema": sent.schema, "reason": sent.reason}
    click.echo(json.dumps(result, indent=2))


def _read(file: Path) -> dict[str, Any]:
    data = read_limited(file)
    try:
        schema = json.loads(data, object_pairs_hook=_without_repeats)
        json.dumps(schema, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid JSON: {error}.") from error
    if not isinstance(schema, dict):
        raise InputError(f"{file}: a tool's schema must be a JSON object.")
    for wrapper in ("parameters", "input_schema", "inputSchema", "function"):
        if wrapper in schema and "properties" not in schema:
            raise InputError(f"{file}: this is a whole tool. Give only its parameters' schema.")
    return schema


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} appears twice, with different values")
    return found
