"""Taking in JUnit reports."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from parity.access import Actor
from parity.gate.release.items import Subject
from parity.models import Project, Release, SuiteFile, SuiteResult
from parity.services.arrivals import Provenance, Receipt, arrive
from parity.services.assess import assess
from parity.services.history import record_on
from parity.services.releases import opened
from runtime.formats.errors import InputError, LimitError
from runtime.formats.fields import storable
from runtime.formats.junit import JUnitReport, SuiteName, read_junit
from runtime.formats.limits import MAX_JUNIT_CASES

FAILING_CASES_SHOWN = 200


@dataclass(frozen=True)
class ReportFile:
    name: str
    data: bytes
    sha256: str
    report: JUnitReport


def read_reports(suite: SuiteName, files: Iterable[tuple[str, bytes]]) -> list[ReportFile]:
    """The files of one suite result, as (name, bytes). The same bytes twice count once."""
    read: dict[str, ReportFile] = {}
    for given_name, data in files:
        name, sha256 = storable(given_name)[:255], hashlib.sha256(data).hexdigest()
        report = read_junit(data, name)
        if report.suite not in (None, suite):
            raise InputError(f"{name}: this is the {report.suite} suite, not the {suite} suite.")
        read[sha256] = ReportFile(name, data, sha256, report)
        if sum(each.report.ran + each.report.skipped for each in read.values()) > MAX_JUNIT_CASES:
            raise LimitError(
                f"{name}: takes the report past the limit of {MAX_JUNIT_CASES:,} cases."
            )
    if len({each.report.ours for each in read.values()}) > 1:
        raise InputError("Some files are from selfcheck and some are not. Send them separately.")
    return list(read.values())


def add_suite_result(
    project: Project,
    actor: Actor,
    version: str,
    suite: SuiteName,
    files: Sequence[ReportFile],
    provenance: Provenance,
) -> Receipt[SuiteResult]:
    fingerprint = provenance.fingerprint(*sorted(file.sha256 for file in files))
    with opened(project, actor, version) as (release, _):
        same = release.suite_results.filter(suite=suite, fingerprint=fingerprint, withdrawn=False)
        existing = same.first()
        result = existing or _store(release, actor, suite, files, provenance, fingerprint)
        stored = assess(release, provenance.commit)
    return Receipt(result, existing is None, stored.standing(result), release)


def _store(
    release: Release,
    actor: Actor,
    suite: SuiteName,
    files: Sequence[ReportFile],
    provenance: Provenance,
    fingerprint: str,
) -> SuiteResult:
    reports = [file.report for file in files]
    result = SuiteResult.objects.create(
        **arrive(release, actor, provenance),
        suite=suite,
        subject=Subject.RUNTIME if reports[0].ours else Subject.EXTERNAL,
        fingerprint=fingerprint,
        passed=sum(report.passed for report in reports),
        failed=sum(report.failed + report.errored for report in reports),
        skipped=sum(report.skipped for report in reports),
    )
    for file in files:
        failing = [
            {"name": case.name, "outcome": case.outcome, "message": case.message}
            for case in file.report.failing[:FAILING_CASES_SHOWN]
        ]
        SuiteFile.objects.create(
            result=result, name=file.name, sha256=file.sha256, failing=failing, content=file.data
        )
    counts = f"{result.passed:,} passed, {result.failed:,} failed, {result.skipped:,} skipped"
    record_on(release, actor, "suite", f"Sent the {suite} suite{provenance.description}: {counts}.")
    return result
