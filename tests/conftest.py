pytest_plugins = [
    "tests.support.installation",
    "tests.support.browser",
    "tests.support.checkouts",
    "tests.support.launches",
    "tests.support.models",
    "tests.support.people",
    "tests.support.releases",
    "tests.support.receiver",
    "tests.support.servers",
    "tests.support.workers",
]


def pytest_itemcollected(item):
    """Lets `-m database` pick out the tests that are worth repeating on PostgreSQL."""
    uses_fixture = {"db", "transactional_db", "live_server"} & set(item.fixturenames)
    if uses_fixture or item.get_closest_marker("django_db"):
        item.add_marker("database")
