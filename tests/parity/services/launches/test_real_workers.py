"""Worker processes, on each broker, against a provider that holds calls until it is let go."""

import pytest
import redis

from parity.background import wake
from parity.models import Launch, Trial
from parity.services.launches.orders import Order
from parity.services.launches.starting import TRIALS_TASK, start_launch
from parity.services.projects import OPERATOR
from parity.services.workers import why_work_waits
from tests.support.launches import LIVE, assert_scored_once
from tests.support.processes import wait_until

pytestmark = pytest.mark.django_db(transaction=True)
only_redis = pytest.mark.parametrize("broker", ["redis"], indirect=True)
only_files = pytest.mark.parametrize("broker", ["filesystem"], indirect=True)

TRIALS = 40
IN_FLIGHT = 24


@pytest.fixture
def worker(start_worker, reader, packs):
    settings = {"OPENCLAW_PARITY_PACKS": packs, "OPENCLAW_PARITY_TRIALS_IN_FLIGHT": IN_FLIGHT}
    return lambda lease=60: start_worker(
        **reader.environ, **settings, OPENCLAW_PARITY_LEASE_SECONDS=lease
    )


@pytest.fixture
def launch(project, reader, broker):
    reader.hold_after = 20
    order = Order(**LIVE, trials=TRIALS, selfcheck=False)
    return lambda: start_launch(project, OPERATOR, "1.0", order).launch


def count(status):
    return Trial.objects.filter(status=status).count()


def wait_for_held_calls(reader, calls=IN_FLIGHT):
    wait_until(lambda: len(reader.held) >= calls)
    assert count("pass") < 2 * TRIALS


def finish(started, reader, *workers):
    reader.go.set()
    wait_until(
        lambda: not Launch.objects.get().in_progress,
        describe=lambda: "\n".join(each.log for each in workers),
    )
    assert_scored_once(started.pk, TRIALS)
    assert started.release.verdicts.count() == 1


def test_killing_the_worker_loses_no_trial(worker, launch, reader):
    started, first = launch(), worker(lease=3)
    wait_for_held_calls(reader)
    first.kill()
    finish(started, reader, worker(lease=3))
    assert count("abandoned") >= IN_FLIGHT


def test_workers_share_a_launch_and_a_repeated_task_runs_nothing_twice(worker, launch, reader):
    started, workers = launch(), [worker(), worker()]
    for _ in range(4):
        wake(TRIALS_TASK, started.pk)
    wait_for_held_calls(reader, 2 * IN_FLIGHT)
    assert count("running") == 2 * IN_FLIGHT
    finish(started, reader, *workers)
    assert (len(reader.received), count("abandoned")) == (4 * TRIALS, 0)


@only_redis
def test_a_flushed_redis_loses_no_trial(worker, launch, reader, broker):
    started = launch()
    with redis.Redis.from_url(broker.url) as client:
        wait_until(lambda: client.llen("openclaw-parity:celery"))
    broker.flush()
    running = worker()
    wait_for_held_calls(reader)
    broker.flush()
    finish(started, reader, running)


@only_redis
def test_a_launch_waits_for_redis_and_outlasts_its_restart(worker, launch, reader, broker):
    running = worker()
    broker.stop()
    started = launch()
    wait_until(lambda: "broker" in (why_work_waits() or ""))
    assert not reader.received
    broker.start()
    wait_for_held_calls(reader)
    broker.stop()
    broker.start()
    finish(started, reader, running)
    assert len(reader.received) == 4 * TRIALS


@only_files
def test_a_stopped_worker_hands_its_trials_back_at_once(worker, launch, reader):
    started, first = launch(), worker()
    wait_for_held_calls(reader)
    assert first.stop() == 0
    assert (count("running"), count("abandoned")) == (0, IN_FLIGHT)
    finish(started, reader, worker())


@only_files
def test_a_lost_selfcheck_is_run_again(worker, project, reader):
    first = worker(lease=3)
    started = start_launch(project, OPERATOR, "1.0", Order(**LIVE, trials=1)).launch
    wait_until(lambda: Launch.objects.get().selfcheck == "running")
    first.kill()
    second = worker(lease=3)
    wait_until(lambda: not Launch.objects.get().in_progress, 300, lambda: second.log)
    started.release.refresh_from_db()
    assert (started.release.status, started.release.suite_results.count()) == ("ready", 3)
