"""Tool schemas as each provider needs them, and arguments as each tool needs them."""

from runtime.tools.schemas.adapt import SentSchema, adapt_schema, adapt_schemas
from runtime.tools.schemas.arguments import InvalidArguments, parse_arguments
from runtime.tools.schemas.dialects import ANTHROPIC, OPENAI, Dialect
from runtime.tools.schemas.keywords import SchemaError

__all__ = [
    "ANTHROPIC",
    "OPENAI",
    "Dialect",
    "InvalidArguments",
    "SchemaError",
    "SentSchema",
    "adapt_schema",
    "adapt_schemas",
    "parse_arguments",
]
