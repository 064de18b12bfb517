"""One of everything in a project, so that every route has something to show."""

from parity.models import Role
from parity.services.members import invite
from parity.services.projects import OPERATOR, change_settings
from parity.services.webhooks import queue_test
from tests.support.people import make_member, make_token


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
        "version": project.releases.get_or_create(version=f"{slug}-1")[0].version,
        "webhook_id": webhook.pk,
        "token_id": project.tokens.latest("pk").pk,
        "member_id": member.memberships.get().pk,
        "secret": invite(project, OPERATOR, Role.VIEWER, f"{slug} newcomer"),
        "invitation_id": project.invitations.get().pk,
    }
