"""Lifecycle: schemas and history, on the wire to servers that refuse what the real APIs refuse."""

import base64
from contextlib import AsyncExitStack, aclosing
from functools import partial
from pathlib import Path

from runtime.agent import Agent
from runtime.messages import Request, ToolSpec, UserMessage
from runtime.providers import open_model
from runtime.providers.images import image_from_bytes
from runtime.selfcheck.checks import Check, Checks, expect, expect_in
from runtime.selfcheck.servers import ProviderServer, Say
from runtime.tools.schemas import parse_arguments
from runtime.turns import State

CHECKS = Checks()

MODELS = ("openai/selfcheck", "anthropic/selfcheck", "compat/selfcheck")
ONE_PIXEL = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs="

PING = ToolSpec("ping", "Takes nothing.", {})
TAG = ToolSpec("tag", "Takes any keys.", {"properties": {"labels": {"type": "object"}}})
ASSIGN = ToolSpec(
    "assign",
    "Takes a null that matters, and may take a note.",
    {
        "type": "object",
        "properties": {"owner": {"type": ["string", "null"]}, "note": {"type": "string"}},
        "required": ["owner"],
    },
)


async def _only_the_free_form_tool_is_not_strict(reference: str, folder: Path) -> None:
    with ProviderServer(Say(calls=[("ping", {})])) as server:
        async with aclosing(open_model(reference, environ=server.environ)) as model:
            reply = await model.complete(Request("", (UserMessage("Go."),), (PING, TAG, ASSIGN)))
    tools = [tool.get("function", tool) for tool in server.received[0].json["tools"]]
    expect("strict", [tool["strict"] for tool in tools], [True, False, True])
    expect("arguments", parse_arguments(PING, reply.message.tool_calls[0].arguments), {})


CHECKS.extend(
    Check(
        f"only a free-form tool is not strict for {reference.partition('/')[0]}",
        partial(_only_the_free_form_tool_is_not_strict, reference),
    )
    for reference in MODELS
)


@CHECKS.case
async def only_the_nulls_that_strict_mode_added_are_removed(folder: Path) -> None:
    with ProviderServer(Say(calls=[("assign", {"owner": None, "note": None})])) as server:
        async with aclosing(open_model(MODELS[0], environ=server.environ)) as model:
            reply = await model.complete(Request("", (UserMessage("Go."),), (ASSIGN,)))
    arguments = parse_arguments(ASSIGN, reply.message.tool_calls[0].arguments)
    expect("arguments", arguments, {"owner": None})


@CHECKS.case
async def one_conversation_moves_through_all_three_protocols(folder: Path) -> None:
    (folder / "brief.txt").write_text("The code word is heron.")
    image = image_from_bytes(base64.b64decode(ONE_PIXEL))
    route = (*MODELS, *reversed(MODELS))
    turn_script = (Say("Reading.", [("read", {"path": "brief.txt"})]), Say("It is heron."))
    with ProviderServer(*turn_script * len(route)) as server:
        async with AsyncExitStack() as stack:
            models = {
                name: await stack.enter_async_context(
                    aclosing(open_model(name, environ=server.environ))
                )
                for name in MODELS
            }
            agent = Agent(models[route[0]], folder)
            for number, name in enumerate(route):
                agent.switch_model(models[name])
                turn = await agent.turn("What is the code word?", images=[] if number else [image])
                expect(f"turn with {name}", (turn.state, turn.failure), (State.COMPLETED, None))
                expect(f"calls with {name}", [call.ok for call in turn.tool_calls], [True])
                sent = server.received[-1].body.decode()
                expect_in(f"the image sent to {name}", sent, ONE_PIXEL)
                expect(f"results sent to {name}", sent.count("code word is heron"), number + 1)
    expect("requests, with none refused", len(server.received), 2 * len(route))
