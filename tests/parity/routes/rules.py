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
    def __init__(self, *, using=None, creates=(), **methods):
        self.methods = methods
        self.using = using or {}
        self.creates = creates  # Methods that create the release when its version is new.


RULES = {
    # Open to strangers
    "healthz": Rule(GET=Who.ANYONE),
    "sign-in": Rule(GET=Who.ANYONE, POST=Who.ANYONE),
    "sign-out": Rule(POST=Who.ANYONE),
    "join": Rule(GET=Who.ANYONE, POST=Who.ANYONE),
    "unknown-api-route": Rule(),
    # Outside any project
    "change-password": Rule(GET=Who.USER, POST=Who.USER),
    "new-project": Rule(GET=Who.USER, POST=Who.USER),
    "status": Rule(GET=Who.USER),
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
    # The API
}
