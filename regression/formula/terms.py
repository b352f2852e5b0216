"""A syntax tree to the model's list of terms, by R's rules for + - : * ^ and the dot."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from regression.errors import InputError
from regression.formula.syntax import Misplaced, Node, parse, quote
from regression.formula.values import FUNCTIONS
from regression.words import listed

MAX_MODEL_COLUMNS = 500  # besides the intercept
MAX_PAIRINGS = 300_000  # bounds the work of expanding a formula such as .^50

Term = frozenset[str]  # the names of the variables that a term multiplies


@dataclass(frozen=True)
class Model:
    """A formula with its names resolved and its shorthand written out."""

    formula: str
    response: Node
    variables: dict[str, Node]  # all that the right side mentions, in order of appearance
    terms: tuple[tuple[str, ...], ...]  # main effects first, then pairs, and so on
    intercept: bool

    @property
    def used(self) -> dict[str, Node]:
        """The variables that are in some term."""
        names = {name for term in self.terms for name in term}
        return {name: node for name, node in self.variables.items() if name in names}

    @property
    def inputs(self) -> list[str]:
        """The table columns that a prediction needs."""
        return columns_in(self.used.values())


def columns_in(nodes: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(n.text for node in nodes for n in node.walk() if n.kind == "name"))


def read_formula(formula: str, columns: Sequence[str]) -> Model:
    """Parse a formula against a table's column names."""
    try:
        response, right = (resolve(side, columns) for side in parse(formula))
        taken = columns_in([response])
        expansion = Expansion([name for name in columns if name not in taken])
        terms = expansion.expand(right)
    except Misplaced as fault:
        raise fault.pointing(formula) from None
    terms = sorted((term for term in terms if term != {str(response)}), key=len)
    if len(terms) > MAX_MODEL_COLUMNS:
        raise too_wide()
    if not terms and not expansion.intercept:
        raise InputError("The model has no terms and no intercept, so there is nothing to fit.")
    order = {name: place for place, name in enumerate(dict.fromkeys([str(response), *expansion.variables]))}
    ordered = tuple(tuple(sorted(term, key=order.__getitem__)) for term in terms)
    return Model(formula, response, expansion.variables, ordered, expansion.intercept)


def too_wide(cause: str = "Use fewer terms.") -> InputError:
    return InputError(f"The model is over the limit of {MAX_MODEL_COLUMNS} columns. {cause}")


def resolve(node: Node, columns: Sequence[str]) -> Node:
    """The tree with each name spelled as the table spells it, and each function checked."""
    if node.kind == "keyword" and node.children[0].text in ("T", "F"):
        return replace(node, children=(replace(node.children[0], kind="truth"),))
    if node.kind == "name":
        return replace(node, text=find_column(node, columns))
    if node.kind == "call" and node.text not in FUNCTIONS:
        message = f"There is no function {node.text}."
        if near := nearest("log" if node.text == "ln" else node.text, list(FUNCTIONS)):
            message += f" Did you mean {near}?"
        message += f" The functions are {', '.join(FUNCTIONS)}."
        raise Misplaced(message, node.position)
    return replace(node, children=tuple(resolve(child, columns) for child in node.children))


def caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def find_column(node: Node, columns: Sequence[str]) -> str:
    """The column that a name means. Its case may differ, if only one column fits."""
    if node.text in columns:
        return node.text
    matches = [name for name in columns if caseless(name) == caseless(node.text)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        message = f"{quote(node.text)} could mean {' or '.join(map(quote, matches))}. Match the case."
    elif near := nearest(node.text, columns):
        message = f"There is no column {quote(node.text)}. Did you mean {quote(near)}?"
    else:
        known = listed([quote(name) for name in columns], 12)
        message = f"There is no column {quote(node.text)}. The columns are {known}."
    raise Misplaced(message, node.position)


def nearest(word: str, choices: Sequence[str]) -> str | None:
    """The choice that the word most resembles, if any is close."""
    folded = {caseless(choice)[:100]: choice for choice in choices}
    near = difflib.get_close_matches(caseless(word)[:100], folded, n=1)
    return folded[near[0]] if near else None


class Expansion:
    """Multiplies out the right side of one formula, noting its variables and its intercept on the way."""

    def __init__(self, others: list[str]) -> None:
        self.others = others
        self.variables: dict[str, Node] = {}
        self.intercept = True
        self.work = 0

    def expand(self, node: Node, adding: bool = True) -> list[Term]:
        """The terms that a part of the formula stands for. `adding` is False under a minus sign."""
        match node.kind:
            case "name" | "call":
                self.variables.setdefault(name := str(node), node)
                return self.distinct([frozenset([name])])
            case "dot":
                return [term for name in self.others for term in self.expand(Node("name", name))]
            case "number" if float(node.text) in (0, 1):
                self.intercept = adding if float(node.text) == 1 else not adding  # + 1 and - 0 keep it
                return []
            case "sign" if node.text == "-":
                self.expand(node.children[0], not adding)
                return []
            case "group" | "sign":
                return self.expand(node.children[0], adding)
            case "chain" if node.operators == ("^",):
                return self.power(self.expand(node.children[0], adding), node.children[1])
            case "chain" if "/" not in node.operators:
                terms = self.expand(node.children[0], adding)
                for operator, child in zip(node.operators, node.children[1:], strict=True):
                    right = self.expand(child, not adding if operator == "-" else adding)
                    terms = self.join(terms, operator, right)
                return terms
        raise Misplaced("Arithmetic goes inside I(), as in I(x / 2) or I(2 * x).", node.position)

    def join(self, left: list[Term], operator: str, right: list[Term]) -> list[Term]:
        if operator == "+":
            return self.distinct(left + right)
        if operator == "-":
            removed = set(right)
            return self.distinct([term for term in left if term not in removed])
        self.spend(len(left) * len(right))
        pairs = [a | b for a in left for b in right]
        return self.distinct(pairs if operator == ":" else left + right + pairs)

    def power(self, base: list[Term], exponent: Node) -> list[Term]:
        degree = float(exponent.text) if exponent.kind == "number" else 0.0
        if degree < 1 or not degree.is_integer():
            message = "Here ^ crosses terms and takes a whole number. For a power, write I(x^0.5)."
            raise Misplaced(message, exponent.position)
        terms = base
        for _ in range(int(min(degree, len(base))) - 1):
            terms = self.join(base, ":", terms)
        return terms

    def distinct(self, terms: list[Term]) -> list[Term]:
        self.spend(len(terms))
        return list(dict.fromkeys(terms))

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_PAIRINGS:
            raise too_wide()
