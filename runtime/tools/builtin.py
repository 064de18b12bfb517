"""The tools that an agent has unless it is given others."""

from runtime.tools.browse import LIST, SEARCH, WORKSPACE_INFO
from runtime.tools.files import EDIT, READ, WRITE
from runtime.tools.plan import UPDATE_PLAN
from runtime.tools.shell import EXEC

BUILTIN_TOOLS = (READ, LIST, SEARCH, WRITE, EDIT, EXEC, UPDATE_PLAN, WORKSPACE_INFO)
