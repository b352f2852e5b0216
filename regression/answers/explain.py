"""Is my answer right, and if not, why? Read what was pasted, have it judged, and say so in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regression.answers import differences, notes
from regression.answers.changes import Change, Changes, adopted, slip
from regression.answers.differences import MATRIX, NO_UPDATE, Difference
from regression.answers.findings import Finding, Findings, findings_of, in_brackets, same_digits
from regression.answers.from_start import OPTIMUM, SCALED
from regression.answers.judge import Judge
from regression.answers.matches import Match
from regression.answers.pasted import Ambiguous, read_numbers, read_trace, wrong_count
from regression.answers.trace import Trace
from regression.errors import InputError
from regression.runs.loop_path import Progress
from regression.runs.outcome import Outcome
from regression.runs.run import Run, in_term_order, run_descent
from regression.words import number, plural

KINDS = ("coefficients", "cost", "gradient", "step", "costs")


@np.errstate(all="ignore")
def explain(
    run: Run,
    answer: str | Sequence[float],
    progress: Progress | None = None,
    *,
    of: str | None = None,
    at: Sequence[float] | None = None,
) -> Findings:
    """Whether `answer` is right for `run` and, if not, what gives it. The list is empty if nothing does.

    answer: printed output or a list of numbers, compared at the precision it is written to.
    of: "coefficients", a "cost", a "gradient", the coefficients after one "step", or a log of "costs".
        Omitted, the labels decide.
    at: the point for the last four, in the units that descent runs in. Omitted, the run's start.
    """
    if not isinstance(run, Run):
        raise InputError("explain() takes the result of descend() first.")
    if of not in (None, *KINDS):
        raise InputError(f"of must be one of {', '.join(KINDS)}, not {of!r:.40}.")
    if at is not None and not of and len(read_numbers(as_text(answer)).values) == 1:
        of = "cost"
    try:
        trace = read_trace(as_text(answer), run.fit.names, of)
    except Ambiguous as doubt:
        return Findings(note=str(doubt))
    if differences.has_theta_for_each_row(trace.points[-1], len(run.fit.names), run.fit.design.y):
        return Findings(findings_of((MATRIX,)))

    if len(trace) == 1 and np.array_equal(np.isnan(trace.points.values[0]), ~run.fit.kept):
        trace.points.values[0, ~run.fit.kept] = 0  # lm() prints NA for a column that it leaves out

    judge = Judge(run_in_question(run, trace, of, at), trace, progress)
    difference = differences.first_difference(judge, judge.as_set)
    findings = judged(judge, difference, start_known=at is not None, asked=of not in (None, "coefficients"))
    count = trace.points.values.shape[1]
    if not findings and count not in (0, len(run.fit.names)):
        raise wrong_count(run.fit.names, count)
    findings.rows = difference.comparisons(run.fit.names) if difference else ()
    findings.untried = judge.untried
    return findings


def as_text(answer: str | Sequence[float]) -> str:
    if isinstance(answer, str):
        return answer
    values = np.array(answer, dtype=object).ravel()
    if not all(isinstance(value, int | float | np.number) for value in values):
        raise InputError("The answer must be text or a list of numbers.")
    return " ".join(map(str, values))


def run_in_question(run: Run, trace: Trace, of: str | None, at: Sequence[float] | None) -> Run:
    """The run that the numbers should come from.

    For a gradient, or a cost at a point, it has no steps and starts at that point. For of="step" it has one.
    """
    settings = run.settings
    if at is not None:
        if not (of == "step" or trace.only_costs or trace.of_gradient):
            raise InputError("A point goes with a cost, a gradient, one step or the first costs.")
        settings = replace(settings, start=in_term_order(run.fit, at))
    if trace.of_gradient or (at is not None and trace.only_costs and len(trace) == 1):
        settings = replace(settings.without_stop_rules(), iterations=0, method="batch")
    elif of == "step":
        settings = replace(settings.without_stop_rules(), iterations=1)
    return run if settings == run.settings else run_descent(run.fit, settings)


def judged(judge: Judge, difference: Difference | None, start_known: bool, asked: bool) -> Findings:
    """The verdict on a trace. `asked` says that the student asked where it first differs."""
    if differences.is_at_start(judge):
        if difference and not difference.missed.any():  # the run as set has not visibly moved either
            return Findings(note=notes.NO_MOVEMENT)
        return Findings(findings_of((NO_UPDATE,)))
    if np.isfinite(judge.trace.shown.values).any():
        judge.try_from_start(start_known)
    if not judge.best and not start_known:
        judge.try_between_lines()
    if match := judge.best:
        return Findings(in_words(judge, match))
    if differences.stands_still(judge):
        return Findings(findings_of((NO_UPDATE,)))
    where = notes.where_it_differs(judge, difference)
    if overflow := notes.about_overflow(judge.run, judge.trace):
        return Findings(findings_of((overflow,), before=where))
    lone = len(judge.trace) == 1 and (judge.trace.only_costs or judge.trace.of_gradient)
    if lone and where and difference and (factor := difference.as_a_multiple(judge.run.fit.n)):
        return Findings(findings_of((factor,), before=where))
    may_be_right = any(match.right for match in judge.found)
    if where and difference and not may_be_right and (asked or lone or difference.began_as_set):
        fix = "Check that the settings and the start are the same as yours, then work that number by hand."
        return Findings([Finding("differs", f"{where} Fix: {fix}", fix)])
    return Findings(note=notes.without_a_cause(judge, where))


def in_words(judge: Judge, match: Match) -> list[Finding]:
    """The findings for the match that the judge settled on."""
    run, trace = judge.run, match.trace
    changes = (*match.changes, *unknown_start(match))
    if not match.right:
        line = differences.first_wrong_line(judge, match)
        if len(trace) > 1 and line < len(trace):
            return findings_of(changes, before=f"The first wrong step is on {trace.place(line)}.")
        if len(trace) > 1 or trace.only_costs or trace.of_gradient:
            return findings_of(changes)
        return findings_of(changes, after=f"The run as set gives {in_brackets(run.beta)}.")
    if OPTIMUM in changes:
        return findings_of(changes, before="Right.")
    if run.outcome is not Outcome.DIVERGING and (blow_up := blows_up(match)):
        return sorted(findings_of(changes + blow_up), key=lambda finding: finding.cause == "diverged")

    as_set = not any(change.settings or change.cause == "row-by-row" for change in changes)
    opening = "Right" if as_set else "Correct, but not the one set"
    after = [notes.how_far_along(run, match), same_digits(judge.twins(match))]
    findings = findings_of(changes, f"{opening}: {what_it_is(match)}.", " ".join(filter(None, after)))
    if as_set and run.steps > 1 and any(SCALED not in each.changes for each in judge.at_optimum()):
        findings += findings_of((OPTIMUM,))
    if as_set and run.outcome is Outcome.DIVERGING and match.steps.any():
        findings += findings_of((notes.diverges_too(run),))
    return findings


def what_it_is(match: Match) -> str:
    trace, step = match.trace, int(match.steps[-1])
    rate = number(adopted(match.changes).get("learning_rate", match.program.settings.rate), 6)
    if trace.of_gradient or not match.steps.any():
        noun = "gradient" if trace.of_gradient else "cost" if trace.only_costs else "start"
        return f"it is the {noun} at {in_brackets(match.program.start)}"
    if len(trace) > 1:
        return f"all {len(trace):,} lines fit one descent at rate {rate}"
    noun = "cost is that of" if trace.only_costs else "numbers are"
    return f"your {noun} a descent of {plural(step, 'step')} at rate {rate}"


def unknown_start(match: Match) -> Changes:
    """The change of start, if the lines fit each other but do not follow from the start that is set."""
    if match.from_start:
        return ()
    first = match.trace[:1].points
    from_set_start = match.program.at(np.maximum(match.steps[0] + np.arange(-1, 2), 0))
    is_near = np.isclose(from_set_start, first.values, rtol=1e-6, atol=3 * first.margins)
    if is_near.all(axis=1).any():
        return ()
    what = (
        f"You start elsewhere, so the lines were checked from the first one, {in_brackets(first.values[0])}."
    )
    return (Change("other-start", what, "", 1, {"start": tuple(first.values[0].tolist())}),)


def blows_up(match: Match) -> Changes:
    """The fault of a correct program that its settings make diverge."""
    program, problem = match.program, match.program.problem
    if not match.steps.any():
        return ()
    if program.linear and not program.row_by_row:
        diverges = program.rate > problem.conditioning.limit(program.mu)
    else:
        last = program.at(match.steps[-1:])[0] if match.from_start else match.trace.points.values[-1]
        diverges = not problem.loss(last) < 100 * problem.loss(program.start) and bool(adopted(match.changes))
    what = "That puts the rate over its limit, so your numbers blow up where the run as set does not."
    return (replace(slip("diverged", "a rate over the limit", ""), what=what),) if diverges else ()
