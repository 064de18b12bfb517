"""Who may use each route, by URL name and method. A route that is not listed fails the tests.

A method that is not listed must be refused to everyone. Each argument of a URL comes from the
key of the same name in `furnish`; `using` maps it to another key.
"""

from enum import Enum

from parity.models import Role

VIEWER, CONTRIBUTOR, LEAD = Role


class Who(Enum):
    """Rules for routes that no role in a project governs."""

    ANYONE = "anyone"
    USER = "a signed-in user"
    USER_OR_TOKEN = "a signed-in user, or any token"
    ADMINISTRATOR = "an administrator"


class Rule:
    def __init__(self, *, using=None, creates=(), body=None, **methods):
        self.methods = methods
        self.using = using or {}
        self.creates = creates  # Methods that create the release when its version is new.
        self.body = body  # For a route that reads its body before it looks anything up.


WAIVER = {"goal": "parity", "reason": "Known.", "expires_at": "2999-01-01T00:00:00Z"}

RULES = {
    # Open to strangers
    "healthz": Rule(GET=Who.ANYONE),
    "sign-in": Rule(GET=Who.ANYONE, POST=Who.ANYONE),
    "sign-out": Rule(POST=Who.ANYONE),
    "join": Rule(GET=Who.ANYONE, POST=Who.ANYONE),
    "unknown-api-route": Rule(),
    # Outside any project
    "change-password": Rule(GET=Who.USER, POST=Who.USER),
    "new-project": Rule(GET=Who.ADMINISTRATOR, POST=Who.ADMINISTRATOR),
    "status": Rule(GET=Who.USER),
    "home": Rule(GET=Who.USER),
    "first-upload": Rule(GET=Who.ADMINISTRATOR, POST=Who.ADMINISTRATOR),
    "api-schema": Rule(GET=Who.USER_OR_TOKEN),
    "api-docs": Rule(GET=Who.USER_OR_TOKEN),
    "api-projects": Rule(GET=Who.USER_OR_TOKEN),
    # A project's settings
    "project-settings": Rule(GET=LEAD, POST=LEAD),
    "project-activity": Rule(GET=LEAD),
    "project-tokens": Rule(GET=LEAD, POST=LEAD),
    "revoke-token": Rule(POST=LEAD),
    "project-members": Rule(GET=LEAD, POST=LEAD),
    "set-role": Rule(POST=LEAD),
    "remove-member": Rule(POST=LEAD),
    "withdraw-invitation": Rule(POST=LEAD),
    "project-notifications": Rule(GET=LEAD, POST=LEAD),
    "test-webhook": Rule(POST=LEAD),
    "remove-webhook": Rule(POST=LEAD),
    "project-badge": Rule(GET=Who.ANYONE),
    "release-badge": Rule(GET=Who.ANYONE),
    # A project's pages
    "project": Rule(GET=VIEWER),
    "trend-table": Rule(GET=VIEWER),
    "download-trends": Rule(GET=VIEWER),
    "release": Rule(GET=VIEWER),
    "release-history": Rule(GET=VIEWER),
    "release-scenario": Rule(GET=VIEWER),
    "download-verdict": Rule(GET=VIEWER),
    "download-report": Rule(GET=VIEWER),
    "run": Rule(GET=VIEWER),
    "download-summary": Rule(GET=VIEWER),
    "suite-result": Rule(GET=VIEWER),
    "upload": Rule(GET=CONTRIBUTOR, POST=CONTRIBUTOR),
    "launch": Rule(GET=CONTRIBUTOR, POST=CONTRIBUTOR),
    "launch-progress": Rule(GET=VIEWER),
    "cancel-launch": Rule(POST=CONTRIBUTOR),
    "retry-launch": Rule(POST=CONTRIBUTOR),
    "trial": Rule(GET=VIEWER),
    "more-trials": Rule(GET=CONTRIBUTOR, POST=CONTRIBUTOR),
    "release-settings": Rule(GET=LEAD, POST=LEAD),
    "accept-mock": Rule(GET=LEAD, POST=LEAD),
    "swap-sides": Rule(GET=LEAD, POST=LEAD),
    "pin-baseline": Rule(GET=LEAD, POST=LEAD),
    "unpin-baseline": Rule(GET=LEAD, POST=LEAD),
    "sign-off": Rule(GET=LEAD, POST=LEAD),
    "reopen": Rule(GET=LEAD, POST=LEAD),
    "waive": Rule(GET=LEAD, POST=LEAD),
    "attest": Rule(GET=LEAD, POST=LEAD),
    "revoke-waiver": Rule(GET=LEAD, POST=LEAD),
    "dismiss": Rule(GET=LEAD, POST=LEAD),
    "void-run": Rule(GET=LEAD, POST=LEAD),
    "withdraw-run": Rule(GET=LEAD, POST=LEAD),
    "void-suite": Rule(GET=LEAD, POST=LEAD),
    "withdraw-suite": Rule(GET=LEAD, POST=LEAD),
    # The API
    "api-releases": Rule(GET=VIEWER),
    "api-trends": Rule(GET=VIEWER),
    "api-trends-csv": Rule(GET=VIEWER),
    "api-changes": Rule(GET=VIEWER),
    "api-gate": Rule(GET=VIEWER),
    "api-verdict": Rule(GET=VIEWER),
    "api-report": Rule(GET=VIEWER),
    "api-verdicts": Rule(GET=VIEWER),
    "api-past-verdict": Rule(GET=VIEWER),
    "api-history": Rule(GET=VIEWER),
    "api-runs": Rule(GET=VIEWER),
    "api-run": Rule(GET=VIEWER),
    "api-run-summary": Rule(GET=VIEWER),
    "api-run-trials": Rule(GET=VIEWER),
    "api-suite-results": Rule(GET=VIEWER),
    "api-suite-result": Rule(GET=VIEWER),
    "api-release": Rule(GET=VIEWER, PUT=LEAD, PATCH=LEAD, creates=["PUT"]),
    "api-release-runs": Rule(GET=VIEWER, POST=CONTRIBUTOR, creates=["POST"]),
    "api-suite-push": Rule(POST=CONTRIBUTOR, creates=["POST"]),
    "api-waivers": Rule(GET=VIEWER, POST=LEAD, body=WAIVER),
    "api-dismissals": Rule(GET=VIEWER, POST=LEAD),
    "api-baseline": Rule(PUT=LEAD, body={"run": None}),
    "api-launches": Rule(GET=VIEWER, POST=CONTRIBUTOR, creates=["POST"]),
    "api-launch": Rule(GET=VIEWER),
    "api-cancel-launch": Rule(POST=CONTRIBUTOR),
    "api-retry-launch": Rule(POST=CONTRIBUTOR),
    "api-trial": Rule(GET=VIEWER),
    "api-extension": Rule(POST=CONTRIBUTOR),
    "api-swap-sides": Rule(POST=LEAD),
    "api-sign-off": Rule(POST=LEAD),
    "api-reopen": Rule(POST=LEAD, body={"reason": "Too soon."}),
    "api-revoke-waiver": Rule(POST=LEAD),
    "api-revoke-dismissal": Rule(POST=LEAD),
    "api-void-run": Rule(POST=LEAD),
    "api-withdraw-run": Rule(POST=LEAD),
    "api-void-suite": Rule(POST=LEAD),
    "api-withdraw-suite": Rule(POST=LEAD),
}
