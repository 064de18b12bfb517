"""`exec`: a shell command, with caps on its time and its output."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import cast

from runtime.messages import ToolSpec
from runtime.tools.base import Arguments, Tool, ToolContext, ToolError, parameters, string
from runtime.tools.sandbox import ENVIRONMENT, confined

MAX_OUTPUT_BYTES = 2**20
# An elevated command gets these of the host's variables, and so never a provider's key.
HOST_VARIABLES = ("PATH", "HOME", "LANG", "USER", "TMPDIR", "TZ")
DRAIN_SECONDS = 1.0

# On the host, a watcher waits for our end of a pipe to close, as it does even if we get SIGKILL,
# and then kills the command's process group.
_TETHERED = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$0" 3<&-
"""


class _Capture(asyncio.SubprocessProtocol):
    """Collects output, and tells the shell's exit apart from the end of its pipe."""

    def __init__(self) -> None:
        self.output = bytearray()
        self.flooded = False
        self.over = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if len(self.output) < MAX_OUTPUT_BYTES:
            self.output += cast("bytes", data)
        else:
            self.flooded = True
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _exec(arguments: Arguments, context: ToolContext) -> str:
    command = arguments["command"]
    if "\0" in command:
        raise ToolError("A command cannot hold a null character.")
    if context.elevated:
        program = ["/bin/sh", "-c", _TETHERED, command]
        environment = {name: os.environ[name] for name in HOST_VARIABLES if name in os.environ}
    else:
        program, environment = confined(command, context), ENVIRONMENT
    capture = _Capture()
    start = asyncio.get_running_loop().subprocess_exec(
        lambda: capture,
        *program,
        env=environment,
        cwd=context.workspace,
        stdin=asyncio.subprocess.PIPE if context.elevated else asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,
    )
    # Shielded, because a cancelled start would kill the shell and leave its children running.
    starting = asyncio.ensure_future(start)
    try:
        await asyncio.shield(starting)
        in_time = await _within(context.command_seconds, capture.over)
    finally:
        # Nothing that the command started outlives the call, even when the turn is cancelled.
        process, _ = await starting
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.get_pid(), signal.SIGKILL)
        await _within(DRAIN_SECONDS, capture.drained)
        process.close()
    output = capture.output.decode(errors="replace")
    if not in_time:
        raise ToolError(f"Stopped at the time limit of {context.command_seconds:g} s.\n{output}")
    if capture.flooded:
        raise ToolError(f"Stopped at the output limit, {MAX_OUTPUT_BYTES:,} bytes.\n{output}")
    if status := process.get_returncode():
        raise ToolError(f"Exit status {status}.\n{output}")
    return output or "(no output)"


EXEC = Tool(
    ToolSpec(
        "exec",
        "Run a shell command in the workspace, and get its output.",
        parameters({"command": string("A command for /bin/sh")}),
    ),
    _exec,
)
