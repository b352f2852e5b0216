"""Share links: a lesson as query parameters, and back. docs/links.md describes the format."""

import base64
import json
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlencode

import pandas as pd

from regression.errors import InputError
from regression.formula.design import build_design
from regression.formula.terms import columns_in
from regression.runs.allowance import MAX_BATCH, most_iterations
from regression.runs.run import Run
from regression.share.lessons import OWN, Lesson, first_lesson
from regression.share.parameters import PARAMETERS
from regression.share.scenes import SCENES, lesson_of
from regression.tables.examples import EXAMPLES, example

MAX_QUERY = 8_000  # characters; common servers refuse a longer address
MAX_UNPACKED = 200_000  # bytes

# What mail, chat and course sites add to a link that passes through them.
TRACKING = re.compile(
    r"(?i)(utm|mc|mtm|pk|hsa|gad|trk|ref)(_\w*)?|_\w*|\w*clid|[gw]braid|igshid|mkt_tok|si|usp|authuser|source"
)

KIND_OF_DTYPE = {"f": "number", "i": "whole", "u": "whole", "b": "truth", "M": "date"}
DTYPE_OF_KIND = {
    "number": "float64",
    "whole": "Int64",
    "truth": "boolean",
    "date": "datetime64[us]",
    "text": "string",  # with "str", pandas 2 would read a missing value as "None"
}


def parameters(lesson: Lesson) -> dict[str, str]:
    """Every setting, defaults too."""
    query = {name: parameter.write(lesson) for name, parameter in PARAMETERS.items()}
    return {name: text for name, text in query.items() if text}


def to_query(lesson: Lesson, table: pd.DataFrame | None = None) -> str:
    """Own data and its formula are left out unless the table is given."""
    query = parameters(lesson)
    if table is not None:
        query["table"] = pack(table)
    elif lesson.data == OWN:
        query.pop("formula", None)
    text = urlencode(query, safe=",:")
    if len(text) > MAX_QUERY:
        raise too_long()
    return text


def at_address(address: str, query: str) -> str:
    """Community Cloud shows the app in a frame, whose address ends in /~/+/."""
    return f"{re.split(r'[?#]|/~/[+]', address)[0].rstrip('/')}/?{query}"


def run_link(run: Run, address: str, with_data: bool) -> str:
    """The link that opens a run, with a warning if the page will open another.

    An example goes by its name. Of any other table, only the columns that the formula mentions can go.
    """
    if not isinstance(address, str):
        raise InputError('The address must be text, such as "http://localhost:8501".')
    design = run.fit.design
    name = next((name for name in EXAMPLES if example(name).equals(design.table)), OWN)
    table = None
    if name == OWN and with_data:
        mentioned = columns_in([design.model.response, *design.model.variables.values()])
        table = design.table[[column for column in design.table if column in mentioned]]
        if build_design(run.fit.formula, unpack(pack(table))).names != design.names:
            raise InputError(
                "A link cannot hold a category's own order or time zone, or a duration. "
                "Make it text or numbers."
            )
    link = at_address(address, to_query(Lesson(name, run.fit.formula, run.settings), table))
    if reasons := " ".join(page_changes(run, lacks_table=name == OWN and not with_data)):
        warnings.warn(f"The link will not open this very run. {reasons}", stacklevel=3)  # at run.link()
    return link


def page_changes(run: Run, lacks_table: bool) -> Iterator[str]:
    """A sentence for each way in which the page's run will differ from this one."""
    settings = run.settings
    if lacks_table:
        yield "It lacks your table and formula, which data=True puts in."
    if run.fit.test:
        yield "It lacks the held-out rows of test=."
    if settings.algorithm.in_batches and settings.rows_per_batch(run.fit.n) > MAX_BATCH:
        yield f"The page limits the batch size to {MAX_BATCH:,}."
        settings = replace(settings, batch_size=MAX_BATCH)
    if run.steps > (most := most_iterations(run.fit, settings)):
        yield f"The page limits this run to {most:,} steps."


def too_long() -> InputError:
    return InputError(f"This does not fit in a link, which is limited to {MAX_QUERY:,} characters.")


def from_query(query: Mapping[str, str]) -> tuple[Lesson, pd.DataFrame | None, list[str]]:
    """The lesson, any table that it carries, and a note for each parameter that could not be used."""
    query = {name: value for name, value in query.items() if not TRACKING.fullmatch(name)}
    if sum(len(name) + len(value) for name, value in query.items()) > MAX_QUERY:
        note = f"The link is over the limit of {MAX_QUERY:,} characters, so it was ignored."
        return first_lesson("mtcars"), None, [note]
    return from_parameters(query)


def from_parameters(query: Mapping[str, str]) -> tuple[Lesson, pd.DataFrame | None, list[str]]:
    """Read the parameters in the order of their table, whatever their order in the link."""
    lesson, table, notes = first_lesson("mtcars"), None, []
    if query.get("scene") in SCENES and "data" not in query:
        lesson = lesson_of(query["scene"])
    known = [name for name in PARAMETERS if name in query]
    others = [name for name in query if name not in PARAMETERS]
    for name in known + others:
        try:
            if name in PARAMETERS:
                lesson = PARAMETERS[name].read(lesson, query[name])
            elif name != "table":
                raise InputError("There is no such parameter.")
            elif lesson.data == OWN:
                table = unpack(query[name])
            else:
                raise InputError("It goes with data=own.")
        except InputError as error:
            notes.append(f"The link's {name[:40]} was ignored. {error}")
    return lesson, table, notes


def pack(table: pd.DataFrame) -> str:
    """Compress a table into text for a link. Each column carries its kind, so that nothing is guessed."""
    if table.size > MAX_UNPACKED / 2:
        raise too_long()
    columns = []
    for name, column in table.items():
        kind = KIND_OF_DTYPE.get(column.dtype.kind, "text")
        if kind == "date":  # a formula counts dates in UTC too
            column = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
        elif kind == "whole" and (column >= 2**63).any():
            kind, column = "number", column.astype("Float64")
        values = column.astype(str if kind in ("date", "text") else object)
        columns.append([name, kind, values.astype(object).where(column.notna(), None).tolist()])
    content = json.dumps(columns, separators=(",", ":")).encode()
    if len(content) > MAX_UNPACKED:
        raise too_long()
    return base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")


def unpack(text: str) -> pd.DataFrame:
    """The reverse of `pack`."""
    with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        inflater = zlib.decompressobj()
        content = inflater.decompress(base64.urlsafe_b64decode(text + "=="), MAX_UNPACKED + 1)
        if len(content) <= MAX_UNPACKED and inflater.eof:
            columns = json.loads(content)
            arrays = {str(name): pd.array(values, DTYPE_OF_KIND[kind]) for name, kind, values in columns}
            return pd.DataFrame(arrays)
    raise InputError(f"It is damaged, cut short, or unpacks to more than {MAX_UNPACKED:,} bytes.")
