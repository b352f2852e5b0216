"""The one array type of the mathematics."""

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
EPS = float(np.finfo(np.float64).eps)
LARGEST = 1e150  # no number is let past this, so that its square is still a number


def norm(values: Array, axis: int = 0) -> Array:
    """Euclidean lengths along an axis, without squaring, so 1e200 and 1e-200 survive."""
    return np.hypot.reduce(values, axis=axis, initial=0.0)
