"""Rows that take no part in a fit, kept to score it. One pass makes them a small factor too."""

from dataclasses import dataclass, replace

import numpy as np

from regression.arrays import LARGEST, Array
from regression.errors import InputError
from regression.fit.factor import by_qr
from regression.formula.design import Design, build_design
from regression.formula.values import Categories


@dataclass(frozen=True, eq=False)
class HeldOut:
    design: Design
    origin: Array  # (p,)
    R: Array  # the factor of X − origin. With z, it gives the same sum of squared residuals as the rows
    z: Array

    def about(self, shift: Array) -> Array:
        """The factor of X − shift."""
        return self.R + np.outer(self.R[:, 0], self.origin - shift)


@np.errstate(all="ignore")
def hold_out(design: Design, origin: Array) -> HeldOut:
    """Factor the held-out rows about the same origin as the fitted ones."""
    if not design.n:
        raise InputError("No held-out row is complete. Each needs the response and every predictor.")
    triangle, low, high = by_qr(design, np.append(origin, 0.0))
    if not np.maximum(-low, high).max() < LARGEST:
        raise InputError("A held-out value is too large to square. Change its units.")
    return HeldOut(design, origin, triangle[:, :-1], triangle[:, -1])


def split(design: Design, share: float, seed: int) -> tuple[Design, Design]:
    """Training and held-out rows of one table. Transforms such as poly() learn from the first only."""
    usable = np.arange(len(design.table))[design.positions()]
    shuffled = np.random.RandomState(seed).permutation(usable)  # the same in every version of NumPy
    spare = np.ones(len(shuffled), dtype=bool)
    spare[0] = False
    for value in design.values.values():
        if isinstance(value, Categories):  # a level must be fitted before it can be predicted
            spare[np.unique(value.codes[shuffled], return_index=True)[1]] = False
    if not spare.any():
        raise InputError("No row can be held out: there is only one, or each is the only one of its level.")
    held = np.sort(shuffled[spare][::-1][: max(1, round(share * design.n))])
    training = np.setdiff1d(usable, held, assume_unique=True)
    whole = design
    if design.learned:
        whole = build_design(design.model.formula, design.table.iloc[training]).on(design.table)
    whole = replace(whole, response=design.response, dropped=design.dropped)
    return replace(whole, complete=training), replace(whole, complete=held)
