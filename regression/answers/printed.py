"""Numbers as Python, NumPy, PyTorch, Keras, R and Octave print them, with their precision and labels."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from regression.answers.labels import Label, meaning
from regression.answers.trace import FINAL
from regression.errors import InputError

type Number = tuple[float, float]  # a value, and half a unit of its last digit

MAX_LENGTH = 100_000
FLAGS = re.IGNORECASE | re.MULTILINE | re.ASCII
DIGITS = r"(?:\d++(?:\.\d*+)?+|\.\d++)(?:e[+-]?\d++)?+"
NUMBER = re.compile(rf"[+-]?(?:{DIGITS}|(?:nan|na|inf|infinity)\b)", FLAGS)
VECTOR = rf"\[(?:{NUMBER.pattern}|[\s,;()])++\]"
# x1, I(x^2), factor(cyl)6, wt:hp, C(cyl)[T.6], theta[0]: the digits in a name are not coefficients.
BRACKETED = r"\((?:[^()\n]|\([^()\n]{0,80}\)){0,80}\)|[(\[][^()\[\]\n]{0,80}\]"
NAME = rf"(?u:[^\W\d](?:[^\s,;:=()\[\]]|:(?=[^\W\d])|{BRACKETED})*+)"
COUNT = r"(?:\d{1,3}(?:,\d{3}){1,2}(?![.\d])|\d{1,9}+(?!\.\d))"
STEP = r"(?u:(?:n_|num_)?(?:iter(?:ation)?s?|epochs?|steps?|итерация|эпоха))"
TOKEN = re.compile(
    rf"""
    (?<![=:][ ])(?P<count>{COUNT})(?:th)?[ ]{STEP}\b(?![ ]?=|(?<!s)[ :]*+{COUNT})  # after 10 steps
    | {STEP}[ :=\#\[(]{{1,12}}(?P<step>{COUNT})(?:[ ]?(?:/|of)[ ]?\d++)?           # Epoch [3/9]
    | 1(?:\.0++)?e(?P<power>[+-]\d{{1,3}})[ ]*+\*[ ]*+$                            # Octave's common factor
    | (?P<array>(?:(?:array|tensor|matrix)\()?(?:\[(?:[\s,]*+{VECTOR})++\s*+\]|{VECTOR}))
    | (?P<number>{NUMBER.pattern}) | (?P<name>{NAME}) | \n
    """,
    FLAGS | re.VERBOSE,
)
CLUTTER = re.compile(
    r"""
    ^[ \#>]{0,9}\[1\](?=[ ]+[-+."\w]) | \[\d+,\] | \[,\d+\]                  # R's positions
    | \n[ \#>]{0,9}\[\d+\](?<!\[1\])(?=[ ]+[-+.\dN])                         # R's wrapped lines
    | \n{1,3}[ ]{0,9}Columns?[ ]\d.*\n+                                      # Octave's wrapped lines
    | ^[ ]{0,9}\d+/\d+[ ](?=[-\[━]) | (?<![\w.])[\d.]++[mnuµ]?s\b(?:/\w+)?   # Keras's progress and times
    | \bshape=\([\d, ]{0,40}\) | \b(?:device|grad_fn|requires_grad|dtype)=[^\s,)]{1,40}
    | Parameter[ ]containing: | (?<=['"])\d\.(?=weight|bias) | (?<=\),)[ ]*+\n | ^(?:In|Out)[ ]?\[\d+\]:
    | `[^`\n]{1,80}` | \bgradient[ ]descent\b | \b(?:np|numpy|math|torch|pd|tf)\.(?:(?:as)?array)?
    | \b(?:float\d{0,3}|list|tuple|Series|OrderedDict|(?-i:c))(?=\() | \b(?:array|tensor)(?=\((?!\[))
    """,
    FLAGS | re.VERBOSE,
)
SUMMAND = re.compile(rf"([+-]?) ?([+-]?(?:{DIGITS}|nan|inf))(?:[ *·]{{0,3}}([a-z]\w*+))?", FLAGS)
EQUATION = re.compile(rf"(?:=|^) ?{SUMMAND.pattern}(?:(?: ?(?=\+|- )|(?=-)){SUMMAND.pattern})++ ?$", FLAGS)
COUNTER = re.compile(r"^ *+(?:[ikt] ?[:=]? ?)?(\d{1,9})(?:/\d++)?[:, ] *+(?=\S)", FLAGS)
AFTER_COUNTER = re.compile(r"\[|cost|loss|(?!iter|epoch|step)[a-z]\w{0,20} ?[:=]", FLAGS)
THOUSANDS = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:,\d{3})++(?!\d)", FLAGS)
DECIMAL_COMMAS = re.compile(r"-?\d+,\d+(?:\s*;\s*-?\d+,\d+)+")  # 37,285; -5,344
INITIAL = re.compile(r"initial|start(ing)?\b|before training")
AT_THE_END = re.compile(r"final|found|optim(al|ized)|trained|learned|after training")


@dataclass
class Item:
    """One number, or one array."""

    rows: list[list[Number]]
    depth: int = 0  # 0 for a number, 1 for a vector and 2 for a matrix

    @property
    def numbers(self) -> list[Number]:
        return [number for row in self.rows for number in row]


@dataclass
class TextLine:
    """A line of text. An array that wraps counts as being on one line."""

    step: float = math.nan
    fields: list[tuple[Label, list[Item]]] = field(default_factory=list)  # each label, and what follows it
    words: Label = ()  # all the names on it


def read_lines(text: str, terms: tuple[str, ...]) -> list[TextLine]:
    """The lines of the text that hold a step, a number or a name."""
    lines, power = [TextLine()], 0
    label: list[str] = []
    for token in TOKEN.finditer(tidy(text, terms) + "\n"):
        line = lines[-1]
        if step := token["step"] or token["count"]:
            line.step = float(step.replace(",", "")) if math.isnan(line.step) else line.step
        elif token["power"]:
            power = int(token["power"])
        elif token["name"]:
            name, power = token["name"].strip("'\"").lower(), 0
            label, line.words = [*label[-200:], name], (*line.words[-200:], name)
        elif token[0] == "\n":
            line.step = step_in_words(line) if math.isnan(line.step) else line.step
            lines.append(TextLine())
            label = []
        elif NUMBER.search(token[0]):
            if label or not line.fields:
                line.fields.append((tuple(label), []))
            item = read_array(token[0]) if token["array"] else Item([[measure(token[0], power)]])
            line.fields[-1][1].append(item)
            label = []
    if not any(line.fields for line in lines):
        raise InputError("There are no numbers in that. Paste the coefficients, such as -3.63, 1.166.")
    return [line for line in lines if line.fields or line.words or not math.isnan(line.step)]


def step_in_words(line: TextLine) -> float:
    """0 for "initial cost", FINAL for "theta found", and otherwise NaN."""
    words = " ".join(line.words)
    if AT_THE_END.search(words):
        return FINAL
    is_message = not line.fields and not any(map(meaning, line.words))  # "Starting training..."
    return 0 if INITIAL.search(words) and not is_message else math.nan


def tidy(text: str, terms: tuple[str, ...]) -> str:
    """The text without its clutter, and with equations and tables rewritten as labeled numbers."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"That is over {MAX_LENGTH:,} characters. Paste only the first lines of the log.")
    text = "\n".join(text.strip().splitlines()).translate(str.maketrans("−–\t|\xa0", "--   "))
    text = text.rpartition("Coefficients:\n")[2] if "Call:" in text else text  # as print(lm(...)) starts
    text = text.replace(",", ".") if DECIMAL_COMMAS.fullmatch(text) else text
    joined = THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)
    if not NUMBER.fullmatch(joined) and not re.search(r",\S", joined):  # "1,100" alone is two numbers
        text = joined
    text = CLUTTER.sub(" ", with_terms_marked(EQUATION.sub(labeled_equation, text), terms))
    text = re.sub(r"\b(theta|θ|beta|w|b) (\d+)(?= ?[:=])", r"\1\2", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<=\d)[,;]? (?=final)", "\n", text, flags=FLAGS)
    text = with_steps_marked(with_column_names(without_row_names(text, len(terms))))
    return re.sub(r"(?<=[{,]) ?\d++:(?= )", " ", text)  # the keys of {0: 1.5, 1: 2.5}


def labeled_equation(equation: re.Match[str]) -> str:
    """Rewrite "= 1.5x + 2" as "slope x 1.5 intercept 2"."""
    summands = SUMMAND.findall(equation[0])
    if sum(not name for _, _, name in summands) != 1:
        return equation[0]
    labeled = [f"slope {name}" if name else "intercept" for _, _, name in summands]
    values = [(sign.strip("+") + digits).replace("--", "") for sign, digits, _ in summands]
    return "".join(f" {label} {value}" for label, value in zip(labeled, values, strict=True))


def with_terms_marked(text: str, terms: tuple[str, ...]) -> str:
    """Write term#1, term#2 and so on for the model's own names, which may hold spaces and digits."""
    names = [term.replace("`", "") for term in terms if term != "(Intercept)"]
    marks = {name: f" term#{j} " for j, name in enumerate(names, 1) if re.search(r"[^\W\d]", name)}
    any_name = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    pattern = rf"(?<![\w.])`?({any_name})`?(?![\w(])"
    return re.sub(pattern, lambda match: marks[match[1]], text) if marks else text


def without_row_names(text: str, size: int) -> str:
    """Drop the index of a pandas Series or R's row names, where they would be read as numbers."""
    rows = [line.split() for line in text.splitlines() if line.strip()]
    if len(rows) < 2 or "[" in text.partition("\n")[0]:
        return text
    index = [row[0].rstrip(":") if len(row) == 2 else "" for row in rows]
    numbered = any(index == [str(first + i) for i in range(len(rows))] for first in (0, 1))
    if numbered and (len(rows) in (2, size) or not size):
        return "\n".join(row[-1] for row in rows)
    if "dtype:" in rows[-1]:
        names = ["_".join(row[:-1]) for row in rows[:-1]]
        names = ["" if name.isdigit() else re.sub(r"^(?=[\d.+-])", "_", name) for name in names]
        return "\n".join(f"{name} {row[-1]}" for name, row in zip(names, rows, strict=False))
    return text


def with_column_names(text: str) -> str:
    """Copy the names in a table's header to the numbers below them."""
    header: list[str] = []
    lines = []
    for line in text.splitlines():
        cells = line.replace(",", " ").split()
        known = [cell for cell in cells if meaning(cell.strip("()")) or re.fullmatch(STEP, cell, FLAGS)]
        numeric = all(map(NUMBER.fullmatch, cells))
        only_names = not re.search("[:=]", line) and not any(map(NUMBER.match, cells))
        if only_names and len(known) >= max(2, len(cells) - 1):
            header = cells
        elif header and numeric and len(cells) - len(header) in (0, 1):
            index, values = cells[: -len(header)], cells[-len(header) :]  # a DataFrame's index has no name
            line = " ".join(f"{name} {value}" for name, value in zip(header, values, strict=True))
            line = line if re.search(STEP, line, FLAGS) else " ".join([*index, line])
        lines.append(line)
    return "\n".join(lines)


def with_steps_marked(text: str) -> str:
    """Write "step" before a counter at the start of the lines, as in "100 12.3" or "100 [0.2 0.59]"."""
    text = re.sub(r"^(\d{1,9})\n(?=[a-z]\w{0,20} ?[:=])", r"\1 ", text, flags=FLAGS)  # on a line of its own
    counters = list(COUNTER.finditer(text))
    rising = all(int(first[1]) < int(second[1]) for first, second in pairwise(counters))
    if (rising and len(counters) >= 3) or all(AFTER_COUNTER.match(text, match.end()) for match in counters):
        return COUNTER.sub(r"step \1 ", text)
    return text


def read_array(text: str) -> Item:
    """A vector or a matrix. NumPy drops trailing zeros, so its numbers all have the most decimals seen."""
    rows = [tokens for row in text.lower().split("]") if (tokens := NUMBER.findall(row))]
    finite = [token for row in rows for token in row if not token[-1].isalpha()]
    one_notation = len({"e" in token for token in finite}) == 1 and all("." in token for token in finite)
    from_numpy = one_notation and (text[0] != "[" or "," not in text)
    lengths = {len(token.lstrip("+-0.").replace(".", "")) for token in finite}  # all alike under "%.6g"
    is_padded = from_numpy and (len(lengths) > 1 or re.search(r" [] ,]", text))
    most = max(map(decimals, finite)) if is_padded else 0
    single = most > 0 and all(abs(float(token)) < 1e38 and is_float32(token) for token in finite)

    def measured(token: str) -> Number:
        if from_numpy and token.partition("e")[0].endswith("."):
            return measure(token, places=8)
        value, margin = measure(token, places=most)
        if single and math.isfinite(value):  # a float32 may have run out of digits before the others did
            margin = min(measure(token)[1], max(margin, float(np.spacing(np.float32(abs(value)))) / 2))
        return value, margin

    return Item([list(map(measured, row)) for row in rows], depth=min(text.count("["), 2))


def is_float32(token: str) -> bool:
    """Whether some float32 is printed with these digits."""
    return float(str(np.float32(token))) == float(token)


def decimals(token: str) -> int:
    return len(token.partition("e")[0].partition(".")[2])


def measure(token: str, power: int = 0, places: int = 0) -> Number:
    """A number times 10^power, and half a unit of its last digit. It has at least `places` decimals."""
    token = token.lower()
    if token[-1].isalpha():
        return float(token) if "inf" in token else math.nan, 0.0
    digits, _, exponent = token.partition("e")
    power += int(max(-9999, min(float(exponent or 0), 9999)))
    value, place = float(f"{digits}e{power}"), power - max(decimals(token), places)
    return value, float(f"0.5e{min(place, 308)}") if math.isfinite(value) else 0.0
