pytest_plugins = [
    "tests.support.installation",
    "tests.support.browser",
    "tests.support.people",
    "tests.support.servers",
    "tests.support.workers",
]
