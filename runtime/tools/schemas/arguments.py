"""Checks a call's arguments against the tool's own schema."""

import json
from typing import Any

from jsonschema import Draft202012Validator

from runtime.messages import ToolSpec


class InvalidArguments(ValueError):
    """The message is written for the model, so that it can correct the call."""


def parse_arguments(tool: ToolSpec, text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise InvalidArguments(f"The arguments are not JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise InvalidArguments("The arguments must be a JSON object.")
    for problem in Draft202012Validator(tool.parameters).iter_errors(arguments):
        raise InvalidArguments(problem.message)
    return arguments
