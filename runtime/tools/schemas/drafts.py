"""Finds which draft of JSON Schema a schema is written in, and validates by that draft."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import regex
from jsonschema import (
    Draft3Validator,
    Draft4Validator,
    Draft201909Validator,
    Draft202012Validator,
    ValidationError,
    validators,
)
from jsonschema.exceptions import best_match
from referencing import Registry

from runtime.tools.schemas.keywords import SchemaError

# jsonschema makes its validator classes at run time, and gives them no usable type.
Draft = Any

PATTERN_SECONDS = 1.0


def draft_of(schema: Mapping[str, Any]) -> Draft:
    """The draft that `$schema` names or, without it, the newest in which the schema is valid."""
    if not isinstance(schema.get("$schema", ""), str):
        raise SchemaError("not a valid JSON Schema: $schema must be a string.")
    named: Draft = validators.validator_for(schema, default=None)  # type: ignore[arg-type]
    if named is Draft3Validator:
        raise SchemaError("JSON Schema draft 3 is not supported. Use draft 4 or later.")
    drafts: list[Draft] = [named] if named else []
    problems = []
    for draft in drafts or [Draft202012Validator, Draft201909Validator, Draft4Validator]:
        problem = best_match(draft(draft.META_SCHEMA).iter_errors(schema))
        if problem is None:
            return draft
        problems.append(problem)
    # Where a keyword has several legal forms, the first is the usual one.
    first = (problems[0].context or problems)[0]
    raise SchemaError(f"not a valid JSON Schema: at {first.json_path}, {first.message[:200]}.")


def validator_of(schema: Mapping[str, Any]) -> Any:
    # Left in, `$schema` would switch back to the stock validator at a reference to the root.
    body = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
    # An empty registry, because the default one fetches remote references.
    return _with_patterns(draft_of(schema))(body, registry=Registry())


@cache
def _with_patterns(draft: Draft) -> Draft:
    return validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    r"""Schemas use `\p{L}` and `(?<name>…)`, which `re` lacks. `regex` also has a time limit."""
    if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_SECONDS):
        yield ValidationError(f"{value!r} does not match {pattern!r}")
