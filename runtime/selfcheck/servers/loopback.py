"""A small HTTP server on 127.0.0.1 that records what it gets and can misbehave on purpose."""

import json
import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self


class Fault(Enum):
    HANG = auto()
    HANG_UP = auto()


@dataclass(frozen=True, slots=True)
class Received:
    path: str
    headers: Mapping[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True, slots=True)
class Reply:
    """A `body` that is not text is sent as JSON."""

    status: int
    body: object
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def stream(cls, events: Iterable[object]) -> "Reply":
        lines = []
        for event in events:
            if isinstance(event, dict) and "type" in event:
                lines.append(f"event: {event['type']}\n")
            lines.append(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
        return cls(200, "".join(lines), {"content-type": "text/event-stream"})


class LoopbackServer(ThreadingTCPServer):
    """Serves from a thread for as long as its `with` block lasts."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, answer: Callable[[Received], Reply | Fault]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.received: list[Received] = []
        self.connections = 0
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    server: LoopbackServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            # The first byte of a TLS handshake, which would leave us waiting for a line's end.
            if type(self.request) is socket.socket and self._peek() == b"\x16":
                self.request.recv(65536)
                self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            else:
                super().handle()

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        received = Received(self.path, headers, body)
        self.server.received.append(received)
        reply = self.server.answer(received)
        if isinstance(reply, Reply):
            self._send(reply)
            return
        if reply is Fault.HANG:
            self.server.closing.wait()
        self.close_connection = True

    def do_CONNECT(self) -> None:
        self.do_POST()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _peek(self) -> object:
        return self.request.recv(1, socket.MSG_PEEK)

    def _send(self, reply: Reply) -> None:
        is_text = isinstance(reply.body, str)
        data = (str(reply.body) if is_text else json.dumps(reply.body)).encode()
        kind = "text/plain" if is_text else "application/json"
        self.send_response(reply.status)
        for name, value in {"content-type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
