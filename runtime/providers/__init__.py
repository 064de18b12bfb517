"""Models behind three wire protocols. An SDK is imported only when its model is opened."""

import os
from collections.abc import Mapping
from importlib import import_module

from runtime.formats.errors import InputError
from runtime.messages import Model
from runtime.providers.settings import (
    Provider,
    ProviderStatus,
    parse_reference,
    provider_status,
    provider_statuses,
)

__all__ = [
    "DEFAULT_MAX_RETRIES",
    "DEFAULT_TIMEOUT",
    "Provider",
    "ProviderStatus",
    "open_model",
    "parse_reference",
    "provider_status",
    "provider_statuses",
]

DEFAULT_MAX_RETRIES = 2
DEFAULT_TIMEOUT = 600.0


def open_model(
    reference: str,
    *,
    max_retries: int = DEFAULT_MAX_RETRIES,
    timeout: float = DEFAULT_TIMEOUT,
    environ: Mapping[str, str] = os.environ,
) -> Model:
    """Open a model such as "openai/gpt-5", to be used on one event loop and then closed.

    `timeout` bounds each attempt, in seconds. Raises InputError for a bad reference or setting.
    """
    provider, name = parse_reference(reference)
    if provider is Provider.SCRIPTED:
        model: Model = import_module("runtime.scripted").open_scripted(name)
        return model
    if missing := provider_status(provider, environ).missing:
        raise InputError(f"{reference} needs {missing} to be set in the environment.")

    from runtime.providers.anthropic_messages import DEFAULT_OUTPUT_TOKENS
    from runtime.providers.opening import open_remote
    from runtime.providers.output_cap import WithinOutputCap
    from runtime.providers.reasoning import DroppingStaleReasoning
    from runtime.providers.retry import Retrying

    remote = open_remote(provider, name, timeout, environ)
    reserved = DEFAULT_OUTPUT_TOKENS if provider is Provider.ANTHROPIC else None
    return Retrying(DroppingStaleReasoning(WithinOutputCap(remote, reserved)), max_retries)
