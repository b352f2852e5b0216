"""What one visitor may ask of a shared server, and the memory that all of them share."""

import gc
import os
import threading
from weakref import WeakKeyDictionary

from regression.errors import InputError
from regression.exact import Fit
from regression.settings import MAX_ITERATIONS, Settings

MB = 2**20
MAX_UPLOAD = 100 * MB
MAX_UNPACKED = 60 * MB  # a workbook, unzipped
MAX_CELLS = 21_000_000  # of a table, and of a design matrix
MAX_LOOP_STEPS = 100_000
MAX_BATCH = 10_000
BYTES_PER_ROW = 40  # working vectors: residuals, leverage and the like

# Community Cloud gives at least 690 MB. Python, the libraries and a class of visitors take the rest.
BUDGET = int(os.environ.get("DESCENT_LAB_MEMORY_MB", "440")) * MB

_claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_lock = threading.Lock()


def claim(owner: object, size: int) -> None:
    """Set how much memory an owner holds, or refuse before it is taken. A claim ends with its owner."""
    with _lock:
        if size > BUDGET:
            raise InputError(
                f"This needs about {size // MB:,} MB of memory, "
                "counting any data that you have loaded, and the "
                f"server allows {BUDGET // MB:,} MB. Remove your earlier data, or use fewer rows or columns."
            )
        if size > _claims.get(owner, 0) and size > free_for(owner):
            gc.collect()  # visitors who have left may still be waiting to be collected
            if size > free_for(owner):
                raise InputError(
                    "The server is busy with other large uploads. Try again soon, or use a smaller file."
                )
        _claims[owner] = size


def free_for(owner: object) -> int:
    return BUDGET - sum(size for other, size in _claims.items() if other is not owner)


def most_iterations(fit: Fit, settings: Settings) -> int:
    """Plain descent has a closed form. The others loop, and keep every step."""
    if settings.method == "batch":
        return MAX_ITERATIONS
    columns = len(fit.terms)
    rows = min(settings.batch_size, fit.n) if settings.method == "minibatch" else 1
    return min(MAX_LOOP_STEPS, 1_000_000 // columns, 200_000_000 // (rows * columns))
