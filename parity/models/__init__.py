from parity.models.projects import Invitation as Invitation
from parity.models.projects import Membership as Membership
from parity.models.projects import Project as Project
from parity.models.projects import Role as Role
from parity.models.projects import Scope as Scope
from parity.models.projects import Token as Token
