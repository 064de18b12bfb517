"""The parts of the verdict file that say how sure its figures are."""

from typing import Any

from parity.gate.comparison import SideResults
from parity.gate.metrics import Rate
from parity.gate.reasons import Result
from parity.gate.scores import ScenarioScores
from parity.gate.statistical import sentences
from parity.gate.statistical.analysis import Analysis, Difference, Pair
from parity.gate.statistical.decision import Decision
from parity.gate.statistical.estimates import estimate
from parity.gate.statistical.forecast import token_cost
from parity.gate.statistical.looks import everything
from parity.gate.statistical.methods import (
    Interval,
    Proportion,
    newcombe,
    pass_hat_k,
    wilson,
    z_score,
)
from parity.gate.verdict import Verdict

TAIL = 0.025
"""An interval that decides nothing is the usual 95% one."""
TRIES = (2, 3, 5, 10)
"""The k of pass^k."""


def rate_intervals(results: SideResults) -> dict[str, list[float]]:
    """By rate. Empty unless the side has repeated trials."""
    if not results.has_repeats:
        return {}
    tallies = [each.tally for each in results.in_pack]
    rates = {rate.value: estimate(rate, tallies) for rate in Rate}
    return {key: _ends(wilson(found, z_score(TAIL))) for key, found in rates.items() if found}


def pass_k(scores: ScenarioScores) -> dict[str, float]:
    """pass^k by k, for each k that there are enough trials for."""
    trials = scores.scored
    return {str(k): round(pass_hat_k(scores.passed, trials, k), 6) for k in TRIES if k <= trials}


def statistics_document(verdict: Verdict) -> dict[str, Any] | None:
    """None when nothing was repeated and the policy is not the statistical one."""
    comparison, decision = verdict.comparison, verdict.decision
    if decision:
        return _figures(decision.analysis, decision) | _decision(verdict, decision)
    if not any(side.has_repeats for side in comparison.sides):
        return None
    pairs = everything(comparison).pairs()
    figures = _figures(Analysis(pairs, verdict.terms.margin, TAIL, comparison.rates_comparable))
    rates = figures["rates"]
    return figures | {"sentence": rates[Rate.COMPLETION]["sentence"] if rates else ""}


def _figures(analysis: Analysis, decision: Decision | None = None) -> dict[str, Any]:
    worse = analysis.worse_scenarios if decision and decision.result is Result.FAIL else ()
    worse_ids = {pair.scenario.id for pair in worse}
    return {
        "confidence": round(1 - 2 * analysis.risk, 6),
        "rates": {e.rate.value: _rate(e, analysis, decision) for e in analysis.differences},
        "scenarios": [_scenario(p, analysis.z, p.scenario.id in worse_ids) for p in analysis.pairs],
    }


def _rate(difference: Difference, analysis: Analysis, decision: Decision | None) -> dict[str, Any]:
    return {
        "difference": round(difference.value, 6),
        "interval": _ends(difference.interval(analysis.z)),
        "clearlyWorse": bool(decision and decision.fails_on(difference)),
        "sentence": sentences.judge_rate(difference, decision)
        if decision
        else f"{sentences.describe(difference, analysis)}.",
    }


def _scenario(pair: Pair, z: float, clearly_worse: bool) -> dict[str, Any]:
    ours, theirs = (
        Proportion(e.passed / e.scored, e.scored) for e in (pair.candidate, pair.baseline)
    )
    return {
        "id": pair.scenario.id,
        "name": pair.scenario.title,
        "difference": round(ours.value - theirs.value, 6),
        "interval": _ends(newcombe(ours, theirs, z)),
        "clearlyWorse": clearly_worse,
    }


def _decision(verdict: Verdict, decision: Decision) -> dict[str, Any]:
    comparison, plan = verdict.comparison, verdict.terms.plan
    return {
        "sentence": sentences.sentence(decision, comparison),
        "margin": verdict.terms.margin,
        "stage": decision.stage.value,
        "plannedTrials": plan and plan.trials,
        "extensionTrials": decision.extension,
        "moreTrials": {side.value: more for side, more in decision.more_trials.items()},
        "moreTokens": token_cost(comparison, decision.more_trials),
        "nextStep": sentences.next_step(decision, comparison),
    }


def _ends(interval: Interval) -> list[float]:
    return [round(end, 6) for end in interval]
