"""schemathesis against a real server: no 5xx, and no departure from the OpenAPI schema."""

import json
import subprocess
import sys

from tests.support.installation import Installation

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
FURNISH = """
import json
from parity.models import Project
from tests.parity.routes.furniture import furnish
project = Project.objects.get()
found = furnish(project)
project.webhooks.all().delete()
print(json.dumps(found))
"""


def fuzz(folder, database_url):
    """Path parameters name real objects, so that requests get past the 404."""
    settings = {"OPENCLAW_PARITY_API_RATE_LIMIT": 0, "OPENCLAW_PARITY_WRONG_TOKEN_LIMIT": 0}
    with Installation(folder, DATABASE_URL=database_url, **settings) as installation:
        token = installation.token("atlas", "lead")
        real = json.loads(installation.python(FURNISH))
        server = installation.serve("--no-worker")
        lines = [f'"path.{name}" = {json.dumps(value)}' for name, value in real.items()]
        (folder / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        options = {
            "--header": f"Authorization: Bearer {token}",
            "--checks": ",".join(CHECKS),
            "--phases": "coverage,fuzzing",
            "--max-examples": "10",
            "--seed": "1",
            "--request-timeout": "60",
            "--suppress-health-check": "all",
            "--generation-database": "none",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/schema/"]
        command += [word for option in options.items() for word in option]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_routes_keep_to_the_schema_on_real_objects(tmp_path, database_url):
    result = fuzz(tmp_path, database_url)
    assert result.returncode == 0, result.stdout[-20_000:] + result.stderr
    assert " passed" in result.stdout
