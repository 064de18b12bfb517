"""Bodies sent in chunks, with no length, as Node's HTTP client sends them by default."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from runtime.formats.limits import MAX_FILE_BYTES
from tests.support.releases import junit
from tests.support.summaries import as_bytes, summary


def test_a_chunked_body_is_read_like_any_other(install):
    installation = install()
    token = installation.token("atlas", "lead")
    address = urlsplit(installation.serve("--no-worker").url).netloc

    def send(method, path, content_type, *chunks):
        connection = HTTPConnection(address, timeout=60)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}
        connection.request(
            method, f"/api/v1/projects/atlas/releases/1/{path}", iter(chunks), headers
        )
        answer = json.load(connection.getresponse())
        connection.close()
        return answer

    assert (
        send("PUT", "", "application/json", b'{"policy":', b'"all-pass"}')["policy"] == "all-pass"
    )
    assert send("POST", "runs/?role=candidate", "text/plain", as_bytes(summary()))["counts"]
    head = b'--x\r\nContent-Disposition: form-data; name="report"; filename="a.xml"\r\n\r\n'
    parts = (head, junit(), b"\r\n--x--\r\n")
    assert send("POST", "suites/lifecycle/", "multipart/form-data; boundary=x", *parts)["counts"]
    too_much = b" " * (MAX_FILE_BYTES + 1)
    assert "20 MiB" in send("POST", "runs/?role=candidate", "text/plain", too_much)["detail"]
