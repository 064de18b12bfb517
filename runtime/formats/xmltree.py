"""XML from outside, read into a tree with entities refused and the work bounded."""

import codecs
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from runtime.formats.errors import InputError, LimitError

MAX_DEPTH = 100
MAX_ELEMENTS = 600_000


class _BoundedBuilder:
    """Stops at the element that passes a limit, so a refusal never costs a full parse."""

    def __init__(self, name: str, limited_tag: str, tag_limit: int) -> None:
        self.tree = TreeBuilder()
        self._name, self._limited_tag, self._tag_limit = name, limited_tag, tag_limit
        self._depth = self._elements = self._limited = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        self._limited += tag == self._limited_tag
        if self._depth > MAX_DEPTH:
            raise self._past(f"{MAX_DEPTH} levels of nesting")
        if self._elements > MAX_ELEMENTS:
            raise self._past(f"{MAX_ELEMENTS:,} XML elements")
        if self._limited > self._tag_limit:
            raise self._past(f"{self._tag_limit:,} <{tag}> elements")
        self.tree.start(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(tag)

    def doctype(self, _root: str, system: str | None, _public: str | None, subset: bool) -> None:
        if system or subset:
            raise InputError(
                f"{self._name}: its DOCTYPE declares or imports XML entities, which are refused. "
                "Send the report as the test runner wrote it."
            )

    def _past(self, limit: str) -> LimitError:
        return LimitError(f"{self._name}: past the limit of {limit} a report.")


def read_tree(data: bytes, name: str, limited_tag: str, tag_limit: int) -> Element:
    builder = _BoundedBuilder(name, limited_tag, tag_limit)
    # PowerShell re-saves a file as UTF-16 and leaves its declaration saying UTF-8.
    resaved = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    parser = expat.ParserCreate("UTF-16" if resaved else None)
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = builder.doctype
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.tree.data
    try:
        parser.Parse(data, True)
    except InputError:
        raise
    except expat.ExpatError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.offset + 1}: not valid XML: "
            f"{expat.ErrorString(error.code)}."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{name}, line 1: declares an encoding that cannot be read. Save it as UTF-8."
        ) from error
    return builder.tree.close()
