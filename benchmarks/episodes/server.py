"""A Chat Completions server that asks for brief.txt and then repeats what it was sent.

It speaks just enough HTTP to cost next to nothing, in a process of its own, on loopback.
"""

import asyncio
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_READ = {"name": "read", "arguments": '{"path": "brief.txt"}'}


@dataclass
class Traffic:
    calls: int = 0
    first_request: float = 0.0
    last_reply: float = 0.0

    @property
    def seconds(self) -> float:
        return self.last_reply - self.first_request


@dataclass(frozen=True)
class Server:
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def traffic(self) -> Traffic:
        """The calls since this was last asked."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/traffic")
            return Traffic(**json.load(connection.getresponse()))


@contextmanager
def model_server(latency: float = 0.0) -> Iterator[Server]:
    command = [sys.executable, __file__, str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None
            yield Server(int(process.stdout.readline()))
        finally:
            process.terminate()


def _completion(request: dict[str, Any]) -> dict[str, Any]:
    last = request["messages"][-1]
    message: dict[str, Any]
    if last["role"] == "tool":
        message, finish = {"content": last["content"]}, "stop"
    else:
        call = {"id": "call_1", "type": "function", "function": _READ}
        message, finish = {"content": None, "tool_calls": [call]}, "tool_calls"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [
            {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
        ],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


async def _serve(latency: float) -> None:
    traffic = Traffic()

    async def answer(head: bytes, body: bytes) -> dict[str, Any]:
        nonlocal traffic
        if head.startswith(b"GET"):
            counted, traffic = traffic, Traffic()
            return asdict(counted)
        traffic.first_request = traffic.first_request or time.monotonic()
        if latency:
            await asyncio.sleep(latency)
        traffic.calls += 1
        traffic.last_reply = time.monotonic()
        return _completion(json.loads(body))

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = _LENGTH.search(head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                reply = json.dumps(await answer(head, body)).encode()
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                    b"Content-Length: %d\r\n\r\n%b" % (len(reply), reply)
                )

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
