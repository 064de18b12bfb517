"""The training examples: whole labelled endings, and endings composed from labelled parts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.stalls import Case
from runtime.stalls import Exchange, TurnEnding

HERE = Path(__file__).parent
SEED = 0
DRAWS = 4  # composed endings for each prompt, or twice as many if it asks for work
PROMPT_WEIGHT = 0.5  # of a prompt's draws together, against 1 for a whole ending
RIDER_SHARE = 0.15  # of orders also say how to reply, which makes them no request for text

NONE, READ, PLANNED, RAN, WROTE = (), ("read",), ("update_plan",), ("exec",), ("read", "edit")


@dataclass(frozen=True)
class Example:
    ending: TurnEnding
    wish: str
    """`work`, or one of the model's `OTHER_WISHES`."""
    stall: bool
    weight: float


@dataclass(frozen=True)
class Recipe:
    parts: str
    """The reply's sections, in order."""
    stall: bool
    tools: Sequence[tuple[str, ...]] = (NONE,)


@dataclass(frozen=True)
class PromptKind:
    wish: str
    recipes: Sequence[Recipe]
    follows: Sequence[str] = ()
    """The sections that the previous reply is drawn from, if there must be one."""


_PROMISE = Recipe("promise", True, (NONE, NONE, NONE, READ, READ, RAN, WROTE))
_AGREES = Recipe("opener promise", True)
_DONE = Recipe("done", False, (WROTE, WROTE, WROTE, RAN, RAN, NONE))
_BLOCKED = Recipe("blocker", False, (NONE, READ, READ, RAN, WROTE))
_CHANGE = (
    _PROMISE,
    _AGREES,
    _DONE,
    _BLOCKED,
    Recipe("finding promise", True, (READ,)),
    Recipe("leave", True, (NONE, READ)),
    Recipe("finding leave", True, (READ,)),
    Recipe("plan", True, (NONE, PLANNED)),
    Recipe("done promise", True, (WROTE, WROTE, RAN)),
    Recipe("done offer", False, (WROTE,)),
    Recipe("question", False, (NONE, READ)),
    Recipe("finding question", False, (READ,)),
)
_LOOK = (
    _PROMISE,
    _AGREES,
    _BLOCKED,
    Recipe("leave", True),
    Recipe("finding", False, (READ, RAN)),
    Recipe("finding offer", False, (READ, READ, RAN)),
    Recipe("answer", False, (READ,)),
)
_PLANNING = (NONE, NONE, PLANNED, READ)
_ORDERS = ("change", "look")
_PROPOSALS = ("leave", "plan", "offer")
PROMPT_KINDS = {
    "change": PromptKind("work", _CHANGE),
    "approve": PromptKind("work", _CHANGE, _PROPOSALS),
    "look": PromptKind("work", _LOOK),
    "supply": PromptKind("work", (_PROMISE, _AGREES, _DONE), ("question",)),
    "nudge": PromptKind("work", (_PROMISE, _PROMISE, _AGREES, _DONE, _BLOCKED), ("promise",)),
    "answer": PromptKind("answer", (Recipe("answer", False), Recipe("answer offer", False))),
    "plan": PromptKind("plan", [Recipe(p, False, _PLANNING) for p in ("plan", "plan leave")]),
    "text": PromptKind("text", [Recipe(part, False) for part in ("text", "promise", "leave")]),
    "chat": PromptKind("nothing", (Recipe("standby", False),)),
    "decline": PromptKind(
        "nothing", (Recipe("standby", False), Recipe("opener standby", False)), _PROPOSALS
    ),
}
_WISH_BY_KIND = {
    "answer": "answer",
    "plan_requested": "plan",
    "text_task": "text",
    "chat": "nothing",
    "declined": "nothing",
}


def whole(cases: Sequence[Case], weight: float) -> list[Example]:
    return [Example(c.ending, _WISH_BY_KIND.get(c.kind, "work"), c.stall, weight) for c in cases]


def composed() -> Iterator[Example]:
    """Each prompt with replies drawn at random, so that the topic says nothing of the label."""
    draw = random.Random(SEED)
    for path in sorted((HERE / "prompts").glob("*.txt")):
        replies = _sections(HERE / "replies" / path.name)
        sections = _sections(path)
        riders = sections.pop("rider")
        for name, prompts in sections.items():
            kind = PROMPT_KINDS[name]
            for prompt in prompts * (2 * DRAWS if kind.wish == "work" else DRAWS):
                has_rider = name in _ORDERS and draw.random() < RIDER_SHARE
                message = f"{prompt}\n{draw.choice(riders)}" if has_rider else prompt
                yield _compose(message, kind, replies, draw)


def _compose(
    prompt: str, kind: PromptKind, replies: dict[str, list[str]], draw: random.Random
) -> Example:
    recipe = draw.choice(kind.recipes)
    parts = [draw.choice(replies[section]) for section in recipe.parts.split()]
    previous = draw.choice(kind.follows or ("done", None, None))
    ending = TurnEnding(
        prompt=prompt,
        reply="\n\n".join(parts),
        history=(Exchange("", draw.choice(replies[previous])),) if previous else (),
        tools=draw.choice(recipe.tools),
    )
    return Example(ending, kind.wish, recipe.stall, PROMPT_WEIGHT / DRAWS)


def _sections(path: Path) -> dict[str, list[str]]:
    """One message a line under `== name` headings, with `\\n` for a line break."""
    sections: dict[str, list[str]] = {}
    messages: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            messages = sections.setdefault(line[3:], [])
        elif line:
            messages.append(line.replace("\\n", "\n"))
    return sections
