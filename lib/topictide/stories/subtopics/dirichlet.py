"""The digamma function and its kin, and Newton's method for Dirichlet priors (section 2.3.4)."""

import math

import numpy as np

from topictide.jit import kernel
from topictide.stories.compiled import small_step

# Below the floor, the product of two exp(ψ(prior)) underflows.
LEAST_PRIOR, GREATEST_PRIOR = 0.01, 100.0


@kernel
def exp_digamma(x: float) -> float:
    """exp(ψ(x)) to six digits, with no logarithm."""
    factor = 1.0
    if x < 4.0:  # ψ(x) = ψ(x + 4) - 1/x - 1/(x + 1) - 1/(x + 2) - 1/(x + 3), over one denominator
        outer = x * (x + 3.0)
        factor = math.exp(-(2.0 * x + 3.0) * (2.0 * outer + 2.0) / (outer * (outer + 2.0)))
        x += 4.0
    inverse = 1.0 / (x - 0.5)
    return factor * (x - 0.5 + inverse * (1.0 / 24.0 - 37.0 / 5760.0 * inverse * inverse))


_STEPS, _TABULATED = 256, 8
_TABLE = np.array([exp_digamma.py_func(max(step, 1) / _STEPS) for step in range(_STEPS * _TABULATED + 1)])  # type: ignore[attr-defined]


@kernel
def quick_exp_digamma(x: float) -> float:
    """The same from a table, for the E-step's inner loop. Only values that are all but zero lose digits."""
    if not 0.0 <= x < _TABULATED:
        return exp_digamma(x)
    step = int(x * _STEPS)
    return _TABLE[step] + (x * _STEPS - step) * (_TABLE[step + 1] - _TABLE[step])


@kernel
def digamma(x: float) -> float:
    return math.log(exp_digamma(x))


@kernel
def trigamma(x: float) -> float:
    total = 0.0
    while x < 6.0:
        total += 1.0 / (x * x)
        x += 1.0
    inverse = 1.0 / x
    return total + inverse * (1.0 + inverse * (0.5 + inverse * (1.0 / 6.0 - inverse * inverse / 30.0)))


@small_step
def _stepped(prior: float, step: float) -> float:
    """Far from the optimum Newton's method overshoots, so one step at most halves or doubles a prior."""
    return min(max(prior - step, 0.5 * prior, LEAST_PRIOR), 2.0 * prior, GREATEST_PRIOR)


@kernel
def tune_alpha(alpha: np.ndarray, mean_log_theta: np.ndarray, rate: float) -> None:
    """One Newton step on α, in place and scaled by `rate`, with the Hessian of equation 2.38."""
    total = 0.0
    for value in alpha:
        total += value
    gradient, diagonal = np.empty(len(alpha)), np.empty(len(alpha))
    numerator, denominator = 0.0, 1.0 / trigamma(total)
    for topic in range(len(alpha)):
        gradient[topic] = digamma(total) - digamma(alpha[topic]) + mean_log_theta[topic]
        diagonal[topic] = -trigamma(alpha[topic])
        numerator += gradient[topic] / diagonal[topic]
        denominator += 1.0 / diagonal[topic]
    for topic in range(len(alpha)):
        step = (gradient[topic] - numerator / denominator) / diagonal[topic]
        alpha[topic] = _stepped(alpha[topic], rate * step)


@kernel
def tuned_eta(eta: float, terms: int, mean_log_beta: float, rate: float) -> float:
    """The same step for η, which all terms share."""
    gradient = digamma(terms * eta) - digamma(eta) + mean_log_beta
    return _stepped(eta, rate * gradient / (terms * trigamma(terms * eta) - trigamma(eta)))
