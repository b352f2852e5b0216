"""The one judge. It tries the run as set, then its slips and other settings, and only then a free rate."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import compress
from operator import attrgetter

import numpy as np

from regression.answers import between_lines, from_start
from regression.answers import changes as other
from regression.answers.changes import Change, Changes, combinations, rarity
from regression.answers.from_start import OPTIMUM, SCALED
from regression.answers.matches import SINGLE, Match
from regression.answers.programs import Program, correct_program
from regression.answers.readings import ROUND_STEPS, Numbering, Ordering, numberings, orderings
from regression.answers.slips import pass_over_rows, slips
from regression.answers.trace import Trace
from regression.errors import InputError
from regression.runs.loop_path import Progress
from regression.runs.run import Run

ALLOWANCE = 60_000  # the effort that one search may spend: see Program.effort
RARITY = attrgetter("rarity")
ROW_BY_ROW = Change(
    "row-by-row",
    "You update after each row, in file order.",
    "Sum the gradient over all of a step's rows, then update once.",
    5,
)


@dataclass(eq=False)
class Judge:
    """A search for the programs that print a trace. The `try_` methods search, and `best` is the result."""

    run: Run
    trace: Trace
    progress: Progress | None = None
    found: list[Match] = field(default_factory=list)
    untried: int = 0  # programs that were over the allowance

    def __post_init__(self) -> None:
        self.as_set = correct_program(self.run)
        self.orderings = list(orderings(self.trace, len(self.run.fit.names)))
        self.numberings = cache(partial(numberings, self.trace))

    @property
    def best(self) -> Match | None:
        """The likeliest convincing match, unless a likelier one disagrees on whether the work is right."""
        ranked = sorted(self.found, key=lambda match: (match.rarity, not match.right))
        best = next((match for match in ranked if match.convincing), None)
        if not best:
            return None
        dissent = [match for match in ranked[: ranked.index(best)] if match.right != best.right]
        if SINGLE in best.changes:  # a long float32 run is often a step ahead or behind
            dissent = [
                match for match in dissent if all(each.cause != "off-by-one" for each in match.changes)
            ]
        return None if dissent else best

    def beaten(self, how_rare: float) -> bool:
        """Whether a convincing match has been found that is no rarer than this."""
        return any(match.convincing and match.rarity <= how_rare for match in self.found)

    def affordable(
        self, programs: Iterable[Program], runs_each: int, to_the_end: bool = False
    ) -> Iterator[Program]:
        """The programs that the allowance covers, until the rest are too rare to beat what was found."""
        left = float(ALLOWANCE)
        for program in programs:
            if not program.changes and not program.free_mu:  # a correct loop is always tried
                yield program
            elif (effort := runs_each * program.effort) > left:
                self.untried += 1
            else:
                left -= effort
                yield program
            if not to_the_end and self.beaten(program.rarity):
                return
            if self.progress and not program.linear:
                self.progress(1 - left / ALLOWANCE)

    def under(self, choices: Iterable[Changes]) -> Iterator[Program]:
        """The correct program under each choice of settings that the data allows."""
        for changes in choices:
            with suppress(InputError):  # the columns may be too extreme to go unscaled
                yield correct_program(self.run, changes)

    def prints(self, program: Program) -> list[Match]:
        """Every way in which the program, from its own start, prints the trace."""
        others: tuple[int, ...] = ()
        if program is self.as_set:
            others = (*ROUND_STEPS, *range(1, min(10 * self.run.steps + 100, 10_000 // len(program.start))))
        elif program.right:
            others = ROUND_STEPS
        counts = self.numberings(program.last_step, others)
        return list(from_start.matches(program, self.as_set, self.orderings, counts))

    def at_optimum(self) -> Iterator[Match]:
        """The matches in which the trace is the exact answer, in the data's units or scaled ones."""
        scalings = combinations(other.other_scalings(self.run))
        ends: list[Numbering] = [((), np.zeros(len(self.trace), dtype=int))]
        for program in self.under(scalings if len(self.as_set.start) < 200 else scalings[:1]):
            answers = [program.problem.target(program.start).theta]
            if not self.run.fit.kept.all():
                answers.append(program.problem.coordinates.from_data(self.run.fit.beta))
            for answer in answers:
                there = replace(program.standing_at(answer), changes=(*program.changes, OPTIMUM))
                found = from_start.matches(there, self.as_set, self.orderings, ends)
                yield from (match for match in found if SCALED in match.changes or not program.changes)

    def try_from_start(self, start_known: bool) -> None:
        for program in self.affordable(self.likeliest_first(start_known), runs_each=1):
            self.found += self.prints(program)

    def likeliest_first(self, start_known: bool) -> Iterator[Program]:
        """The run as set, then its slips and other settings. Slips are only tried near the run as set."""
        run = self.run
        yield self.as_set
        if run.steps > 1:
            self.found += self.at_optimum()
        starts = [] if start_known else list(other.other_starts(run))
        right = list(self.under(combinations(other.other_costs(run), other.other_scalings(run), starts)))
        near = [program for program in right if program.rarity <= 6]
        wrong = [each for program in near for each in slips(program, [program.start])]
        choices = [program.changes for program in right]
        if run.steps:
            wrong += [each for program in near for each in by_rows(program)]
            choices += [(*program.changes, rate) for program in right for rate in self.rates_to_try(program)]
            choices += [(*changes, order) for changes in choices for order in other.file_order(run)]
        yield from heapq.merge(
            self.under(sorted(choices[1:], key=rarity)), sorted(wrong, key=RARITY), key=RARITY
        )

    def rates_to_try(self, program: Program) -> list[Change]:
        """The round rates to run a correct program at. For plain descent, most are ruled out in one go."""
        changes = [change for change in self.round_rates if change.rarity * program.rarity <= 400]
        is_plain = program.settings.algorithm.closed_form and not program.settings.has_stop_rules
        if not (changes and is_plain and self.orderings) or len(program.start) > 20:  # it would fill memory
            return changes
        rates = np.array([change.settings["learning_rate"] for change in changes])
        steps = np.array([steps for _, steps in self.numberings(program.last_step, ROUND_STEPS)])
        return list(compress(changes, from_start.may_fit_at(program, rates, self.orderings, steps)))

    @cached_property
    def round_rates(self) -> list[Change]:
        rates = {self.run.learning_rate / 2, *other.ROUND_RATES} - {self.run.learning_rate}
        return [other.other_rate(self.run, rate) for rate in sorted(rates)]

    def follows(self, program: Program) -> Iterator[Match]:
        """Every way in which the program, at some rate, leads from each line of the trace to the next."""
        for counting, steps in self.spacings[: 3 if program.right else 1]:
            for order, trace in self.usual_orderings:
                yield from between_lines.matches(self.run, program, (*counting, *order), trace, steps)

    @cached_property
    def spacings(self) -> list[Numbering]:
        """The numberings that differ in how far apart the lines are."""
        distinct: dict[bytes, Numbering] = {}
        for changes, steps in self.numberings(self.run.steps, ()):
            if np.diff(steps).min() >= 0:
                distinct.setdefault(np.diff(steps).tobytes(), (changes, steps))
        return list(distinct.values())

    @property
    def usual_orderings(self) -> list[Ordering]:
        return [ordering for ordering in self.orderings if rarity(ordering[0]) <= 5]

    @property
    def has_lines_to_compare(self) -> bool:
        """Whether there are three lines or more, in order, and each has coefficients."""
        return len(self.trace) >= 3 and bool(self.trace.points.given.any(axis=1).all() and self.spacings)

    def try_between_lines(self) -> None:
        """Try every program with the start and the rate unknown, by comparing each line with those above."""
        if not self.has_lines_to_compare:
            return
        scalings = combinations(other.other_scalings(self.run))
        programs = list(self.under(scalings)) if self.as_set.mu else []
        for plain in self.under(other.as_plain_descent(self.run) + changes for changes in scalings):
            programs += [plain, replace(plain, mu=0.5, free_mu=True), *by_rows(plain, each_row=True)]
            programs += slips(plain, self.earlier_points())
        for program in self.affordable(sorted(programs, key=RARITY), runs_each=10):
            self.found += self.follows(program)

    def twins(self, match: Match) -> list[str]:
        """The slips that print the same digits as a right match, likeliest first."""
        if not match.steps.any():
            return []
        found = list(self.found)
        for correct in dict.fromkeys([match.program, self.as_set if match.from_start else match.program]):
            for program in self.affordable(slips(correct, [correct.start]), runs_each=1, to_the_end=True):
                if match.from_start:
                    found += self.prints(program)
                elif not between_lines.wrong_lines(program, match.trace, match.steps, match.eps).any():
                    found.append(replace(match, changes=program.changes))
        mistakes = []
        for twin in sorted(found, key=RARITY):
            added = [change for change in twin.changes if change not in match.changes and not change.costs]
            if len(added) == 1 and added[0].slip and added[0].cause != "wrong-cost":
                mistakes.append(added[0].slip)
        return list(dict.fromkeys(mistakes))

    def earlier_points(self) -> list[np.ndarray]:
        """Guesses at where the loop began, had it moved evenly. A stale gradient would be taken there."""
        steps = self.spacings[0][1]
        points = [trace.points.values for _, trace in self.usual_orderings[:2]]
        moves = [(values[0], (values[1] - values[0]) / max(steps[1] - steps[0], 1)) for values in points]
        return [first - move * (steps[0] + back) for first, move in moves for back in (0, 1, -1)]


def by_rows(program: Program, each_row: bool = False) -> Iterator[Program]:
    """Correct descent that updates after each row. A step is a pass over the rows or, if asked, a row."""
    if program.settings.algorithm.closed_form and not program.settings.ridge:
        passes = replace(
            program, changes=(*program.changes, ROW_BY_ROW), direction=pass_over_rows, row_by_row=True
        )
        yield passes
        if each_row:
            yield from (replace(passes, first_row=row) for row in (0, -1, 1))
