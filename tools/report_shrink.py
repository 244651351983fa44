"""Makes a report's tables and plots smaller, and leaves what they show as it is."""

import re
from itertools import groupby

ROUND_ENDS = ' stroke-linecap="round" stroke-linejoin="round"'
CANVAS = '<g id="gnuplot_canvas"'
NEEDLESS_ATTRIBUTES = (ROUND_ENDS, ' color="black"', ' class="gridline"', ' text-anchor="start"')

# A polygon whose four corners make an upright rectangle. A colour bar is 128 of them.
RECTANGLE = re.compile(
    r"<polygon fill='rgb\((\d+),(\d+),(\d+)\)' "
    r"points='([-\d.]+),([-\d.]+) ([-\d.]+),\5 \6,([-\d.]+) \4,\7 '/>"
)


def without_empty_columns(markdown: list[str]) -> list[str]:
    """Drops each column of a table that is empty in every row below the heading."""
    kept: list[str] = []
    for is_table, lines in groupby(markdown, lambda line: line.startswith("|")):
        if not is_table:
            kept += lines
            continue
        rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines]
        columns = [column for column in zip(*rows) if "".join(column[2:]).strip()]
        kept += [f"|{'|'.join(row)}|" for row in zip(*columns)]
    return kept


def as_path(rectangle: re.Match[str]) -> str:
    colour = bytes(map(int, rectangle.group(1, 2, 3))).hex()
    x1, y1, x2, y2 = map(float, rectangle.group(4, 5, 6, 7))
    return f"<path fill='#{colour}' d='M{x1:g} {y1:g}H{x2:g}V{y2:g}H{x1:g}z'/>"


def shrink_line(line: str) -> str:
    line = re.sub(r"rgb\( +", "rgb(", line.lstrip().replace(" = '", "='"))
    if "<text" not in line and "<tspan" not in line:
        line = re.sub(r"  +", " ", re.sub(r", +", ",", line))
    if CANVAS in line:
        # Nearly every group has round ends, so the outermost sets them for all.
        return line.replace(CANVAS, CANVAS + ROUND_ENDS)
    for attribute in NEEDLESS_ATTRIBUTES:
        line = line.replace(attribute, "", 1)
    return RECTANGLE.sub(as_path, line)


def shrink_svg(svg: str) -> str:
    """gnuplot's SVG without its indents, empty groups and repeated attributes."""
    svg = "".join(line + "\n" for line in map(shrink_line, svg.splitlines()) if line)
    svg = re.sub(r"^<g [^<>]*>\n</g>\n", "", svg, flags=re.MULTILINE)
    return re.sub(r"^(<g [^<>]*>)\n", r"\1", svg, flags=re.MULTILINE)
