"""The selfcheck that goes with a launch: the three suites, as evidence about this runtime."""

import uuid
from collections.abc import Mapping
from contextlib import suppress

from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from parity.access import Actor, Role
from parity.background import stopping
from parity.gate.release.items import Progress
from parity.models import Launch, Source
from parity.services.arrivals import Provenance
from parity.services.assess import locked
from parity.services.launches.finishing import finish_if_done
from parity.services.launches.leases import lease_end
from parity.services.suites import add_suite_result, read_reports
from runtime.formats.junit import SuiteName
from runtime.selfcheck.runner import run_selfcheck


class _Interrupted(Exception):
    pass


def awaiting_selfcheck() -> QuerySet[Launch]:
    lost = Q(selfcheck=Progress.RUNNING, selfcheck_lease_until__lt=Now())
    return Launch.objects.filter(Q(selfcheck=Progress.QUEUED) | lost)


def selfcheck_launch(launch_id: int) -> None:
    holder = uuid.uuid4().hex
    lease = {"selfcheck_holder": holder, "selfcheck_lease_until": lease_end()}
    if not awaiting_selfcheck().filter(pk=launch_id).update(selfcheck=Progress.RUNNING, **lease):
        return
    held = Launch.objects.filter(pk=launch_id, selfcheck=Progress.RUNNING, selfcheck_holder=holder)

    def renew() -> None:
        if stopping.is_set():
            held.update(selfcheck=Progress.QUEUED)
        if not held.update(**lease):
            raise _Interrupted

    with suppress(_Interrupted):
        reports = run_selfcheck(renew, every=min(settings.LEASE_SECONDS / 4, 1.0))
        # The signal that stops a worker may have reached the suites too, and turned them red.
        renew()
        if launch := held.first():
            with locked(launch.release):
                if held.update(selfcheck=Progress.FINISHED):
                    record_selfcheck(launch, reports)
            finish_if_done(launch)


def record_selfcheck(launch: Launch, reports: Mapping[SuiteName, bytes]) -> None:
    release, actor = launch.release, Actor(launch.author, Role.CONTRIBUTOR)
    provenance = Provenance(Source.LAUNCH, launch.commit)
    for suite, data in reports.items():
        files = read_reports(suite, [(f"{suite}.xml", data)])
        add_suite_result(release.project, actor, release.version, suite, files, provenance)
