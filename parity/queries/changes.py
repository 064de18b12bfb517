"""What changed since the last release."""

from parity.gate.outcomes import Changes, by_scenario, changes_since
from parity.models import Release, Verdict
from runtime.formats.summary import Status

LOOK_BACK = 100
LOOK_BACK_FOR_FIXES = 5


def changes_in(release: Release, verdict: Verdict) -> Changes:
    """A release is compared with releases, and a nightly with nightlies."""
    outcomes = list(by_scenario(verdict.outcomes).values())
    failing = any(each.status == Status.FAIL for each in outcomes)
    depth = LOOK_BACK if failing else LOOK_BACK_FOR_FIXES
    before = release.project.releases.filter(
        nightly=release.nightly, created_at__lt=release.created_at, verdict__isnull=False
    )
    rows = before.values_list("version", "verdict__outcomes")[:depth]
    earlier = [(version, by_scenario(stored)) for version, stored in rows]
    return changes_since(release.version, outcomes, earlier, is_whole_history=len(earlier) < depth)
