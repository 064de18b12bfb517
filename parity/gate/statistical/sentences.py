"""A decision in words that need no statistics."""

from collections.abc import Iterator

from parity.gate.comparison import Comparison
from parity.gate.metrics import Rate
from parity.gate.reasons import Code, Reason, Result
from parity.gate.rules import WORSE_RATE
from parity.gate.sides import Side
from parity.gate.statistical.analysis import MIN_TRIALS, Analysis, Difference, Pair
from parity.gate.statistical.decision import Decision, Stage
from parity.gate.statistical.forecast import token_cost
from parity.gate.words import count_of, listing

_DOES = {
    Rate.COMPLETION: ("completes", "tasks"),
    Rate.STOP: ("makes", "unintended stops"),
    Rate.VALID_CALL: ("makes", "valid tool calls"),
}


def describe(difference: Difference, analysis: Analysis) -> str:
    """With no full stop: "The candidate completes 3 points fewer tasks, plausibly from …"."""
    verb, things = _DOES[difference.rate]
    low, high = (_change(end, analysis.margin) for end in difference.interval(analysis.z))
    amount, direction = _change(difference.value, analysis.margin)
    if amount == "0":
        opening = f"{verb} as many {things} as the baseline, plausibly from {_points(low[0])}"
    else:
        opening = f"{verb} {_points(amount)} {direction} {things}, plausibly from {low[0]}"
    return f"The candidate {opening} {low[1]} to {high[0]} {high[1]}"


def _change(value: float, margin: float) -> tuple[str, str]:
    """Whole points, but for a tenth where rounding would hide which side of a line it is on."""
    points = abs(value) * 100
    digits = 1 if round(points) in (0, round(margin * 100)) else 0
    return f"{round(points, digits):g}", "fewer" if value < 0 else "more"


def _points(amount: str) -> str:
    return "1 point" if amount == "1" else f"{amount} points"


def judge_rate(difference: Difference, decision: Decision) -> str:
    analysis = decision.analysis
    margin = f"your {analysis.margin * 100:g}-point margin"
    if decision.stage is Stage.COLLECTING:
        ending = "it is too early to judge"
    elif decision.fails_on(difference):
        ending = "that is clearly worse than the baseline"
    elif analysis.inside_margin(difference):
        ending = f"inside {margin}"
    else:
        ending = f"that could be outside {margin}"
    return f"{describe(difference, analysis)}; {ending}."


def sentence(decision: Decision, comparison: Comparison) -> str:
    """The one sentence that best explains the decision."""
    if failure := next(_failures(decision), None):
        return failure.message
    if difference := _most_in_doubt(decision.analysis):
        return judge_rate(difference, decision)
    if comparison.rates_comparable:
        return "No scenario was scored on both sides, so the rates were not compared."
    return "A scenario has no scored trial, so the rates were not compared."


def _most_in_doubt(analysis: Analysis) -> Difference | None:
    in_doubt = (each for each in analysis.differences if not analysis.inside_margin(each))
    return next(in_doubt, next(iter(analysis.differences), None))


def reasons(decision: Decision, comparison: Comparison) -> Iterator[Reason]:
    if decision.result is Result.FAIL:
        yield from _failures(decision)
    elif decision.result is Result.INCONCLUSIVE and decision.analysis.differences:
        code, why = _why_undecided(decision, comparison)
        step = next_step(decision, comparison)
        yield Reason(code, f"{why} {step}", result=Result.INCONCLUSIVE, next_step=step)
    elif decision.result is Result.INCONCLUSIVE and comparison.rates_comparable:
        yield Reason(
            Code.TOO_FEW_TRIALS, sentence(decision, comparison), result=Result.INCONCLUSIVE
        )


