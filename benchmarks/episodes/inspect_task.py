"""The read-a-file episode in Inspect AI: inspect_task.py EPISODES IN_FLIGHT FOLDER.

It is set up to be fast: no sandbox, no display, no live log, and one tool where `suite` has eight.
"""

import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver, use_tools
from inspect_ai.tool import Tool, tool
from inspect_ai.util import store

episodes, in_flight, folder = int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])


@solver
def workspace() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        root = folder / f"episode-{state.sample_id}"
        root.mkdir()
        (root / "brief.txt").write_text(f"The code word is {state.target.text}.")
        state.store.set("root", str(root))
        return state

    return solve


@tool
def read() -> Tool:
    async def execute(path: str) -> str:
        """Read a text file.

        Args:
            path: Path within the workspace
        """
        return Path(store().get("root"), path).read_text()

    return execute


prompt = "Read brief.txt and tell me the code word."
task = inspect_ai.Task(
    dataset=[Sample(prompt, target=f"HERON-{1000 + number}") for number in range(episodes)],
    solver=[workspace(), use_tools(read()), generate()],
    scorer=includes(),
)
[log] = inspect_ai.eval(
    task,
    model="openai-api/loop/instant",
    max_connections=in_flight,
    log_dir=str(folder / "logs"),
    log_realtime=False,
    display="none",
)
if log.status != "success" or log.results.scores[0].metrics["accuracy"].value != 1:
    sys.exit(f"Not every episode passed: {log.status} {log.error}")
