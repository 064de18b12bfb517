"""Reads scenario files and packs. Every error names the file and the field."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from runtime.formats.errors import InputError, LimitError
from runtime.formats.fields import name_key
from runtime.formats.limits import MAX_SCENARIOS, read_limited
from runtime.formats.packs import AGENTIC_5, BUILT_IN_PACKS, Pack, PackScenario, built_in_scenario
from runtime.messages import Image
from runtime.providers.images import load_image
from runtime.scenarios.mistakes import find_mistakes
from runtime.scenarios.scenario import Scenario, ScenarioPack
from runtime.scenarios.spec import (
    CallSpec,
    Expectation,
    FileTexts,
    ScenarioSpec,
    Spec,
    TurnSpec,
)
from runtime.scenarios.yamltext import Document, Place, read_yaml

DEFAULT_PACK = AGENTIC_5.id
MAX_PACK_ID_LENGTH = 100
SUFFIXES = (".yaml", ".yml")

_ENTRY_FIELDS = {"id", "title", "tool_backed", "tests", "good_behaviour", "failure_signal"}
_SPEC_BY_PARENT: Mapping[str, type[Spec]] = {
    "": ScenarioSpec,
    "turns": TurnSpec,
    "expect": Expectation,
    "called": CallSpec,
    "not_called": CallSpec,
}
_PROBLEMS = {
    "missing": "is missing",
    "string_type": "must be text",
    "string_too_short": "must not be empty",
    "too_short": "must not be empty",
    "tuple_type": "must be a list",
    "dict_type": "must be a mapping of names to values",
    "model_type": "must be a mapping of fields to values",
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
}


def load_pack(name_or_folder: str | Path = DEFAULT_PACK) -> ScenarioPack:
    """A built-in pack by name, or a folder of scenario files. A `Path` is always a folder."""
    if name_or_folder == DEFAULT_PACK:
        return _built_in()
    if name_or_folder in BUILT_IN_PACKS:
        raise InputError(
            f'The pack "{name_or_folder}" can be judged but not run: only its first five '
            f'scenarios, "{DEFAULT_PACK}", are built into this runtime.'
        )
    folder = Path(name_or_folder)
    scenarios = _load_folder(folder)
    pack_id = folder.resolve().name.strip()[:MAX_PACK_ID_LENGTH] or "pack"
    if name_key(pack_id) in BUILT_IN_PACKS:
        raise InputError(f"{folder}: a pack is named after its folder, and that name is taken.")
    return ScenarioPack(Pack(id=pack_id, scenarios=tuple(s.entry for s in scenarios)), scenarios)


def load_scenario(path: Path) -> Scenario:
    document = read_yaml(read_limited(path), str(path))
    match document.data:
        case {"id": str(name), **rest} if not rest and AGENTIC_5.find(name):
            return _built_in().scenario(name)
    try:
        spec = ScenarioSpec.model_validate(document.data)
    except ValidationError as error:
        raise document.error(*_explain(error.errors())) from error
    for place, problem in find_mistakes(spec):
        raise document.error(place, f"{problem}.")
    return Scenario(_entry(spec, document), spec, _attachments(spec, path.parent, document))


@cache
def _built_in() -> ScenarioPack:
    return ScenarioPack(AGENTIC_5, _load_folder(Path(__file__).parent / "packs" / DEFAULT_PACK))


def _load_folder(folder: Path) -> tuple[Scenario, ...]:
    scenarios = []
    owners: dict[str, Path] = {}
    for path in _scenario_files(folder):
        scenario = load_scenario(path)
        for field, name in (("id", scenario.id), ("title", scenario.entry.title)):
            if (owner := owners.setdefault(name_key(name), path)) != path:
                raise InputError(f'{path}: {field}: "{name}" is already used in {owner.name}.')
        scenarios.append(scenario)
    return tuple(scenarios)


def _scenario_files(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(
            f'{folder}: {error.strerror}. A pack is "{DEFAULT_PACK}" or a folder of scenario files.'
        ) from error
    # Editors and macOS leave hidden files with the same suffix.
    paths = [p for p in entries if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]
    if not paths:
        raise InputError(f"{folder}: holds no scenario files (*.yaml or *.yml).")
    if len(paths) > MAX_SCENARIOS:
        raise LimitError(f"{folder}: more than the limit of {MAX_SCENARIOS:,} scenarios.")
    return paths


def _explain(errors: list[ErrorDetails]) -> tuple[Place, str]:
    # A misspelt field also shows as a missing one; the spelling is the cause.
    error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
    place = tuple(key for key in error["loc"] if key != "[key]")
    if error["type"] == "extra_forbidden":
        return place, _unknown_field(place)
    if error["type"] == "too_long":
        return place, f"has more than the limit of {error['ctx']['max_length']:,} items."
    problem = _PROBLEMS.get(error["type"], error["msg"].removeprefix("Value error, "))
    return place, f"{problem}." if place else "a scenario is a mapping with id, title and turns."


def _unknown_field(place: Place) -> str:
    *parents, name = (key for key in place if isinstance(key, str))
    spec = _SPEC_BY_PARENT.get(parents[-1] if parents else "", FileTexts)
    what = "check" if spec is Expectation else "field"
    if close := get_close_matches(name[:100], spec.model_fields, n=1):
        return f'is not a known {what}. Did you mean "{close[0]}"?'
    return f"is not a known {what}. Known here: {', '.join(spec.model_fields)}."


def _entry(spec: ScenarioSpec, document: Document) -> PackScenario:
    given = spec.model_dump(include=_ENTRY_FIELDS, exclude_unset=True)
    if spec.title is not None:
        return PackScenario(**given)
    if entry := built_in_scenario(spec.id):
        return entry.model_copy(update=given)
    raise document.error(("title",), "is missing.")


def _attachments(spec: ScenarioSpec, folder: Path, document: Document) -> dict[str, Image]:
    images = {}
    for index, turn in enumerate(spec.turns):
        for name in turn.attach:
            try:
                if not (folder / name).resolve().is_relative_to(folder.resolve()):
                    raise InputError(f"{name} leads out of the pack's folder.")
                images[name] = load_image(folder / name)
            except InputError as error:
                raise document.error(("turns", index, "attach"), str(error)) from error
    return images
