"""How often each policy is wrong, in a seeded simulation that calls the shipped `judge`.

python -m benchmarks.error_rates [--repeats 2000] [--every-case]
"""

import argparse
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, product
from math import sqrt
from random import Random

from benchmarks.simulated_models import Model, comparison_of
from parity.gate.policies import DEFAULT_MARGIN, DEFAULT_TRIALS, Policy
from parity.gate.reasons import Result
from parity.gate.sides import Side
from parity.gate.statistical.looks import Plan
from parity.gate.verdict import Terms, judge

ONCE, RELEASE = "statistical, once", "statistical, with the extension"
COLUMNS = (ONCE, RELEASE, Policy.NO_REGRESSION.value, Policy.ALL_PASS.value)
SIZES = (5, 12)


@dataclass(frozen=True)
class Case:
    candidate: Model
    baseline: Model
    trials: int = DEFAULT_TRIALS


@dataclass(frozen=True)
class Claim:
    text: str
    result: Result
    cases: tuple[Case, ...]
    at_most: float = 1.0
    at_least: float = 0.0
    columns: tuple[str, ...] = (ONCE, RELEASE)
    """Those that the target binds."""

    @property
    def target(self) -> str:
        return f"≥ {self.at_least:.0%}" if self.at_least else f"≤ {self.at_most:.0%}"

    def worst(self, shares: list[float]) -> float:
        return min(shares) if self.at_least else max(shares)

    def holds(self, share: float, repeats: int) -> bool:
        """An upper limit allows three standard errors, as the worst of many cases is held to it."""
        error = 3 * sqrt(self.at_most * (1 - self.at_most) / repeats)
        return self.at_least <= share <= self.at_most + error


def spread(low: float, high: float, size: int) -> tuple[float, ...]:
    return tuple(low + (high - low) * place / (size - 1) for place in range(size))


def lowered(model: Model, by: float) -> Model:
    return replace(model, pass_rates=tuple(rate - by for rate in model.pass_rates))


def baselines() -> list[Model]:
    """Every size, range of pass rates and kind of failure; the kinds of tool call take turns."""
    calls = cycle([(1.0, False), (0.95, False), (0.9, True)])
    ranges = [(0.5, 0.5), (0.9, 0.9), (1.0, 1.0), (0.5, 1.0)]
    return [
        Model(spread(*ends, size), stops, *next(calls))
        for size, ends, stops in product(SIZES, ranges, (0.0, 1.0))
    ]


def worse_by_the_margin() -> list[Case]:
    cases = [Case(lowered(model, DEFAULT_MARGIN), model) for model in baselines()]
    for size in SIZES:
        sound = Model((1.0,) * size)
        cases += [
            Case(replace(sound, valid_rate=1 - DEFAULT_MARGIN, calls_together=together), sound)
            for together in (False, True)
        ]
    never_stops = Model((0.9,) * 5)
    return [*cases, Case(replace(never_stops, stop_share=1.0), never_stops)]


def claims() -> list[Claim]:
    ninety = [
        Model((0.9,) * 5),
        Model((0.9,) * 5, stop_share=1.0, valid_rate=0.95),
        Model(spread(0.8, 1.0, 5), stop_share=0.5, valid_rate=0.9),
        Model((0.9,) * 5, stop_share=0.5, valid_rate=0.9, calls_together=True),
    ]
    sound = Model((0.95,) * 12)
    one_broken = replace(sound, pass_rates=(0.1, *sound.pass_rates[1:]))
    perfect = [Model((1.0,) * size) for size in SIZES]
    return [
        Claim("Equal models", Result.FAIL, tuple(Case(m, m) for m in baselines()), at_most=0.05),
        Claim(
            "Equal at 0.9, 12 scenarios, one trial",
            Result.FAIL,
            (Case(Model((0.9,) * 12), Model((0.9,) * 12), 1),),
            at_most=0.05,
        ),
        Claim("Worse by the margin", Result.PASS, tuple(worse_by_the_margin()), at_most=0.05),
        Claim(
            "Equal at 0.9, 5 scenarios, 50 trials",
            Result.PASS,
            tuple(Case(model, model, 50) for model in ninety),
            at_least=0.9,
            columns=(ONCE,),
        ),
        Claim(
            "20 points worse, 5 scenarios, 50 trials",
            Result.FAIL,
            tuple(Case(lowered(m, 0.2), m, 50) for m in (*ninety[:3], Model((0.7,) * 5))),
            at_least=0.95,
        ),
        Claim(
            "One scenario of 12 falls from 95% to 10%",
            Result.FAIL,
            (Case(one_broken, sound),),
            at_least=0.99,
        ),
        Claim(
            "One trial a side",
            Result.PASS,
            tuple(Case(model, model, 1) for model in (*perfect, ninety[0])),
            at_most=0.0,
        ),
    ]


def judge_one(case: Case, random: Random) -> dict[str, Result]:
    """Draws one pair of runs. A release takes its extension whenever the first look offers it."""
    models = {Side.CANDIDATE: case.candidate, Side.BASELINE: case.baseline}
    runs = {side: [model.run(case.trials, random)] for side, model in models.items()}
    comparison = comparison_of(runs)
    terms = Terms(Policy.STATISTICAL, plan=Plan(case.trials))
    verdict = judge(comparison, terms)
    if verdict.decision and (more := verdict.decision.extension):
        for side, model in models.items():
            runs[side].append(model.run(more, random))
        verdict = judge(comparison_of(runs), terms)
    return {
        ONCE: judge(comparison, Terms(Policy.STATISTICAL)).result,
        RELEASE: verdict.result,
        Policy.NO_REGRESSION: judge(comparison, Terms(Policy.NO_REGRESSION)).result,
        Policy.ALL_PASS: judge(comparison, Terms(Policy.ALL_PASS)).result,
    }


def shares(case: Case, result: Result, repeats: int) -> dict[str, float]:
    """For each column, the share of repeats that got `result`."""
    random = Random(repr(case))
    seen = Counter(pair for _ in range(repeats) for pair in judge_one(case, random).items())
    return {column: seen[column, result] / repeats for column in COLUMNS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2000)
    parser.add_argument("--every-case", action="store_true", help="not just each row's worst")
    options = parser.parse_args()
    print(f"| Case | Gets | Target | {' | '.join(COLUMNS)} |\n{'|---' * (3 + len(COLUMNS))}|")
    missed = []
    with ProcessPoolExecutor(initializer=os.nice, initargs=(10,)) as pool:
        for claim in claims():
            simulate = partial(shares, result=claim.result, repeats=options.repeats)
            found = list(pool.map(simulate, claim.cases))
            worst = {column: claim.worst([each[column] for each in found]) for column in COLUMNS}
            rows = [(f"{claim.text} ({len(found)})", worst)]
            if options.every_case:
                rows += [
                    (f"{c.candidate} against {c.baseline}", f)
                    for c, f in zip(claim.cases, found, strict=True)
                ]
            for text, row in rows:
                cells = " | ".join(f"{row[column]:.1%}" for column in COLUMNS)
                print(f"| {text} | {claim.result} | {claim.target} | {cells} |", flush=True)
            if not all(claim.holds(worst[column], options.repeats) for column in claim.columns):
                missed.append(claim.text)
    print(f"\nEach cell is the worst of the row's cases, at {options.repeats:,} repeats a case.")
    print(f"Target missed: {'; '.join(missed)}." if missed else "Every target holds.")
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()
