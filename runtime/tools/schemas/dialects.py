"""What each provider's tool schemas may hold, from its structured-output documentation."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from runtime.tools.schemas.shapes import Array, Object, Parameters, Scalar, Value

_FORMATS = frozenset(
    {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
)
_OPENAI_BOUNDS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minItems", "maxItems"}
)
# Lookaround, named groups, flags, back-references, word boundaries and Unicode classes.
_FANCY_PATTERN = re.compile(r"\(\?(?!:)|\\[1-9bBkpPAZz]")
_LARGE_REPEAT = re.compile(r"\{(?:\d+,)?\d{3,},?\}")


@dataclass(frozen=True, slots=True)
class Cost:
    """What strict tools take from a request's allowance."""

    tools: int = 0
    optional: int = 0
    unions: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.tools + other.tools, self.optional + other.optional, self.unions + other.unions
        )

    def excess(self, allowance: "Cost | None") -> str | None:
        if allowance is None:
            return None
        for used, limit, what in (
            (self.tools, allowance.tools, "strict tools"),
            (self.optional, allowance.optional, "optional parameters"),
            (self.unions, allowance.unions, "parameters with a union type"),
        ):
            if used > limit:
                return f"the request would have {used} {what}, and strict mode allows {limit}"
        return None


@dataclass(frozen=True, slots=True)
class Dialect:
    # Whether strict mode takes a constraint; one that it does not goes into the description.
    takes: Callable[[str, Any], bool]
    # Why strict mode would refuse these parameters as a whole.
    objections: Callable[[Parameters], Iterator[str]]
    all_required: bool = False
    legal_key: re.Pattern[str] | None = None
    allowance: Cost | None = None


def is_plain_pattern(pattern: str) -> bool:
    return not _FANCY_PATTERN.search(pattern)


def _openai_takes(keyword: str, value: Any) -> bool:
    if keyword == "pattern":
        return is_plain_pattern(value)
    return value in _FORMATS if keyword == "format" else keyword in _OPENAI_BOUNDS


def _openai_objections(parameters: Parameters) -> Iterator[str]:
    names = [name for shape in parameters.objects() for name in shape.properties]
    enums = [s.enum for s in parameters.shapes() if isinstance(s, Scalar) and s.enum]
    nulls = sum(
        any(isinstance(s, Scalar) and s.enum for s in shape.properties[name].shapes)
        for shape in parameters.objects()
        for name in shape.gaps
    )
    literals = [*names, *parameters.recursive, *(str(m) for enum in enums for m in enum)]
    long_enums = [sum(len(str(m)) for m in enum) for enum in enums if len(enum) >= 250]
    roots = [Value((parameters.root,)), *parameters.recursive.values()]
    for used, limit, what in (
        (max(map(_depth, roots)), 10, "levels of nesting"),
        (len(names), 5_000, "properties"),
        (sum(map(len, enums)) + nulls, 1_000, "enum values"),
        (sum(map(len, literals)), 120_000, "characters of names and values"),
        (max(long_enums, default=0), 15_000, "characters in one long enum"),
    ):
        if used > limit:
            yield f"it has {used:,} {what}, and strict mode allows {limit:,}"
    if any('"' in literal or "\n" in literal for literal in literals):
        yield "a name or enum value holds a quotation mark or line break, which strict mode refuses"


def _depth(value: Value) -> int:
    depths = [0]
    for shape in value.shapes:
        if isinstance(shape, Object):
            depths.append(1 + max(map(_depth, shape.properties.values()), default=0))
        elif isinstance(shape, Array) and (inner := _depth(shape.items)):
            depths.append(1 + inner)
    return max(depths)


def _anthropic_takes(keyword: str, value: Any) -> bool:
    match keyword:
        case "pattern":
            return is_plain_pattern(value) and not _LARGE_REPEAT.search(value)
        case "format":
            return value in _FORMATS or value == "uri"
    return keyword == "minItems" and value in (0, 1)


def _anthropic_objections(parameters: Parameters) -> Iterator[str]:
    if parameters.recursive:
        yield "it is recursive, which strict mode refuses"


OPENAI = Dialect(_openai_takes, _openai_objections, all_required=True)
OPENAI_FINE_TUNED = replace(OPENAI, takes=lambda _keyword, _value: False)
ANTHROPIC = Dialect(
    _anthropic_takes,
    _anthropic_objections,
    legal_key=re.compile(r"[a-zA-Z0-9_.-]{1,64}"),
    allowance=Cost(tools=20, optional=24, unions=16),
)
