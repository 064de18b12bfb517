"""`update_plan`. The plan is simply the arguments of the last such call in the ledger."""

from collections.abc import Iterable, Sequence

from runtime.ledger import CallRecord
from runtime.messages import ToolSpec
from runtime.tools.base import Arguments, Tool, ToolContext, parameters, string

Plan = Sequence[Arguments]
COMPLETED = "completed"


def open_steps(plan: Plan) -> int:
    return sum(step["status"] != COMPLETED for step in plan)


def last_plan(calls: Iterable[CallRecord]) -> Plan | None:
    plan = None
    for call in calls:
        if call.name == UPDATE_PLAN.name and call.valid and not isinstance(call.arguments, str):
            plan = call.arguments.get("plan")
    return plan


async def _update_plan(arguments: Arguments, context: ToolContext) -> str:
    plan = arguments["plan"]
    return f"Plan recorded; {open_steps(plan)} of {len(plan)} steps are open."


_STEP = parameters(
    {
        "step": string("What to do"),
        "status": {"type": "string", "enum": ["pending", "in_progress", COMPLETED]},
    }
)
UPDATE_PLAN = Tool(
    ToolSpec(
        "update_plan",
        "Record the steps of a long task and their status. This does none of the work.",
        parameters({"plan": {"type": "array", "items": _STEP}}),
    ),
    _update_plan,
    mutating=False,
)
