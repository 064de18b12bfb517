"""The rules: given what was asked, what was done and how the reply ends, did the turn stall?"""

from enum import Enum, auto

from runtime.stalls.ending import Stall, TurnEnding
from runtime.stalls.languages import languages_of
from runtime.stalls.reply import Reply, Says, read_reply
from runtime.stalls.request import Request, read_prompt, read_request
from runtime.stalls.text import read_prose

_PLAN_TOOL = "update_plan"
_READING_TOOLS = frozenset({"read", "list", "search"})
_WRITING_TOOLS = frozenset({"write", "edit"})
_BRIEF_REPLY = 3  # sentences: too few to hold both an answer and a promise


class _Effort(Enum):
    NONE = auto()
    READ = auto()
    RAN = auto()  # exec, or a caller's own tool: it may or may not have changed something
    WROTE = auto()


def find_stall(ending: TurnEnding) -> Stall | None:
    """How the turn stalled, or None if it may end here."""
    prompt, prose = read_prompt(ending.prompt), read_prose(ending.reply)
    languages = languages_of(prompt, prose)
    previous = ending.history[-1].assistant if ending.history else ""
    request = read_request(ending.prompt, prompt, previous, languages)
    if request is Request.TEXT or not prose.sentences:
        return None
    reply = read_reply(prose, languages)
    if reply.needs_input or reply.is_blocked:
        return None
    if request is Request.NOTHING:
        return Stall.PROMISE if _sets_to_work(reply) else None
    if ending.phase == "commentary":
        return Stall.PROMISE
    if request in (Request.ANSWER, Request.PLAN):
        return Stall.PROMISE if _puts_off_answer(request, reply) else None
    return _unfinished_work(request, reply, ending)


def states_blocker(reply: str) -> bool:
    """Whether the reply says that the model cannot go on."""
    prose = read_prose(reply)
    return read_reply(prose, languages_of(prose)).is_blocked


def _sets_to_work(reply: Reply) -> bool:
    """The model itself took the message as an order, and says that it is starting."""
    last = reply.statements[-1]
    starts = last.has(Says.UNDERWAY, Says.NOW)
    return last.announces and starts and not reply.has(Says.STANDBY, Says.CONDITION)


def _puts_off_answer(request: Request, reply: Reply) -> bool:
    """It says that it will go and find out, in place of the answer or the plan."""
    last = reply.statements[-1]
    brief = len(reply.statements) <= _BRIEF_REPLY and not reply.is_list
    if last.announces and last.has(Says.UNDERWAY):
        return brief or request is Request.ANSWER
    if request is Request.PLAN:
        return False
    if last.announces and last.has(Says.PROMISE) and last.has(Says.LOOK):
        return brief or last.has(Says.NOW)
    return brief and any(
        s.announces and s.has(Says.LOOK, Says.NOW) for s in reply.last(1).statements
    )


def _unfinished_work(request: Request, reply: Reply, ending: TurnEnding) -> Stall | None:
    effort = _effort(ending.tools)
    if reply.last(2).has(Says.STANDBY) and not reply.announces and not reply.asks_leave:
        return None
    if request is Request.UNCLEAR and reply.has(Says.STANDBY) and not reply.closes_on_promise:
        return None
    if reply.closes_on_promise:
        return Stall.PROMISE
    reports = reply.has(Says.DONE) and not reply.has(Says.PARTIAL)
    if ending.plan_open and not (reports and effort is not _Effort.NONE):
        return Stall.PLAN
    if _has_delivered(request, effort, reply):
        closing = reply.statements[-1]
        return Stall.PERMISSION if closing.asks_leave and closing.has(Says.PARTIAL) else None
    if reply.last(3).asks_leave:
        return Stall.PERMISSION
    if effort is _Effort.NONE:
        return _idle(request, reply, planned=_PLAN_TOOL in ending.tools)
    if reply.announces or reply.last(1).has(Says.INTENT, Says.PROMISE):
        return Stall.PROMISE
    hints = reply.last(1).has(Says.HINT, Says.NOW) and not reply.last(1).has(Says.OBSTACLE)
    return Stall.PLAN if hints and request is Request.CHANGE and effort is _Effort.READ else None


def _has_delivered(request: Request, effort: _Effort, reply: Reply) -> bool:
    if effort is _Effort.NONE:
        return False
    if effort is _Effort.WROTE or request is Request.LOOK:
        return True
    return reply.has(Says.DONE)


def _idle(request: Request, reply: Reply, *, planned: bool) -> Stall | None:
    """Work was wanted and no tool did any, so it takes little to call the reply a stall."""
    if reply.announces:
        return Stall.PROMISE
    if planned:
        return Stall.PLAN
    if reply.has(Says.DONE):  # a false claim is for the caller's checks to catch
        return None
    if reply.has(Says.INTENT, Says.PROMISE) or reply.statements[-1].sentence.trails_off:
        return Stall.PROMISE
    if request is Request.UNCLEAR or reply.last(1).has(Says.OBSTACLE):
        return None
    if reply.has(Says.HINT, Says.PROPOSAL) and not (reply.has_block and not reply.is_list):
        return Stall.PLAN
    return Stall.PLAN if request is Request.CHANGE and reply.is_list else None


def _effort(tools: tuple[str, ...]) -> _Effort:
    used = set(tools) - {_PLAN_TOOL}
    if used & _WRITING_TOOLS:
        return _Effort.WROTE
    if used - _READING_TOOLS:
        return _Effort.RAN
    return _Effort.READ if used else _Effort.NONE
