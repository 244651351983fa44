"""The @claim and @score lines of a recipe: our values beside a reference, as a Markdown table.

A line is WHAT | OURS | REFERENCE | LIMIT. OURS selects values as FILE COLUMN [CONDITION...].
REFERENCE does the same, or is = and a Python expression. None stands for a row with no value,
as where a diffraction model has no path.
"""

import csv
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

CLAIM_HEADER = [
    "| Claim | Reference | Its value | thruwall | Error | Limit | Verdict |",
    "|---|---|--:|--:|--:|--:|---|",
]
SCORE_HEADER = [
    "| Claim | Reference | Rows | Within the limit | RMS | Worst | Limit | Verdict |",
    "|---|---|--:|--:|--:|--:|--:|---|",
]

# Besides `id`, the columns that match a row with the reference's, and how each is shown.
KEY_COLUMNS = {
    "time_s": "{:g} s",
    "x": "x = {:g}",
    "y": "y = {:g}",
    "f_hz": "{:g} Hz",
    "band_hz": "{:g} Hz",
}
FORMULA_NAMES = {"pi": math.pi, "sqrt": math.sqrt, "log": math.log, "lg": math.log10}

Row = dict[str, str]
Values = dict[str, float | None]


class RecipeError(Exception):
    """A line of the recipe cannot be carried out."""


def cell(row: Row, column: str) -> str:
    if row.get(column) is None:
        raise ValueError(f"a row has no column '{column}'")
    return row[column]


def meets(row: Row, condition: str) -> bool:
    """= and != compare text, and <= and >= compare numbers."""
    parts = re.fullmatch(r"(\w+)([!<>]?=)(.*)", condition)
    if not parts:
        raise ValueError(f"'{condition}' should be COLUMN=VALUE, or use !=, <= or >=")
    actual, operator, wanted = cell(row, parts[1]), parts[2], parts[3]
    if operator in ("=", "!="):
        return (actual == wanted) == (operator == "=")
    if not actual:
        return False
    return float(actual) <= float(wanted) if operator == "<=" else float(actual) >= float(wanted)


def key_of(row: Row) -> str:
    numbers = [form.format(float(row[name])) for name, form in KEY_COLUMNS.items() if row.get(name)]
    return ", ".join([row["id"], *numbers] if "id" in row else numbers)


def select(selection: str, folder: Path) -> Values:
    """The mean of the column for each key. A file may be several CSV outputs, one after another."""
    name, column, *conditions = selection.split()
    texts = defaultdict(list)
    with (folder / name).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            is_header = all(heading == text for heading, text in row.items())
            if not is_header and all(meets(row, condition) for condition in conditions):
                texts[key_of(row)].append(cell(row, column))
    if not texts:
        raise ValueError(f"no row of '{selection}'")
    return {
        key: fmean(map(float, group)) if all(re.search(r"\d", text) for text in group) else None
        for key, group in texts.items()
    }


def evaluate(formula: str) -> float:
    """A recipe is part of the source, and runs shell scripts too, so `eval` trusts it no more."""
    if "^" in formula:
        raise ValueError("write a power as **, since ^ is Python's exclusive or")
    try:
        return float(eval(formula, {"__builtins__": {}}, FORMULA_NAMES))
    except (SyntaxError, NameError, TypeError, ArithmeticError) as fault:
        raise ValueError(f"cannot evaluate '{formula}': {fault}") from fault


def shown(number: float | None, decimals: int, sign: str = "", unit: str = "") -> str:
    """What rounds to zero has no sign."""
    if number is None:
        return "none"
    if round(number, decimals) == 0:
        number, sign = 0, ""
    return f"{number:{sign}.{decimals}f}{unit}"


def verdict(passed: bool) -> str:
    return "pass" if passed else "**falls short**"


def table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


