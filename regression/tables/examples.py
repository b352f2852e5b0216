"""The example tables, and a line that the visitor generates."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from regression.errors import InputError, checked_number

# A checkout has app.py and data/ beside the package; a wheel carries them inside it.
PACKAGE = Path(__file__).resolve().parent.parent
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled" / "app.py").exists() else PACKAGE.parent


@dataclass(frozen=True)
class Example:
    title: str
    formula: str
    credit: str
    row: str = "point"  # what one row is
    meanings: dict[str, str] = field(default_factory=dict)  # column -> its plain name, with its unit


CARS = {
    "mpg": "miles per gallon",
    "cyl": "cylinders",
    "disp": "engine size (cubic inches)",
    "hp": "horsepower",
    "drat": "rear axle ratio",
    "wt": "weight (1,000 lb)",
    "qsec": "quarter-mile time (seconds)",
    "vs": "engine shape",
    "am": "transmission",
    "gear": "gears",
    "carb": "carburetors",
}
ECONOMY = {
    "GNP.deflator": "prices (1954 = 100)",
    "GNP": "GNP (billions of dollars)",
    "Unemployed": "people unemployed (10,000s)",
    "Armed.Forces": "armed forces (10,000s)",
    "Population": "population (millions)",
    "Year": "the year",
    "Employed": "people employed (millions)",
}
HOUSES = {"price": "price (dollars)", "size": "size (square feet)", "year_built": "year built"}
FLOWERS = {
    "Sepal.Length": "sepal length (cm)",
    "Sepal.Width": "sepal width (cm)",
    "Petal.Length": "petal length (cm)",
    "Petal.Width": "petal width (cm)",
    "Species": "species",
}
EXAMPLES = {
    "mtcars": Example(
        "Fuel economy (mtcars)",
        "mpg ~ wt",
        "Henderson and Velleman 1981, from Motor Trend 1974.",
        "car",
        CARS,
    ),
    "line": Example("The first line", "y ~ x", "y = 1.5x + 2 for x = 1 to 10."),
    "longley": Example("Longley's economy", "Employed ~ .", "Longley 1967, in R's units.", "year", ECONOMY),
    "anscombe": Example("Anscombe's quartet", "y1 ~ x1", "Anscombe 1973. Try y2 ~ x2, y3 ~ x3 and y4 ~ x4."),
    "houses": Example(
        "House prices (generated)", "price ~ size + year_built", "Generated, not real sales.", "house", HOUSES
    ),
    "iris": Example(
        "Iris flowers (categories)",
        "Sepal.Length ~ Petal.Length + Species",
        "Anderson 1935; Fisher 1936.",
        "flower",
        FLOWERS,
    ),
    "wave": Example(
        "A noisy wave (generated)", "y ~ poly(x, 3, raw = TRUE)", "Generated: a sine, with noise."
    ),
    "generated": Example("A line of your making", "y ~ x", "Generated, with normal noise from a fixed seed."),
}
# name -> (type, least, greatest)
LINE_RANGES: dict[str, tuple[type, float, float]] = {
    "slope": (float, -1e12, 1e12),
    "intercept": (float, -1e12, 1e12),
    "noise": (float, 0, 1e12),
    "size": (int, 2, 100_000),
    "offset": (float, -1e12, 1e12),
    "span": (float, 1e-12, 1e12),
}


@dataclass(frozen=True)
class GeneratedLine:
    """y = intercept + slope × x + noise, with x spread evenly from `offset` to `offset` + `span`."""

    slope: float = 2.0
    intercept: float = 5.0
    noise: float = 2.0
    size: int = 50
    offset: float = 0.0
    span: float = 10.0

    def __post_init__(self) -> None:
        for name, limits in LINE_RANGES.items():
            object.__setattr__(self, name, checked_number(name, getattr(self, name), *limits))

    def table(self) -> pd.DataFrame:
        x = self.offset + np.linspace(0, self.span, self.size)
        # NumPy keeps RandomState's numbers the same in every version, so a link keeps its data.
        noise = np.random.RandomState(0).normal(size=self.size)
        return pd.DataFrame({"x": x, "y": self.intercept + self.slope * x + self.noise * noise})


def example(name: str) -> pd.DataFrame:
    """An example table: mtcars, line, longley, anscombe, houses, iris, wave or generated."""
    if not isinstance(name, str) or name not in EXAMPLES:
        raise InputError(f"There is no such example. The examples are {', '.join(EXAMPLES)}.")
    return GeneratedLine().table() if name == "generated" else pd.read_csv(HOME / "data" / f"{name}.csv")
