import signal

import pytest
from django.db import transaction

from parity.background import broker_problem, wake
from parity.services.workers import live_workers, why_work_waits
from tests.support.processes import wait_until

PROBES = "tests.site.probe_tasks"
on_redis = pytest.mark.parametrize("broker", ["redis"], indirect=True)
on_files = pytest.mark.parametrize("broker", ["filesystem"], indirect=True)


def marks(path):
    return len(path.read_text()) if path.exists() else 0


def test_short_task_overtakes_long_ones_which_hand_back_on_a_signal(start_worker, tmp_path):
    worker = start_worker(PROBES, OPENCLAW_PARITY_WORKER_RUNS=2)
    for _ in range(20):
        wake("probe.long", str(tmp_path / "long"))
    wake("probe.short", str(tmp_path / "short"))

    wait_until(lambda: marks(tmp_path / "short"), describe=lambda: worker.log)
    wait_until(lambda: marks(tmp_path / "long") == 2)
    wait_until(lambda: why_work_waits() is None)

    assert worker.stop() == 0
    assert marks(tmp_path / "long.handed-back") == marks(tmp_path / "long")
    assert not live_workers().exists()
    assert "No worker is running" in why_work_waits()


@on_files
def test_a_worker_whose_terminal_closes_stops_in_good_order(start_worker):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    try:
        worker = start_worker()
    finally:
        signal.signal(signal.SIGHUP, inherited)
    wait_until(live_workers().exists)
    worker.popen.send_signal(signal.SIGHUP)
    assert worker.popen.wait(60) == 0
    assert not live_workers().exists()


@on_files
def test_damaged_message_and_rolled_back_wake_run_nothing(start_worker, settings, tmp_path):
    (settings.DATA_HOME / "broker").mkdir()
    (settings.DATA_HOME / "broker" / "0_half.celery.msg").write_text('{"body": "W1s')
    with transaction.atomic():
        wake("probe.short", str(tmp_path / "rolled-back"))
        transaction.set_rollback(True)
    wake("probe.short", str(tmp_path / "committed"))

    worker = start_worker(PROBES)
    wait_until(lambda: marks(tmp_path / "committed"), describe=lambda: worker.log)

    assert "Dropped the damaged message" in worker.log
    assert marks(tmp_path / "rolled-back") == 0


@on_redis
def test_worker_outlasts_a_broker_outage_and_says_why_work_waits(start_worker, broker, tmp_path):
    worker = start_worker(PROBES, PROBE_TICKS=tmp_path / "ticks")
    broker.stop()

    wake("probe.short", str(tmp_path / "lost"))
    wait_until(lambda: "cannot reach the broker" in (why_work_waits() or ""))
    ticks = marks(tmp_path / "ticks")
    wait_until(lambda: marks(tmp_path / "ticks") > ticks + 1)

    broker.start()
    wait_until(
        lambda: wake("probe.short", str(tmp_path / "after")) or marks(tmp_path / "after"),
        describe=lambda: worker.log,
    )


@on_redis
def test_worker_stops_on_a_signal_while_the_broker_is_down(start_worker, broker):
    broker.stop()
    worker = start_worker()
    wait_until(lambda: "Cannot connect" in worker.log, describe=lambda: worker.log)
    assert worker.stop() == 0


@on_redis
def test_frozen_broker_is_reported_rather_than_waited_for(broker):
    assert broker_problem() is None
    broker.popen.send_signal(signal.SIGSTOP)
    try:
        assert "Timeout" in broker_problem()
    finally:
        broker.popen.send_signal(signal.SIGCONT)


def test_wakes_are_sent_from_both_sides_of_a_fork(install):
    installation = install()
    installation.python(
        "import os\n"
        "from parity.background import wake\n"
        "wake('probe.short', 'before')\n"
        "child = os.fork()\n"
        "wake('probe.short', 'after')\n"
        "child and os.wait()"
    )
    assert len(list((installation.home / "broker").glob("*.msg"))) == 3
