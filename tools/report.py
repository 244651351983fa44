#!/usr/bin/env -S python3 -B
"""Writes reports/NAME.md from reports/recipes/NAME.txt, or tells whether that page is stale.

docs/developing.md describes a recipe. Run this from the root of the source tree.
The exit status is 1 for a stale page, and 2 for a faulty recipe.
"""

import argparse
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from report_claims import RecipeError, claim_table, moved_claims
from report_shrink import shrink_svg, without_empty_columns

RECIPES = Path("reports/recipes")
COMMANDS = ("@run", "@table", "@plot")
DIRECTIVES = (*COMMANDS, "@sh", "@claim", "@score", "@gnuplot")
GOLDEN_TOLERANCE_DB = "0.002"


class Stale(Exception):
    """The page is not what the program would write. The message says why."""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def directive_of(line: str) -> str:
    return line.partition(" ")[0] if line.startswith("@") else ""


def cpu_name() -> str:
    found = re.search(r"^model name\s*: (.*)", read(Path("/proc/cpuinfo")), re.MULTILINE)
    return found[1] if found else platform.machine()


@dataclass
class Report:
    """The files of one report, relative to the source tree or to a scratch copy of it."""

    name: str

    def __post_init__(self) -> None:
        self.recipe = RECIPES / f"{self.name}.txt"
        self.page = Path(f"reports/{self.name}.md")
        self.numbers = Path("reports/numbers", self.name)
        self.claims = self.numbers / "claims.txt"
        self.plots = self.numbers / "plots.txt"
        self.sums = self.numbers / "SHA256SUMS"

    def checksums(self, root: Path) -> list[str]:
        """Of the page and all that it was made from. Plots are left out: gnuplot shapes them."""
        patterns = [f"{RECIPES}/{self.name}[.-]*", str(self.page)]
        patterns += [f"{self.numbers}/*.golden", f"{self.numbers}/*.txt"]
        return [
            f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(root)}"
            for pattern in patterns
            for path in sorted(root.glob(pattern))
        ]


