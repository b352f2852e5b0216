"""The same data under other scalings and other methods."""

from contextlib import suppress
from dataclasses import replace

from regression.errors import InputError
from regression.fit.exact import Fit
from regression.runs.loop_path import safe_batch_rate
from regression.runs.outcome import known_limit
from regression.runs.problem import build_problem
from regression.runs.remedy import SCALED, best_trial, rates_to_try, tuned, with_best_momentum
from regression.runs.run import Run, run_descent
from regression.runs.settings import SCALINGS, Settings
from regression.words import number, plural, round_down


def critical_rate(fit: Fit, settings: Settings) -> float:
    """The rate around which things happen: the limit, where the method has one."""
    if settings.algorithm.in_batches:
        return safe_batch_rate(build_problem(fit, settings), settings)
    if settings.algorithm.adaptive:
        return 20 * tuned(fit, settings).rate
    problem = build_problem(fit, settings)
    return known_limit(problem, settings) or problem.conditioning.limit()


def each_scaling(fit: Fit, settings: Settings) -> dict[str, Run]:
    """Plain descent from zero under every scaling, each at a good rate of its own."""
    plain = Settings(
        ddof=settings.ddof,
        cost=settings.cost,
        tolerance=settings.tolerance,
        distance=settings.distance,
        ridge=settings.ridge,
        iterations=settings.iterations,
    )
    runs = {}
    for scaling in SCALINGS:
        with suppress(InputError):  # columns too extreme to run without scaling
            runs[scaling] = run_descent(fit, tuned(fit, replace(plain, scaling=scaling)))
    return runs


def good_settings(fit: Fit, settings: Settings) -> Settings:
    """The best of a few trials of this method: its rate, its momentum, and batches that are real ones."""
    if settings.algorithm.in_batches:  # a batch that holds every row would be plain descent again
        settings = replace(settings, batch_size=min(settings.batch_size, 32, max(1, fit.n // 4)))
    candidates = rates_to_try(fit, settings)
    if settings.method == "momentum":  # the best μ in the long run may still be ringing when this run ends
        candidates.append(with_best_momentum(fit, settings))
        for mu in (0.0, 0.5, 0.9, 0.99):
            candidates += rates_to_try(fit, replace(settings, momentum=mu))[:2]
    elif settings.algorithm.closed_form:
        limit = critical_rate(fit, settings)
        for share in (0.5, 0.7, 0.95, 0.99):
            candidates.append(replace(settings, learning_rate=round_down(share * limit, 3)))
    found = best_trial(fit, candidates).settings
    return replace(settings, learning_rate=found.learning_rate, momentum=found.momentum)


def differences(settings: Settings, other: Settings) -> str:
    """A run's method and rate, and whatever else tells it from another."""
    parts = [settings.algorithm.title, f"rate {number(settings.learning_rate or 0.0, 4)}"]
    if "momentum" in settings.algorithm.options:
        parts.append(f"μ {number(settings.momentum)}")
    if settings.algorithm.in_batches:
        parts.append(f"batches of {settings.batch_size:,}")
    if settings.decays:
        parts.append(f"decay {number(settings.decay)}")
    if settings.scaling != other.scaling:
        parts.append(SCALED[settings.scaling])
    if settings.ridge != other.ridge:
        parts.append(f"ridge {number(settings.ridge)}")
    if settings.cost != other.cost:
        parts.append(f"cost {settings.convention.title}")
    if (settings.tolerance, settings.distance) != (other.tolerance, other.distance):
        within = number(settings.distance) if settings.distance else f"{number(100 * settings.tolerance)}%"
        parts.append(f"within {within}")
    if settings.algorithm.in_batches and (settings.shuffle, settings.seed) != (other.shuffle, other.seed):
        parts.append(f"shuffled by seed {settings.seed}" if settings.shuffle else "rows in order")
    if settings.ddof != other.ddof:
        parts.append("sd over n − 1" if settings.ddof else "sd over n")
    stops = settings.stop_cost_change, settings.stop_gradient_norm
    if stops != (other.stop_cost_change, other.stop_gradient_norm):
        parts.append("another stop rule" if any(stops) else "no stop rule")
    if settings.start != other.start:
        parts.append("another start")
    if settings.iterations != other.iterations:
        parts.append(plural(settings.iterations, "iteration"))
    return ", ".join(parts)
