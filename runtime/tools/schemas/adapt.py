"""Chooses the form in which each tool's schema is sent: strict wherever nothing is lost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from runtime.tools.schemas.aliases import aliases_for, rename_keys, rename_properties
from runtime.tools.schemas.alternatives import alternatives, one_object
from runtime.tools.schemas.canonical import Canonical, canonical
from runtime.tools.schemas.closing import close
from runtime.tools.schemas.dialects import Cost, Dialect
from runtime.tools.schemas.keywords import Node, NoStrictForm, SchemaError
from runtime.tools.schemas.nulls import check_unambiguous, without_gaps
from runtime.tools.schemas.plain import plain_form
from runtime.tools.schemas.shapes import Parameters
from runtime.tools.schemas.strict import cost_of, strict_form


@dataclass(frozen=True, slots=True)
class SentSchema:
    """A schema as one provider gets it. `reason` says why it is not strict."""

    schema: Node
    reason: str | None = None
    _aliases: Mapping[str, str] = field(default_factory=dict)
    _with_gaps: Parameters | None = None

    @property
    def strict(self) -> bool:
        return self.reason is None

    @property
    def changes_arguments(self) -> bool:
        return bool(self._aliases or self._with_gaps)

    def restore(self, arguments: Any) -> Any:
        """Arguments written for the sent schema, as the original schema has them."""
        if self._aliases:
            arguments = rename_keys(arguments, {new: old for old, new in self._aliases.items()})
        return without_gaps(arguments, self._with_gaps) if self._with_gaps else arguments

    def disguise(self, arguments: Any) -> Any:
        """The arguments of an earlier call, under the names that this provider knows."""
        return rename_keys(arguments, self._aliases) if self._aliases else arguments


def adapt_schema(schema: Mapping[str, Any], dialect: Dialect) -> SentSchema:
    """Raises SchemaError for a schema that cannot describe a tool's parameters."""
    return adapt_schemas([schema], dialect)[0]


def adapt_schemas(
    schemas: Iterable[Mapping[str, Any]], dialect: Dialect, *, strict: bool = True
) -> list[SentSchema]:
    """The schemas of one request. Earlier ones have first claim on its strict allowance."""
    adapted, spent = [], Cost()
    for schema in schemas:
        try:
            sent = _adapt(canonical(schema), dialect, spent, strict)
        except RecursionError:
            raise SchemaError("the schema is nested too deeply.") from None
        if sent.strict:
            spent += cost_of(sent.schema)
        adapted.append(sent)
    return adapted


def _adapt(source: Canonical, dialect: Dialect, spent: Cost, strict: bool) -> SentSchema:
    root: Node = {}
    try:
        root = one_object(alternatives(source.root, source.defs))
        if not strict:
            raise NoStrictForm("strict mode is turned off")
        sent = _strict(root, source, dialect, spent)
    except NoStrictForm as objection:
        root = root or _own_properties(source)
        sent = SentSchema(plain_form(root, source.defs), f"Not strict: {objection}.")
    if dialect.legal_key and (aliases := aliases_for(sent.schema, dialect.legal_key)):
        return replace(sent, schema=rename_properties(sent.schema, aliases), _aliases=aliases)
    return sent


def _strict(root: Node, source: Canonical, dialect: Dialect, spent: Cost) -> SentSchema:
    if source.remote:
        raise NoStrictForm(f"it refers to {source.remote[0]}, which is never fetched")
    parameters = close(root, source.defs, all_required=dialect.all_required)
    schema = strict_form(parameters, dialect)
    excess = (spent + cost_of(schema)).excess(dialect.allowance)
    if objection := next(dialect.objections(parameters), excess):
        raise NoStrictForm(objection)
    if not any(shape.gaps for shape in parameters.objects()):
        return SentSchema(schema)
    check_unambiguous(parameters)
    return SentSchema(schema, _with_gaps=parameters)


def _own_properties(source: Canonical) -> Node:
    """What can still be said of a root whose unions are too many to multiply out."""
    root = source.root if isinstance(source.root, dict) else {}
    unions = [{key: root[key]} for key in ("$ref", "allOf", "anyOf", "oneOf") if key in root]
    kept: Node = {
        key: root[key] for key in ("description", "properties", "required") if key in root
    }
    return {**kept, "allOf": unions}
