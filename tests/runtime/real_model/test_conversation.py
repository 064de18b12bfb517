"""`agent` with a real model behind llama.cpp's server. Opt-in: it takes minutes.

Put `llama-server` on the PATH, and set REAL_MODEL_GGUF to SmolLM2-360M-Instruct.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from runtime.selfcheck.runner import clean_environment
from tests.support.programs import require

GGUF = os.environ.get("REAL_MODEL_GGUF")
pytestmark = pytest.mark.skipif(not GGUF, reason="REAL_MODEL_GGUF is not set")

# So small a model often answers badly or gives up. The test is of the runtime, not of it.
THE_MODEL_HAD_ITS_SAY = ("finished", "stated_blocker")
LOG = "\n".join(f"{n} ok job {n * 7} done" for n in range(400))


def is_ready(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


@pytest.fixture(scope="module")
def base_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 2048 -n 256 -t 1 -np 1 --temp 0 --jinja"
    template = ("--chat-template-file", Path(__file__).with_name("tools.jinja"))
    server = subprocess.Popen([require("llama-server"), "-m", GGUF, *options.split(), *template])
    try:
        deadline = time.monotonic() + 120
        while not is_ready(port):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def ask(base_url, tmp_path):
    def ask(prompt):
        options = "--model compat/smol --session session.jsonl --max-steps 3 --json"
        process = subprocess.run(
            [sys.executable, "-m", "openclaw_site", "agent", prompt, *options.split()],
            cwd=tmp_path,
            env={**clean_environment(), "COMPAT_BASE_URL": base_url},
            stdout=subprocess.PIPE,
            text=True,
        )
        print(process.stdout)
        return json.loads(process.stdout)

    return ask


def test_a_conversation_uses_tools_and_outlives_an_overflow(ask, tmp_path):
    (tmp_path / "brief.txt").write_text("The code word is marmalade.\n")
    (tmp_path / "log.txt").write_text(LOG)

    reading = ask('Use the read tool with path "brief.txt" and tell me the code word.')
    assert reading["reason"] in THE_MODEL_HAD_ITS_SAY
    assert (reading["tool_calls"][0]["name"], reading["tool_calls"][0]["ok"]) == ("read", True)
    assert reading["usage"]["input_tokens"] > 0

    overflowing = ask('Use the read tool with path "log.txt", then say what it holds.')
    # It may page through the log until its steps run out; the overflow must not be what stops it.
    assert overflowing["reason"] in (*THE_MODEL_HAD_ITS_SAY, "step_budget")
    assert overflowing["failure"] is None
    assert overflowing["compactions"] >= 1


def test_a_prompt_longer_than_the_context_is_named_as_an_overflow(ask):
    result = ask(f"Summarise this:\n{LOG}")
    assert (result["state"], result["failure"]["kind"]) == ("blocked", "context_overflow")
