"""Takes out of a call's arguments the nulls that strict mode put there, and no others."""

from itertools import combinations, product
from typing import Any

from runtime.tools.schemas.keywords import NoStrictForm
from runtime.tools.schemas.shapes import Array, Object, Parameters, Scalar, Value, has_type


def without_gaps(arguments: Any, parameters: Parameters) -> Any:
    return _strip(arguments, Value((parameters.root,)), parameters)


def check_unambiguous(parameters: Parameters) -> None:
    """Refuse a union in which the same null is a gap to one arm and a value to another."""
    for value in parameters.values():
        for first, second in combinations(parameters.resolve(value), 2):
            if name := _clash(first, second, parameters, set()):
                raise NoStrictForm(
                    f'in a union, a null for `{name}` could mean either "left out" or null'
                )


def _strip(data: Any, value: Value, parameters: Parameters) -> Any:
    if not isinstance(data, dict | list):
        return data
    kind = Object if isinstance(data, dict) else Array
    shapes = [shape for shape in parameters.resolve(value) if isinstance(shape, kind)]
    if len(shapes) > 1:
        # A server that does not enforce strict mode may leave keys out, so exact fits go first.
        fitting = (
            s for exact in (True, False) for s in shapes if _fits(data, s, parameters, exact)
        )
        shapes = [next(fitting, shapes[0])]
    match shapes, data:
        case [Array(items=items)], list():
            return [_strip(item, items, parameters) for item in data]
        case [Object(properties=properties, gaps=gaps)], dict():
            return {
                name: _strip(item, properties[name], parameters) if name in properties else item
                for name, item in data.items()
                if item is not None or name not in gaps
            }
    return data


def _fits(data: Any, shape: Scalar | Array | Object, parameters: Parameters, exact: bool) -> bool:
    def fits(item: Any, value: Value) -> bool:
        return any(_fits(item, s, parameters, exact) for s in parameters.resolve(value))

    if isinstance(shape, Scalar):
        return has_type(data, shape.type) and (shape.enum is None or data in shape.enum)
    if isinstance(shape, Array):
        return isinstance(data, list) and all(fits(item, shape.items) for item in data)
    needed = set(shape.properties) if exact else shape.required
    if not isinstance(data, dict) or not needed <= data.keys() <= shape.properties.keys():
        return False
    # Scalars first: a tag rules out the wrong arm before anything deep is looked at.
    fields = sorted(data.items(), key=lambda field: isinstance(field[1], dict | list))
    return all(
        (item is None and name in shape.gaps) or fits(item, shape.properties[name])
        for name, item in fields
    )


def _clash(a: object, b: object, parameters: Parameters, seen: set[tuple[int, int]]) -> str | None:
    if (id(a), id(b)) in seen:
        return None
    seen.add((id(a), id(b)))
    if isinstance(a, Array) and isinstance(b, Array):
        pairs = [(a.items, b.items)]
    elif isinstance(a, Object) and isinstance(b, Object) and _look_alike(a, b, parameters):
        for name in sorted(a.gaps ^ b.gaps):
            other = (b if name in a.gaps else a).properties[name]
            if any(isinstance(s, Scalar) and s.type == "null" for s in parameters.resolve(other)):
                return name
        pairs = [(value, b.properties[name]) for name, value in a.properties.items()]
    else:
        return None
    inner = (p for x, y in pairs for p in product(parameters.resolve(x), parameters.resolve(y)))
    return next(filter(None, (_clash(x, y, parameters, seen) for x, y in inner)), None)


def _look_alike(a: Object, b: Object, parameters: Parameters) -> bool:
    if a.properties.keys() != b.properties.keys():
        return False
    for name in a.required & b.required & a.properties.keys():
        tags = [_tags(shape.properties[name], parameters) for shape in (a, b)]
        if tags[0] and tags[1] and tags[0].isdisjoint(tags[1]):
            return False
    return True


def _tags(value: Value, parameters: Parameters) -> set[Any]:
    """Every value that a place takes, or nothing when they are not listed."""
    enums = [s.enum if isinstance(s, Scalar) else None for s in parameters.resolve(value)]
    return {member for enum in enums for member in enum or ()} if all(enums) else set()
