"""Model references, and what the environment says about each provider. Imports no SDK."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from runtime.formats.errors import InputError


class Provider(StrEnum):
    OPENAI = "openai"
    ANTHROPIC = "anthropic"
    COMPAT = "compat"
    SCRIPTED = "scripted"


# A provider can be used once any one of its variables is set.
_NEEDS = {
    Provider.OPENAI: ("OPENAI_API_KEY", "OPENAI_OAUTH_FILE"),
    Provider.ANTHROPIC: ("ANTHROPIC_API_KEY",),
    Provider.COMPAT: ("COMPAT_BASE_URL",),
    Provider.SCRIPTED: (),
}


@dataclass(frozen=True, slots=True)
class ProviderStatus:
    """`missing` names the variable to set, such as "ANTHROPIC_API_KEY"."""

    provider: Provider
    missing: str | None

    @property
    def configured(self) -> bool:
        return self.missing is None


def parse_reference(reference: str) -> tuple[Provider, str]:
    """Split "compat/org/model" into its provider and the name that the provider knows."""
    prefix, _, name = reference.partition("/")
    if prefix not in _NEEDS or not name.strip() or not name.isprintable():
        forms = ", ".join(f"{provider}/NAME" for provider in Provider)
        raise InputError(f"{reference!r} is not a model reference. Use one of {forms}.")
    return Provider(prefix), name


def provider_status(provider: Provider, environ: Mapping[str, str] = os.environ) -> ProviderStatus:
    needs = _NEEDS[provider]
    met = not needs or any(environ.get(name, "").strip() for name in needs)
    return ProviderStatus(provider, None if met else " or ".join(needs))


def provider_statuses(environ: Mapping[str, str] = os.environ) -> tuple[ProviderStatus, ...]:
    return tuple(provider_status(provider, environ) for provider in Provider)
