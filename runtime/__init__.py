"""The agent runtime: it acts, or says exactly why it cannot.

Names are imported on first use, so that `runtime.formats` stays light.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runtime.agent import Agent
    from runtime.budget import Budget
    from runtime.contract import Contract
    from runtime.failures import Failure, FailureKind
    from runtime.formats.errors import InputError
    from runtime.ledger import CallRecord, Outcome
    from runtime.messages import Model, ToolSpec, Usage
    from runtime.permissions import Permissions
    from runtime.providers import open_model
    from runtime.providers.images import load_image
    from runtime.session import Session
    from runtime.tools.base import Tool, ToolContext, ToolError
    from runtime.tools.builtin import BUILTIN_TOOLS
    from runtime.turns import Reason, State, TurnResult

__all__ = [
    "BUILTIN_TOOLS",
    "Agent",
    "Budget",
    "CallRecord",
    "Contract",
    "Failure",
    "FailureKind",
    "InputError",
    "Model",
    "Outcome",
    "Permissions",
    "Reason",
    "Session",
    "State",
    "Tool",
    "ToolContext",
    "ToolError",
    "ToolSpec",
    "TurnResult",
    "Usage",
    "load_image",
    "open_model",
]

_HOMES = {
    "Agent": "agent",
    "Budget": "budget",
    "Contract": "contract",
    "Failure": "failures",
    "FailureKind": "failures",
    "InputError": "formats.errors",
    "CallRecord": "ledger",
    "Outcome": "ledger",
    "Model": "messages",
    "ToolSpec": "messages",
    "Usage": "messages",
    "Permissions": "permissions",
    "open_model": "providers",
    "load_image": "providers.images",
    "Session": "session",
    "Tool": "tools.base",
    "ToolContext": "tools.base",
    "ToolError": "tools.base",
    "BUILTIN_TOOLS": "tools.builtin",
    "Reason": "turns",
    "State": "turns",
    "TurnResult": "turns",
}

if not TYPE_CHECKING:  # A checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
