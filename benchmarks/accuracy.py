"""Correct digits on NIST's linear least-squares sets, if DESCENT_LAB_REFERENCE names a folder with them."""

import json
import os
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import regression as rg
from benchmarks.timing import Rows


def digits(values: Iterable[float], certified: list[str]) -> str:
    """In the worst value. Where the certified one is zero, the error is absolute."""
    pairs = zip(map(Decimal, values), map(Decimal, certified), strict=True)
    worst = max(abs(value - exact) / (abs(exact) or 1) for value, exact in pairs)
    return f"{min(-worst.log10(), Decimal(15)):.1f}"


def rows() -> Rows:
    yield "NIST set", "Coefficients", "Standard errors"
    if reference := os.environ.get("DESCENT_LAB_REFERENCE"):
        folder = Path(reference) / "nist"
        for name, case in json.loads((folder / "certified.json").read_text()).items():
            fit = rg.lm(case["formula"], rg.read_table(folder / case["file"]))
            yield (
                name,
                digits(fit.coefficients, case["coefficients"]),
                digits(fit.std_errors, case["standard_errors"]),
            )
