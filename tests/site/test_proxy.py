"""The nginx block of the operations manual, in a real nginx."""

import json
import re
import ssl
import subprocess

import httpx2
import pytest

from tests.support.installation import ADMIN, PASSWORD
from tests.support.processes import ROOT, Process, accepts_connections, free_port
from tests.support.programs import require
from tests.support.remote import Remote
from tests.support.summaries import as_bytes, summary

MAIN_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}
"""


class Nginx(Process):
    def __init__(self, folder, port, upstream):
        self.port = port
        self.certificate = folder / "parity.crt"
        request = "req -x509 -newkey rsa:2048 -nodes -keyout parity.key -out parity.crt"
        names = "-subj /CN=parity -addext subjectAltName=IP:127.0.0.1"
        openssl = [require("openssl"), *request.split(), *names.split()]
        subprocess.run(openssl, cwd=folder, check=True, capture_output=True)

        manual = (ROOT / "docs/operations.md").read_text()
        block = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        for documented, local in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "http://127.0.0.1:8000": upstream,
            "/etc/ssl": str(folder),
        }.items():
            assert documented in block
            block = block.replace(documented, local)
        (folder / "nginx.conf").write_text(MAIN_CONFIGURATION % block)
        arguments = [require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        super().__init__(arguments, folder / "nginx.log")

    def is_ready(self):
        return accepts_connections(self.port)


@pytest.fixture
def proxied(install, tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    server = install(OPENCLAW_PARITY_PUBLIC_URL=url).serve("--no-worker")
    with Nginx(tmp_path, port, server.url) as nginx:
        yield url, server, ssl.create_default_context(cafile=nginx.certificate)


def test_sign_in_and_a_large_push_work_through_the_documented_proxy(proxied):
    url, server, trust = proxied
    with httpx2.Client(base_url=url, verify=trust, headers={"Origin": url}) as browser:
        form = browser.get("/accounts/login/")
        fields = {"username": ADMIN, "password": PASSWORD}
        fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        signed_in = browser.post("/accounts/login/", data=fields)
        assert signed_in.status_code == 302
        assert all(cookie.secure for cookie in browser.cookies.jar)
        assert "max-age=31536000" in form.headers["Strict-Transport-Security"]
        assert browser.get("/status/").status_code == 200

    with Remote(url, server.installation.token("atlas"), verify=trust) as api:
        padded = as_bytes(summary()).ljust(5 << 20)
        assert api.push("1.0", "candidate", padded).status_code == 201

    # The test now stands in for the proxy: only the address that it appends counts.
    assert httpx2.get(f"{server.url}/healthz").status_code == 200
    plain = httpx2.get(f"{server.url}/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"})
    assert plain.headers["Location"].startswith("https://")
    assert json.loads(server.log.splitlines()[-1])["client"] == "192.0.2.2"
