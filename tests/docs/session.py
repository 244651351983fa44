"""Does what a page tells its reader to do, in one shell, and compares what happens.

docs/developing.md says how a page marks its files, its exit statuses and what cannot be run.
"""

import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from page import Block, Page

SAVED_AS = re.compile(r"[Ss]ave [^`]*as `([^`]+)`:$")
NOT_RUN = re.compile(r"\(not run by the tests: .+\):$")
EXITS = re.compile(r"# exits (\d+)")
DECIMAL = re.compile(r"([-+]?\d+\.\d+)")
LANGUAGES = {"sh", "console", "c", "csv", "json", "text", "yaml"}

# The trap sees a failure inside a loop or a pipe too. `make` would build in the source tree and
# start the tests again, so it only has to find its targets. No page may change the system.
PROLOGUE = """\
set -o pipefail -o errtrace -o nounset
trap 'echo $? >> "$step.status"' ERR
make() {{ command make -C {source} --dry-run "$@" > /dev/null; }}
sudo() {{ echo "mark this block as not run by the tests"; false; }}
"""


@dataclass
class Step:
    """One command. `shown` is None where the page does not show its output."""

    line: int
    command: str
    shown: list[str] | None = None


def commands(block: Block) -> list[Step]:
    """A command goes on after a backslash, and a loop through its indented lines."""
    steps: list[Step] = []
    is_console = block.language == "console"
    for number, line in enumerate(block.lines, block.line + 1):
        in_loop = not is_console and re.match(r"\s|done\b|fi\b", line)
        if steps and (in_loop or steps[-1].command.endswith("\\")):
            steps[-1].command += "\n" + line
        elif not is_console:
            if line and not line.startswith("#"):
                steps.append(Step(number, line))
        elif steps and steps[-1].shown is not None and not line.startswith("$ "):
            steps[-1].shown.append(line)
        else:
            steps.append(Step(number, line.removeprefix("$ "), []))
    return steps


def steps_of(block: Block) -> list[Step]:
    text = shlex.quote("".join(line + "\n" for line in block.lines))
    steps = []
    if saved := SAVED_AS.search(block.lead):
        steps.append(Step(block.line, f"printf %s {text} > {shlex.quote(saved[1])}"))
    elif block.language in ("sh", "console") and not NOT_RUN.search(block.lead):
        steps += commands(block)
    if block.language == "c":
        compiler = "cc -std=c11 -Wall -Wextra -Werror $(pkg-config --cflags thruwall)"
        steps.append(Step(block.line, f"printf %s {text} | {compiler} -fsyntax-only -x c -"))
    return steps


def same_line(shown: str, printed: str) -> bool:
    """But for spacing, and one in a decimal's last digit, which may turn with the CPU."""
    ours, theirs = DECIMAL.split(shown), DECIMAL.split(printed)
    if [text.split() for text in ours[::2]] != [text.split() for text in theirs[::2]]:
        return False
    return all(
        abs(float(a) - float(b)) < 1.5 * 10.0 ** -len(a.partition(".")[2])
        for a, b in zip(ours[1::2], theirs[1::2])
    )


def same_output(shown: list[str], printed: list[str]) -> bool:
    """A line of three dots stands for any lines."""
    reached = {0}
    for line in shown:
        if line == "...":
            reached = set(range(min(reached), len(printed) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(printed) and same_line(line, printed[n])}
        if not reached:
            return False
    return len(printed) in reached


def judge(step: Step, record: Path) -> str | None:
    """What is wrong with a step, from the files that its run left."""
    output, statuses = record.with_suffix(".output"), record.with_suffix(".status")
    if not output.exists():
        return "the shell ended before this command"
    printed = output.read_text(encoding="utf-8", errors="replace")
    status = int(statuses.read_text().split()[0]) if statuses.exists() else 0
    stated = EXITS.search(step.command)
    expected = int(stated[1]) if stated else 0
    if status != expected:
        return f"the exit status is {status}, not {expected}:\n$ {step.command}\n{printed}"
    if step.shown is not None and not same_output(step.shown, printed.splitlines()):
        return f"the output is not what the page shows, but:\n$ {step.command}\n{printed}"
    return None


def follow(page: Page, folder: Path, records: Path) -> Iterator[str]:
    """Runs the page in `folder`, and yields its faults. `records` is for our own files."""
    for block in page.blocks:
        if block.language not in LANGUAGES:
            yield page.fault(block.line, f"name the block as one of {', '.join(sorted(LANGUAGES))}")
    steps = [step for block in page.blocks for step in steps_of(block)]
    script = PROLOGUE.format(source=shlex.quote(str(Path.cwd())))
    for index, step in enumerate(steps):
        script += f"step={shlex.quote(str(records / str(index)))}\n"
        script += f'eval {shlex.quote(step.command)} > "$step.output" 2>&1\n'
    (records / "script").write_text(script + 'touch "${step:-}.end"\n', encoding="utf-8")
    subprocess.run(["bash", records / "script"], cwd=folder, stdin=subprocess.DEVNULL, check=False)
    for index, step in enumerate(steps):
        if fault := judge(step, records / str(index)):
            yield page.fault(step.line, fault)
    if steps and not (records / f"{len(steps) - 1}.end").exists():
        yield page.fault(steps[-1].line, "the shell did not reach the end of the page")
