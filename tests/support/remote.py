"""A running server's API, over real HTTP, as a CI job uses it."""

import httpx2

from tests.support.summaries import as_bytes, baseline_summary, summary


class Remote(httpx2.Client):
    """Paths are relative to the project."""

    def __init__(self, url, token, project="atlas", **options):
        super().__init__(
            base_url=f"{url}/api/v1/projects/{project}/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            trust_env=False,
            **options,
        )

    def push(self, version, role, document, **parameters):
        return self.post(
            f"releases/{version}/runs/",
            params={"role": role, **parameters},
            content=as_bytes(document),
        )

    def push_pair(self, version, candidate=None):
        """Returns the two runs' ids."""
        sides = {"candidate": candidate or summary(), "baseline": baseline_summary()}
        responses = [self.push(version, role, document) for role, document in sides.items()]
        assert [each.status_code for each in responses] == [201, 201], responses[0].text
        return [each.json()["id"] for each in responses]

    def fetch(self, path, **parameters):
        response = self.get(path, params=parameters)
        assert response.status_code == 200, response.text
        return response
