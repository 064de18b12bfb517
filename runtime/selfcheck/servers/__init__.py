"""Loopback servers that answer, refuse and fail as the real providers do."""

from runtime.selfcheck.servers.loopback import Fault, LoopbackServer, Received, Reply
from runtime.selfcheck.servers.provider import ProviderServer
from runtime.selfcheck.servers.replies import Say

__all__ = ["Fault", "LoopbackServer", "ProviderServer", "Received", "Reply", "Say"]