@dataclass
class Claim:
    what: str
    ours: Values
    source: str
    expected: Values
    limit: str

    @property
    def is_relative(self) -> bool:
        return self.limit.endswith("%")

    @property
    def decimals(self) -> int:
        """Enough to see an error that is near the limit."""
        if self.is_relative:
            return 3
        return 0 if float(self.limit) == 0 else 4 if float(self.limit) <= 0.01 else 2

    def error(self, key: str) -> float | None:
        """None if only one side has a value. Two sides with none agree."""
        actual, expected = self.ours[key], self.expected[key]
        if actual is None or expected is None:
            return 0 if actual == expected else None
        return 100 * (actual / expected - 1) if self.is_relative else actual - expected

    def allows(self, error: float | None) -> bool:
        return error is not None and abs(error) <= float(self.limit.removesuffix("%"))

    def shown_error(self, error: float | None, sign: str = "") -> str:
        return shown(error, 1, sign, "%") if self.is_relative else shown(error, self.decimals, sign)

    def rows(self) -> list[str]:
        return [
            table_row(
                f"{self.what}, {key}" if len(self.ours) > 1 else self.what,
                self.source if index == 0 else "the same",
                shown(self.expected[key], self.decimals),
                shown(self.ours[key], self.decimals),
                self.shown_error(self.error(key), "+"),
                self.limit,
                verdict(self.allows(self.error(key))),
            )
            for index, key in enumerate(self.ours)
        ]

    def score(self) -> str:
        errors = [error for error in map(self.error, self.ours) if error is not None]
        within = sum(map(self.allows, errors))
        rms = math.sqrt(fmean(error**2 for error in errors)) if errors else None
        worst = max(abs(error) for error in errors) if errors else None
        return table_row(
            self.what,
            self.source,
            len(self.ours),
            within,
            self.shown_error(rms),
            self.shown_error(worst),
            self.limit,
            verdict(within == len(self.ours)),
        )


def parse_claim(line: str, folder: Path) -> Claim:
    fields = line.split(" | ")
    if len(fields) != 4 or not re.fullmatch(r"\d+(\.\d+)?%?", fields[3]):
        raise ValueError("write it as WHAT | OURS | REFERENCE | LIMIT")
    what, selection, reference, limit = fields
    ours = select(selection, folder)
    if reference.startswith("="):
        formula = reference[1:].strip()
        return Claim(what, ours, f"`{formula}`", dict.fromkeys(ours, evaluate(formula)), limit)
    expected = select(reference, folder)
    for key in ours:
        if key not in expected:
            raise ValueError(f"the reference has no row '{key}'")
    name, column = reference.split()[:2]
    return Claim(what, ours, f"`{column}` of `{Path(name).name}`", expected, limit)


def claim_table(lines: list[str], folder: Path, is_score: bool) -> list[str]:
    """A @claim has a row for each key, and a @score one row for all its keys."""
    table = list(SCORE_HEADER if is_score else CLAIM_HEADER)
    for line in lines:
        try:
            claim = parse_claim(line, folder)
            table += [claim.score()] if is_score else claim.rows()
        except (ValueError, ZeroDivisionError, OSError) as fault:
            raise RecipeError(f"the claim '{line.partition(' | ')[0]}': {fault}") from fault
    return table


def same_cell(was: str, now: str) -> bool:
    """A decimal may differ by one in its last digit, which can turn with the CPU."""
    old, new = (re.fullmatch(r"([-+]?\d+\.(\d+))%?", text) for text in (was, now))
    if not (old and new):
        return was == now
    return abs(float(old[1]) - float(new[1])) < 1.5 * 10.0 ** -len(old[2])


def moved_claims(before: list[str], after: list[str]) -> list[str]:
    """Both forms of each row that differs."""
    moved = []
    for was, now in zip_longest(before, after, fillvalue=""):
        cells = zip_longest(was.split(" | "), now.split(" | "), fillvalue="")
        if not all(same_cell(old, new) for old, new in cells):
            moved += [f"was {was}", f"now {now}"]
    return moved
