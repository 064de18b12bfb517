"""Real workers over the test database. Mark such tests `django_db(transaction=True)`."""

import shutil
import sys
from contextlib import ExitStack

import pytest
from django.conf import settings
from django.db import connection

from openclaw_site.celery import app, broker_settings
from tests.support.processes import Process, product_environment

# Tasks that exist only for tests are imported before the ordinary command runs.
LAUNCHER = """
import sys, importlib
from openclaw_site.cli import main, startup
startup.load_django()
for module in sys.argv[1:]:
    importlib.import_module(module)
main(["worker"])
"""


class Worker(Process):
    def is_ready(self):
        return f":{self.pid} started" in self.log


def current_database_url():
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{database['NAME']}"
    return f"postgres://{database['USER']}@{database['HOST']}:{database['PORT']}/{database['NAME']}"


def _use_broker(redis_url):
    app.conf.update({"broker_transport": None} | broker_settings(redis_url, settings.DATA_HOME))
    app._pool = app.amqp._producer_pool = None
    shutil.rmtree(settings.DATA_HOME / "broker", ignore_errors=True)


@pytest.fixture(params=["filesystem", "redis"])
def broker(request):
    """Points `wake` at each broker in turn. Gives the Redis server, or None."""
    server = request.getfixturevalue("redis_server") if request.param == "redis" else None
    _use_broker(server.url if server else "")
    yield server
    _use_broker("")


@pytest.fixture
def start_worker(transactional_db, broker, tmp_path_factory):
    """`start_worker(ENV_NAME=value)` gives a running worker, with `kill()`, `stop()`, `log`."""
    with ExitStack() as stack:

        def start(*task_modules, **environment):
            worker = Worker(
                [sys.executable, "-c", LAUNCHER, *task_modules],
                tmp_path_factory.mktemp("worker") / "worker.log",
                env=product_environment(
                    settings.DATA_HOME,
                    DATABASE_URL=current_database_url(),
                    REDIS_URL=broker.url if broker else "",
                    **environment,
                ),
            )
            stack.callback(worker.start().kill)
            return worker

        yield start
