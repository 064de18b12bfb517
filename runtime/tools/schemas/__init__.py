"""Tool schemas as each provider needs them, and arguments as each tool needs them."""

from runtime.tools.schemas.arguments import InvalidArguments, parse_arguments

__all__ = ["InvalidArguments", "parse_arguments"]
