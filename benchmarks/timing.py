"""What the benchmarks share: a clock and some tables."""

import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from regression.words import number

type Rows = Iterator[tuple[str, ...]]  # a heading, then one row for each measurement


def best(work: Callable[[], object], repeats: int = 5) -> float:
    """The least of several timings, in seconds, after idle BLAS threads have stopped spinning."""
    time.sleep(0.3)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def ms(seconds: float) -> str:
    return f"{number(1000 * seconds, 2)} ms"


def times(ratio: float) -> str:
    return f"{number(ratio, 3 if ratio < 2 else 2)}×"


def numeric_table(n: int, p: int, collinear: bool = False, seed: int = 0) -> pd.DataFrame:
    """Columns x0, x1, ... of different sizes and centers, and y."""
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(p, n)) + rng.uniform(-3, 3, (p, 1))) * 10 ** rng.uniform(0, 1, (p, 1))
    if collinear:
        X[1] = X[0] + 1e-6 * X[1]
    y = 5 + rng.normal(size=p) @ X + rng.normal(size=n)
    return pd.DataFrame({f"x{j}": X[j] for j in range(p)} | {"y": y})


def csv_of(table: pd.DataFrame, size: int) -> bytes:
    """The table as CSV, its rows repeated up to `size` bytes."""
    header, _, body = table.to_csv(index=False).encode().partition(b"\n")
    content = (header + b"\n" + body * (size // len(body) + 1))[:size]
    return content[: content.rindex(b"\n") + 1]
