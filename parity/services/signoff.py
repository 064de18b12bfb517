"""Signing a release off, and reopening it."""

from django.utils import timezone

from parity.access import Actor
from parity.gate.release.commits import for_commit, same_commit, short
from parity.gate.release.goals import ReleaseStatus
from parity.models import Release, SignOff
from parity.services.assess import assess, locked
from parity.services.errors import Conflict
from parity.services.history import record_on
from parity.services.releases import changing
from parity.services.waivers import refuse_if_unseen


def sign_off(
    release: Release,
    actor: Actor,
    reason: str = "",
    commit: str | None = None,
    seen: int | None = None,
) -> Release:
    """`commit` and `seen`, when given, must still describe the release."""
    with changing(release) as current:
        refuse_if_unseen(current, seen)
        assess(current)
        if commit is not None and not same_commit(commit, current.commit):
            shown = short(current.commit) or "no commit"
            raise Conflict(f"The release now shows {shown}. Pin yours first.", "commit")
        if current.status != ReleaseStatus.READY:
            raise Conflict(
                f"Only a ready release can be signed off; this is {current.status}. "
                f"{current.headline}"
            )
        standing = current.project.dismissals.filter(revoked_at=None)
        current.sign_off = SignOff.objects.create(
            release=current,
            author=actor.name,
            reason=reason,
            commit=current.commit,
            last_arrival=current.arrivals,
            dismissed=list(standing.values_list("wording_key", flat=True)),
        )
        record_on(current, actor, "sign-off", f"Signed off{for_commit(current.commit)}.", reason)
    return current


def reopen(release: Release, actor: Actor, reason: str) -> Release:
    with locked(release) as current:
        if current.sign_off is None:
            raise Conflict("The release is not signed off.")
        current.sign_off.revoked_at = timezone.now()
        current.sign_off.save()
        current.sign_off = None
        record_on(current, actor, "reopen", "Reopened the release.", reason)
        assess(current)
    return current
