"""One of everything in a project, so that every route has something to show."""

from datetime import timedelta
from xml.sax.saxutils import quoteattr

from django.utils import timezone

from parity.gate.sides import Side
from parity.models import Role
from parity.services.arrivals import Provenance
from parity.services.dismissals import dismiss
from parity.services.ingest import add_runs, read_upload
from parity.services.launches.orders import Order
from parity.services.launches.starting import start_launch
from parity.services.launches.working import work_on
from parity.services.members import invite
from parity.services.projects import OPERATOR, change_settings
from parity.services.suites import add_suite_result, read_reports
from parity.services.waivers import Grant, waive_goal
from parity.services.webhooks import queue_test
from runtime.formats.junit import SuiteName
from runtime.formats.packs import APPROVAL, DISCOVERY
from tests.support.people import make_member, make_token
from tests.support.summaries import as_bytes, baseline_summary, summary


def furnish(project):
    """Returns the arguments of the project's URLs. All text holds the slug, so a leak shows."""
    slug = project.slug
    make_token(project, "push", name=f"{slug} nightly")
    member = make_member(project, f"{slug}-member", Role.VIEWER)
    change_settings(project, OPERATOR, badge_enabled=True)
    webhook = project.webhooks.create(name=f"{slug}-chat", url=f"http://{slug}-chat.localhost/")
    queue_test(webhook)
    return {
        "project": slug,
        **finished_launch(project),
        **blocked_release(project),
        "webhook_id": webhook.pk,
        "token_id": project.tokens.latest("pk").pk,
        "member_id": member.memberships.get().pk,
        "secret": invite(project, OPERATOR, Role.VIEWER, f"{slug} newcomer"),
        "invitation_id": project.invitations.get().pk,
    }


def blocked_release(project):
    """Both sides, a red suite, a waiver and a dismissal, in text with markup and no breaks."""
    version, provenance = f"{project.slug}-1", Provenance(commit="3f2a9c1" * 5)
    text = f"{project.slug}-<script>alert(1)</script>{'long' * 40}"
    results = {
        APPROVAL: {"status": "fail", "details": text, "steps": [{"name": text, "status": "fail"}]},
        DISCOVERY: {"details": f"{text} timed out"},
        text: "fail",
    }
    sides = {Side.CANDIDATE: summary(results), Side.BASELINE: baseline_summary()}
    uploads = [read_upload(side, as_bytes(document)) for side, document in sides.items()]
    run = add_runs(project, OPERATOR, version, uploads, provenance)[0].record

    name, suite = quoteattr(text), SuiteName.TRUTHFULNESS
    junit = f"<testsuite><testcase name={name}><failure message={name}/></testcase></testsuite>"
    reports = read_reports(suite, [("junit.xml", junit.encode())])
    result = add_suite_result(project, OPERATOR, version, suite, reports, provenance).record

    release = project.releases.get(version=version)
    findings = (each for goal in release.assessments.get().goals for each in goal.findings)
    wording_key = next(each.wording_key for each in findings if each.wording_key)
    grant = Grant(text, timezone.now() + timedelta(days=3))
    return {
        "version": version,
        "run_id": run.pk,
        "result_id": result.pk,
        "suite": SuiteName.LIFECYCLE.value,
        "goal_id": "parity",
        "scenario_id": project.scenarios.get(title=APPROVAL.title).pk,
        "verdict_id": release.verdicts.latest("pk").pk,
        "wording_key": wording_key,
        "dismissal_id": dismiss(project, OPERATOR, wording_key, text).pk,
        "waiver_id": waive_goal(release, OPERATOR, "no-plan-stall", grant).pk,
    }


def finished_launch(project):
    order = Order("scripted/staller", "scripted/diligent", trials=1, selfcheck=False)
    started = start_launch(project, OPERATOR, f"{project.slug}-launched", order)
    work_on(started.launch.pk)
    return {"launch_id": started.launch.pk, "trial_id": started.runs[0].trials.latest("pk").pk}
