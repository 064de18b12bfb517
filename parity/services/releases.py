"""Creating releases and changing their settings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Case, Value, When

from parity.access import Actor
from parity.gate.release.commits import for_commit
from parity.gate.release.items import Progress
from parity.gate.sides import Side
from parity.models import Project, Release, Run
from parity.models.releases import validate_version
from parity.services.assess import assess, locked
from parity.services.errors import Conflict, Refused
from parity.services.evidence import load_evidence
from parity.services.history import record_on
from parity.services.packs import check_pack

SETTINGS = {
    "pinned_commit": "the pinned commit",
    "chosen_candidate_model": "the candidate model",
    "chosen_baseline_model": "the baseline model",
    "pack": "the pack",
    "policy": "the policy",
    "margin": "the margin",
    "trials": "the planned trials",
    "accept_mock": "accept mock runs",
    "nightly": "nightly",
}


@contextmanager
def opened(project: Project, actor: Actor, version: str) -> Iterator[tuple[Release, bool]]:
    """The locked release, and whether this made it. An error inside leaves no new release."""
    try:
        validate_version(version)
    except ValidationError as error:
        raise Refused(error.messages[0], "version") from None
    defaults = {name: getattr(project, name) for name in ("pack", "policy", "margin", "trials")}
    with transaction.atomic():
        releases = project.releases.select_for_update(no_key=True)
        release, created = releases.get_or_create(defaults, project=project, version=version)
        if created:
            record_on(release, actor, "created", f"Created release {version}.")
        yield release, created


@contextmanager
def changing(release: Release) -> Iterator[Release]:
    """Lock a release that is not signed off, and assess it again afterwards."""
    with locked(release) as current:
        refuse_if_signed_off(current)
        yield current
        assess(current)


def refuse_if_signed_off(release: Release) -> None:
    if release.sign_off_id:
        raise Conflict(
            f"Release {release.version} is signed off, so its evidence and settings are frozen. "
            "A lead can reopen it."
        )


def put_release(
    project: Project, actor: Actor, version: str, settings: Mapping[str, Any], reason: str = ""
) -> tuple[Release, bool]:
    """Create the release if need be, and change the `SETTINGS` given. The rest stay."""
    with opened(project, actor, version) as (release, created):
        changed = {name: new for name, new in settings.items() if getattr(release, name) != new}
        if changed:
            refuse_if_signed_off(release)
            check_pack(project, changed.get("pack", ""))
        for name, new in changed.items():
            message = (
                f"Changed {SETTINGS[name]} from {_shown(getattr(release, name))} to {_shown(new)}."
            )
            record_on(release, actor, "settings", message, reason)
            setattr(release, name, new)
        assess(release)
    return release, created


def _shown(setting: object) -> str:
    if isinstance(setting, bool):
        return "on" if setting else "off"
    return str(setting or "automatic")


def swap_sides(release: Release, actor: Actor, reason: str = "") -> Release:
    with changing(release) as current:
        if current.runs.filter(status__in=[Progress.QUEUED, Progress.RUNNING]).exists():
            raise Conflict("A launch is in progress. Let it finish, or cancel it, first.")
        if current.pinned_baseline.exists():
            raise Conflict("A baseline is pinned. Unpin it first.")
        swapped = [When(role=side.value, then=Value(side.other.value)) for side in Side]
        current.runs.update(role=Case(*swapped))
        current.chosen_candidate_model, current.chosen_baseline_model = (
            current.chosen_baseline_model,
            current.chosen_candidate_model,
        )
        record_on(current, actor, "swap", "Swapped the candidate and the baseline.", reason)
    return current


def pin_baseline(release: Release, actor: Actor, run_id: int, reason: str = "") -> Release:
    """Pin a run, with the other shards of its attempt and any runs pooled with it."""
    with changing(release) as current:
        run = Run.objects.filter(release__project=current.project, pk=run_id).first()
        if run is None:
            raise Refused(f"This project has no run {run_id}.", "run")
        if run.status != Progress.FINISHED:
            raise Refused(f"Run {run_id} is {run.status}, so it cannot be a baseline.", "run")
        if current.subject not in ("", run.subject):
            raise Refused(f"Run {run_id} is about another subject than this release.", "run")
        current.pinned_baseline.set(_with_companions(run))
        current.chosen_baseline_model = ""
        message = f"Pinned run {run.pk} of {run.release}{for_commit(run.commit)} as the baseline."
        record_on(current, actor, "baseline", message, reason)
    return current


def _with_companions(run: Run) -> list[int]:
    evidence = load_evidence(run.release).evidence
    counted = evidence.counted_own(evidence.group_of(run.commit), Side(run.role))
    if run.pk in counted.ids:
        return list(counted.ids)
    for attempt in counted.attempts:
        if run.as_item() in attempt.current and not attempt.gap:
            return [item.id for item in attempt.current]
    if run.shard_count:
        raise Refused(f"Run {run.pk} is one shard of an attempt that is not whole.", "run")
    return [run.pk]


def unpin_baseline(release: Release, actor: Actor, reason: str = "") -> Release:
    with changing(release) as current:
        if current.pinned_baseline.exists():
            current.pinned_baseline.clear()
            record_on(current, actor, "baseline", "Unpinned the baseline.", reason)
    return current
