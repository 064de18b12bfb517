"""Builds each provider's model from the environment."""

from collections.abc import Mapping
from pathlib import Path

from runtime.formats.errors import InputError
from runtime.providers.anthropic_messages import AnthropicMessages
from runtime.providers.chat import ChatCompletions
from runtime.providers.credentials import ApiKey, Credentials
from runtime.providers.remote import RemoteModel
from runtime.providers.responses import Responses
from runtime.providers.sdks import AnthropicSdk, OpenAiSdk, Sdk
from runtime.providers.settings import Provider
from runtime.providers.transport import Route
from runtime.providers.wire import Wire

_DEFAULT_URLS = {
    Provider.OPENAI: "https://api.openai.com/v1",
    Provider.ANTHROPIC: "https://api.anthropic.com",
}


def open_remote(
    provider: Provider, name: str, timeout: float, environ: Mapping[str, str]
) -> RemoteModel:
    prefix = provider.upper()
    address = environ.get(f"{prefix}_BASE_URL", "").strip() or _DEFAULT_URLS[provider]
    route = Route.to(address, f"{prefix}_BASE_URL", environ)
    window = _context_window(f"{prefix}_CONTEXT_WINDOW", environ)
    key = ApiKey(f"{prefix}_API_KEY", environ)
    credentials: Credentials = key
    wire: Wire
    sdk: Sdk
    if provider is Provider.ANTHROPIC:
        wire, sdk = AnthropicMessages(name), AnthropicSdk(route, key.value)
    elif provider is Provider.OPENAI:
        if oauth_file := environ.get("OPENAI_OAUTH_FILE", "").strip():
            from runtime.providers.oauth import OAuthFile

            credentials = OAuthFile(Path(oauth_file), timeout, environ)
        wire, sdk = Responses(name), OpenAiSdk(route, third_party=False)
    else:
        strict = environ.get("COMPAT_STRICT_TOOLS", "").lower() not in ("0", "false", "no", "off")
        wire, sdk = ChatCompletions(name, strict=strict), OpenAiSdk(route, third_party=True)
    return RemoteModel(f"{provider}/{name}", window, wire, sdk, credentials, timeout)


def _context_window(variable: str, environ: Mapping[str, str]) -> int | None:
    text = environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} must be a number of tokens, such as 32768.")
    return int(text) if text else None
