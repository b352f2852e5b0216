"""What the names before a number say: what kind of number it is, and which coefficient."""

import re

type Label = tuple[str, ...]  # the names just before a number

INTERCEPT = -1  # the intercept's position, before theta0 and every slope
MEANINGS = {
    "term": r"term#\d+",  # printed.py writes this in place of each of the model's own names
    "other": r"alpha|eta|lr|r\^?[2²]|r.squared|root|absolute|n|progress|elapsed|(predict|val_|valid|test)\w*"
    r"|val|(\w+_)?(rate|rmse|mae|score|acc|accuracy|time|norm|change|tol|tolerance|absolute_error)",
    "gradient": r"grad(ient)?s?(_\w+)?|d[jl]_?/?d\w+|d_?([wbmc]|theta)\d*|\w+[._]grad(ient)?",
    "cost": r"(\w+[_.])?(costs?|loss(es)?|j)(_\w+|[(\[].*)?",
    "error": r"(\w+_)?(mse|sse|error)(_\w+|\(.*)?",  # the cost, unless something else is called that
    "intercept": r"(\w+[._-])?(intercept|bias(es)?|const(ant)?|b|c)(_[a-z]*)?",
    "slope": r"(\w+[._])?(slopes?|weights?|coef|w|m)(_[a-z]*)?|(theta|θ|beta|[bwtmx])[_\[(]?[\d₀-₉]+[\])]?",
    "coefficients": r"(\w+_)?(thetas?|θ|betas?|coefficients?|param(eter)?s)(_[a-z]*)?",
}
PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in MEANINGS.items()}
COEFFICIENTS = ("term", "intercept", "slope", "coefficients")
GRADIENT_OF = re.compile(r"^(d[jl]_?/?d|grad(ient)?_|d_?)|[._]grad\w*$", re.IGNORECASE)
RIVAL = re.compile(r"expected|\btrue|actual|sklearn|scikit|(\b|_)ols|exact|closed|equation|lstsq|polyfit")


def meaning(name: str) -> str:
    """The first of MEANINGS that a name fits, or "" if it fits none."""
    return next((found for found, pattern in PATTERNS.items() if pattern.fullmatch(name[:40])), "")


def kind_of(label: Label) -> str:
    """One of "coefficients", "cost", "error", "gradient" and "other", or "" if the label does not say."""
    meanings = [found for found in map(meaning, label) if found]
    if "other" in meanings and meanings[-1] not in ("intercept", "slope", "coefficients"):
        return "other"  # "test loss", but not "predicted slope"
    first = next((found for found in meanings if found != "other"), "")  # "cost at the initial w" is a cost
    return "coefficients" if first in COEFFICIENTS else first


def positions(label: Label) -> list[int | None]:
    """The position of each coefficient that a label names: INTERCEPT, an index, or None for any slope."""
    of_gradients = [GRADIENT_OF.sub("", name) for name in label if meaning(name) == "gradient"]
    names = [name for name in of_gradients if meaning(name) in COEFFICIENTS]  # "dj_db at w,b" names only b
    found: list[int | None] = []
    for name in names or label:
        if meaning(name) == "intercept":
            found.append(INTERCEPT)
        elif meaning(name) in ("term", "slope"):
            index = re.search(r"(\d{1,6})[\])]?$", name.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")))
            found.append(int(index[1]) if index else None)
    return found
