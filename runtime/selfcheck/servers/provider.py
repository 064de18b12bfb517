"""One server for all three protocols, which checks each request and then plays its script."""

from collections import deque
from secrets import token_hex

from runtime.selfcheck.servers import replies, request_rules
from runtime.selfcheck.servers.loopback import Fault, LoopbackServer, Received, Reply
from runtime.selfcheck.servers.replies import Say

_PROTOCOLS = {
    "/v1/responses": (
        request_rules.responses_faults,
        replies.responses_reply,
        replies.responses_events,
    ),
    "/v1/messages": (
        request_rules.messages_faults,
        replies.messages_reply,
        replies.messages_events,
    ),
    "/v1/chat/completions": (request_rules.chat_faults, replies.chat_reply, replies.chat_events),
}


class ProviderServer(LoopbackServer):
    """The last step of `script` repeats. `key` is the one secret that it accepts."""

    def __init__(self, *script: Say | Reply | Fault) -> None:
        super().__init__(self._answer)
        self.script = deque(script)
        self.key = token_hex(16)
        self._reasoning: dict[str, set[str]] = {path: set() for path in _PROTOCOLS}

    @property
    def environ(self) -> dict[str, str]:
        """The settings that point every provider here."""
        keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "COMPAT_API_KEY"), self.key)
        urls = dict.fromkeys(("OPENAI_BASE_URL", "COMPAT_BASE_URL"), f"{self.url}/v1")
        return {**keys, **urls, "ANTHROPIC_BASE_URL": self.url}

    def _answer(self, request: Received) -> Reply | Fault:
        path = request.path.partition("?")[0]
        if path not in _PROTOCOLS:
            return Reply(404, {"detail": "Not Found"})
        key = request.headers.get("x-api-key") or request.headers.get("authorization", "")
        if key.removeprefix("Bearer ") != self.key:
            return _refusal(401, "authentication_error", f"The credential {key} is not known.")
        faults, whole, events = _PROTOCOLS[path]
        if fault := next(faults(request.json, self._reasoning[path]), None):
            return _refusal(400, "invalid_request_error", fault)
        step = self.script.popleft() if len(self.script) > 1 else self.script[0]
        if not isinstance(step, Say):
            return step
        reasoning = token_hex(16)
        self._reasoning[path].add(reasoning)
        reply = whole(step, reasoning)
        streamed = step.streamed or request.json.get("stream")
        return Reply.stream(events(reply)) if streamed else Reply(200, reply)


def _refusal(status: int, kind: str, message: str) -> Reply:
    return Reply(status, {"type": "error", "error": {"type": kind, "message": message}})