def _failures(decision: Decision) -> Iterator[Reason]:
    if decision.result is not Result.FAIL:
        return
    for pair in decision.analysis.worse_scenarios:
        yield Reason(Code.SCENARIO_CLEARLY_WORSE, _worse(pair), pair.scenario.id, Side.CANDIDATE)
    for each in filter(decision.fails_on, decision.analysis.differences):
        yield Reason(WORSE_RATE[each.rate], judge_rate(each, decision), side=Side.CANDIDATE)


def _worse(pair: Pair) -> str:
    scenario, ours, theirs = pair
    trials = count_of(ours.scored, "trial")
    return (
        f'The candidate is clearly worse on "{scenario.title}": it passes {ours.passed:,} of '
        f"{trials}, and the baseline {theirs.passed:,} of {theirs.scored:,}."
    )


def _why_undecided(decision: Decision, comparison: Comparison) -> tuple[Code, str]:
    fewest = decision.analysis.fewest_trials
    if decision.stage is Stage.COLLECTING:
        return Code.TOO_FEW_TRIALS, "It is judged once the planned trials are all in."
    if fewest < MIN_TRIALS:
        return Code.TOO_FEW_TRIALS, (
            f"A scenario has only {count_of(fewest, 'scored trial')} on one side, "
            f"and nothing passes with fewer than {MIN_TRIALS}."
        )
    code = Code.EXTENSION_SPENT if decision.stage is Stage.LAST_LOOK else Code.TOO_CLOSE_TO_CALL
    return code, sentence(decision, comparison)


def next_step(decision: Decision, comparison: Comparison) -> str:
    """What an undecided verdict needs. Empty for any other."""
    if decision.result is not Result.INCONCLUSIVE:
        return ""
    if decision.stage is Stage.LAST_LOOK:
        return "The one extension is spent, so more trials cannot make this a pass."
    if not any(decision.more_trials.values()):
        return ""
    too_small = any(pair.baseline.scored < MIN_TRIALS for pair in decision.analysis.pairs)
    if too_small and not decision.more_trials[Side.BASELINE]:
        return f"Pin a baseline with at least {MIN_TRIALS} trials of each scenario, or unpin it."
    more = _more_trials(decision)
    if decision.stage is Stage.COLLECTING:
        step = f"Complete the plan with {more}"
    elif decision.stage is Stage.EXTENDING:
        step = f"Complete the one extension with {more}"
    elif not decision.within_reach:
        step = f"Consider a wider margin: this one is unlikely to be decided even by {more}"
    elif decision.stage is Stage.FIRST_LOOK:
        step = f"To decide the verdict, use the one extension: {more}"
    else:
        step = f"To decide the verdict, run about {more}"
    tokens = token_cost(comparison, decision.more_trials)
    return f"{step}, for about {rough(tokens)} tokens." if tokens else f"{step}."


def _more_trials(decision: Decision) -> str:
    wanted = {side: more for side, more in decision.more_trials.items() if more}
    (side, more), *rest = wanted.items()
    opening = f"{count_of(more, 'more trial')} of every scenario"
    if rest and rest[0][1] == more:
        return f"{opening} on each side"
    return listing([f"{opening} for the {side}", *(f"{n:,} for the {other}" for other, n in rest)])


def rough(count: int) -> str:
    """Two significant figures: "1.2 million", "340,000"."""
    rounded = round(count, 2 - len(str(count)))
    return f"{rounded / 1e6:,g} million" if rounded >= 1_000_000 else f"{rounded:,}"


def warnings(decision: Decision) -> Iterator[str]:
    analysis = decision.analysis
    if decision.result is Result.PASS:
        for each in filter(analysis.clearly_worse, analysis.differences):
            yield (
                f"The candidate's {each.rate.label} is clearly worse than the baseline's, "
                "though by less than the margin."
            )
    if decision.unseen_trials and decision.stage is not Stage.EXTENDING:
        yield (
            f"The verdict was settled before the last {count_of(decision.unseen_trials, 'trial')}. "
            "Later trials are in the metrics and can still fail it, but cannot make it a pass."
        )