@dataclass
class Run:
    """One pass over a recipe, in a scratch folder that takes its audio and tables.

    A pass that only checks runs no command of @run, @table or @plot and draws nothing. It reads
    their tables from the stored goldens, and leaves it to `golden check` to run them once.
    """

    report: Report
    scratch: Path
    is_writing: bool
    goldens: int = 0
    claims: list[str] = field(default_factory=list)

    def prepare(self, thruwall: Path) -> None:
        (self.scratch / "bin").mkdir()
        (self.scratch / "bin/thruwall").symlink_to(thruwall.resolve())
        for folder in (RECIPES, Path("reference"), Path("tools")):
            if folder.is_dir():
                shutil.copytree(folder, self.scratch / folder)
        (self.scratch / self.report.numbers).mkdir(parents=True)

    def call(self, *words: str, may_fail: bool = False) -> subprocess.CompletedProcess[str]:
        """`may_fail` allows exit status 1, since a report may show a verdict that fails."""
        path = f"{self.scratch / 'bin'}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            words,
            cwd=self.scratch,
            env={**os.environ, "PATH": path, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode != 0 and not (may_fail and done.returncode == 1):
            raise RecipeError(f"{words[0]} exited with {done.returncode}: {done.stderr.strip()}")
        return done

    def command(self, directive: str, arguments: list[str]) -> list[str]:
        """Records a command as the next golden, and leaves each of its tables as TABLE.csv."""
        self.goldens += 1
        shown = ["```sh", " ".join(["thruwall", *arguments]), "```"]
        if self.is_writing:
            done = self.call("thruwall", *arguments, "--format", "markdown", may_fail=True)
            sys.stderr.write(done.stderr)
            output = without_empty_columns(done.stdout.splitlines())
            if directive == "@run":
                shown += ["", *output]
            elif directive == "@table":
                shown += ["", *(line for line in output if line.startswith("|"))]
            add = ["golden", "add", str(self.report.numbers), str(self.goldens)]
            self.call("thruwall", *add, "--tolerance", GOLDEN_TOLERANCE_DB, "--", *arguments)
        golden = read(self.scratch / self.report.numbers / f"{self.goldens}.golden")
        sections = re.split(r"^\[(.*)\]\n", golden, flags=re.MULTILINE)
        for table, rows in zip(sections[1::2], sections[2::2]):
            write_lines(self.scratch / f"{table}.csv", rows.strip("\n").splitlines())
        return shown

    def expand(self, directive: str, lines: list[str]) -> list[str]:
        """The Markdown that stands for adjacent lines with one directive."""
        if not directive:
            return lines
        texts = [line.partition(" ")[2] for line in lines]
        if directive in COMMANDS:
            return [line for text in texts for line in self.command(directive, text.split())]
        if directive == "@sh":
            self.call("bash", "-euo", "pipefail", "-c", "\n".join(texts))
            return ["```sh", *texts, "```"]
        if directive in ("@claim", "@score"):
            table = claim_table(texts, self.scratch, is_score=directive == "@score")
            self.claims += table
            return table
        if directive == "@gnuplot":
            if self.is_writing:
                for script in texts:
                    self.call("gnuplot", "-d", str(RECIPES / script))
            return []
        raise RecipeError(f"unknown directive '{directive}' (choose from {', '.join(DIRECTIVES)})")

    def expand_recipe(self) -> list[str]:
        groups = groupby(read(self.report.recipe).splitlines(), directive_of)
        return [line for directive, lines in groups for line in self.expand(directive, list(lines))]


def write(report: Report, run: Run) -> None:
    """Touches the source tree only once the whole recipe has run."""
    footer = (
        f"Written by `make reports` from [its recipe](recipes/{report.recipe.name}). "
        f"Any timings are from this CPU: {cpu_name()}."
    )
    write_lines(run.scratch / report.page, [*run.expand_recipe(), "", "---", footer])
    plots = [plot.relative_to(run.scratch) for plot in sorted(run.scratch.glob("reports/*.svg"))]
    write_lines(run.scratch / report.claims, run.claims)
    write_lines(run.scratch / report.plots, [str(plot) for plot in plots])
    write_lines(run.scratch / report.sums, report.checksums(run.scratch))

    for plot in plots:
        plot.write_text(shrink_svg(read(run.scratch / plot)), encoding="utf-8")
    if report.numbers.exists():
        shutil.rmtree(report.numbers)
    shutil.copytree(run.scratch / report.numbers, report.numbers)
    shutil.copyfile(run.scratch / report.page, report.page)
    print(f"wrote {report.page}")


def check(report: Report, run: Run) -> None:
    if not (report.page.exists() and report.sums.exists()):
        raise Stale("it has not been written")
    if report.checksums(Path()) != read(report.sums).splitlines():
        raise Stale("it, its recipe or its goldens were edited")
    for plot in map(Path, read(report.plots).splitlines()):
        if not plot.exists() or plot.stat().st_size == 0:
            raise Stale(f"{plot} is missing")

    shutil.copytree(report.numbers, run.scratch / report.numbers, dirs_exist_ok=True)
    run.expand_recipe()
    if moved := moved_claims(read(report.claims).splitlines(), run.claims):
        print("\n".join(moved))
        raise Stale("its claims have moved")
    if run.goldens:
        done = run.call("thruwall", "golden", "check", str(report.numbers), may_fail=True)
        if done.returncode != 0:
            print(done.stdout, end="")
            raise Stale("its numbers have moved")
    print(f"{report.page} is up to date")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "check"))
    parser.add_argument("thruwall", type=Path, help="the program")
    parser.add_argument("name", help="the report")
    arguments = parser.parse_args()
    report = Report(arguments.name)
    try:
        with tempfile.TemporaryDirectory(prefix="thruwall-report-") as scratch:
            run = Run(report, Path(scratch), is_writing=arguments.action == "write")
            run.prepare(arguments.thruwall)
            (write if run.is_writing else check)(report, run)
    except Stale as reason:
        advice = f"run `make reports REPORTS={report.name}` and commit reports/"
        print(f"{report.page} is stale: {reason}; {advice}", file=sys.stderr)
        return 1
    except (RecipeError, OSError) as fault:
        print(f"{report.recipe}: {fault}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
