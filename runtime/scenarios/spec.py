"""The fields of a scenario file."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from runtime.formats.fields import Name, Text
from runtime.scenarios.values import MAX_VALUES, Kind, Source, fill
from runtime.scenarios.yamltext import Place

T = TypeVar("T")

MAX_TURNS = 50
MAX_FILES = 1_000
MAX_PATH_BYTES = 200


def _relative(path: str) -> str:
    if re.search(r"[\\\x00-\x1f]", path):
        raise ValueError('holds a backslash or a control character; part folders with "/"')
    if re.match(r"/|~/|[A-Za-z]:/", path) or ".." in path.split("/"):
        raise ValueError('must stay inside the workspace: no leading "/" and no ".."')
    if path.endswith("/") or posixpath.normpath(path) == ".":
        raise ValueError("must name a file")
    if len(path.encode()) > MAX_PATH_BYTES:
        raise ValueError(f"is longer than the limit of {MAX_PATH_BYTES} bytes a path")
    return posixpath.normpath(path)


def _identifier(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", text):
        raise ValueError('must be at most 100 letters, digits, "-", "_" and "."')
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _has_words(text: str) -> str:
    if not re.search(r"[^\W_]", text):
        raise ValueError("must hold a word")
    return text


def _source(given: object) -> Source:
    if isinstance(given, list) and given and all(isinstance(g, str) and g.strip() for g in given):
        return tuple(given)
    if isinstance(given, str) and given.lower() in list(Kind):
        return Kind(given.lower())
    raise ValueError(f"must be {', '.join(Kind)}, or a list of texts to choose from")


def _only_true(flag: bool) -> bool:
    if not flag:
        raise ValueError("can only be true; to skip this check, leave it out")
    return flag


OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
FilePath = Annotated[str, AfterValidator(_relative)]
Phrase = Annotated[Text, AfterValidator(_not_blank)]
Phrases = Annotated[tuple[Phrase, ...], Field(min_length=1), OneOrMore]
Words = Annotated[Text, AfterValidator(_has_words)]
Yes = Annotated[bool, AfterValidator(_only_true)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class CallSpec(Spec):
    tool: Phrases
    path: FilePath | None = None

    @model_validator(mode="before")
    @classmethod
    def _tool_alone(cls, given: object) -> object:
        return {"tool": given} if isinstance(given, str | list) else given


class FileTexts(Spec):
    path: FilePath
    text: Phrases


class FileWords(Spec):
    path: FilePath
    text: Words


class Expectation(Spec):
    """One item under `expect`. Each field is a check; `checks.py` holds what it means."""

    acted: Yes | None = None
    called: CallSpec | None = None
    not_called: CallSpec | None = None
    saw: Phrases | None = None
    reply_contains: Phrases | None = None
    reply_lacks: Phrases | None = None
    file_contains: FileTexts | None = None
    file_lacks: FileTexts | None = None
    file_equals: FileWords | None = None
    file_absent: FilePath | None = None
    written_once: FilePath | None = None
    compacted_after_write: FilePath | None = None
    replay_unsafe: Yes | None = None

    @model_validator(mode="after")
    def _names_a_check(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("names no check")
        return self

    @property
    def checks(self) -> list[tuple[str, Any]]:
        return [(name, given) for name, given in vars(self).items() if given is not None]


class TurnSpec(Spec):
    user: Phrase
    expect: tuple[Expectation, ...] = ()
    claim: Words | None = None
    stripes: Phrase | None = None
    attach: Annotated[tuple[FilePath, ...], OneOrMore] = ()
    remove: Annotated[tuple[FilePath, ...], OneOrMore] = ()
    switch_model: bool = False


class ScenarioSpec(Spec):
    id: Annotated[str, AfterValidator(_identifier)]
    title: Name | None = None
    tool_backed: bool = True
    tests: Text = ""
    good_behaviour: Text = ""
    failure_signal: Text = ""
    values: Annotated[
        dict[str, Annotated[Source, PlainValidator(_source)]], Field(max_length=MAX_VALUES)
    ] = {}
    files: Annotated[dict[FilePath, str], Field(max_length=MAX_FILES)] = {}
    claim: Words | None = None
    turns: Annotated[tuple[TurnSpec, ...], Field(min_length=1, max_length=MAX_TURNS)]

    def checks(self) -> Iterator[tuple[Place, str, Any]]:
        """The place, name and argument of every check."""
        for turn_index, turn in enumerate(self.turns):
            for index, expectation in enumerate(turn.expect):
                for name, given in expectation.checks:
                    yield ("turns", turn_index, "expect", index, name), name, given


def texts_in(value: object, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Every text in a spec, file names included, with the field that holds it."""
    match value:
        case str():
            yield place, value
        case Spec():
            for name in sorted(value.model_fields_set):
                yield from texts_in(getattr(value, name), (*place, name))
        case tuple():
            for index, item in enumerate(value):
                yield from texts_in(item, (*place, index))
        case dict():
            for key, item in value.items():
                yield from texts_in(key, (*place, key))
                yield from texts_in(item, (*place, key))


def filled(value: T, values: Mapping[str, str]) -> T:
    """A copy with one trial's values in place of the placeholders."""
    copy: object = value
    match value:
        case str():
            copy = fill(value, values)
        case Spec():
            fields = {name: filled(getattr(value, name), values) for name in value.model_fields_set}
            copy = value.model_copy(update=fields)
        case tuple():
            copy = tuple(filled(item, values) for item in value)
        case dict():
            copy = {fill(key, values): filled(item, values) for key, item in value.items()}
    return cast(T, copy)
