"""The sets of values that share the field name `status`, for their names in the OpenAPI schema."""

from parity.gate.release.findings import GoalStatus
from parity.gate.release.goals import ReleaseStatus
from parity.gate.release.items import Progress
from parity.models.choices import choices_of

GOAL_STATUS = choices_of(GoalStatus)
RELEASE_STATUS = choices_of(ReleaseStatus)
RUN_STATUS = choices_of(Progress)
