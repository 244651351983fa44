"""Checks the manual against the thruwall on the PATH. Run it from the root of the source tree."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from page import Page
from session import NOT_RUN, follow

PICTURES = Path("docs/pictures")


def check_pictures(page: Page, folder: Path, redraw: bool) -> list[str]:
    """Each must be drawn by a command of the page that shows it."""
    faults = []
    for line, target in page.links():
        picture = page.path.parent / target
        if picture.parent != PICTURES:
            continue
        if not (folder / picture.name).exists():
            faults.append(page.fault(line, f"no command of the page draws {picture.name}"))
        elif redraw:
            shutil.copyfile(folder / picture.name, picture)
    return faults


def check_page(page: Page, redraw: bool = False) -> list[str]:
    if page.unclosed:
        return [page.fault(page.unclosed.line, "the block is not closed")]
    with tempfile.TemporaryDirectory(prefix="thruwall-docs-") as scratch:
        folder = Path(scratch, "reader")
        folder.mkdir()
        faults = list(follow(page, folder, Path(scratch)))
        faults += check_pictures(page, folder, redraw)
    return faults + list(page.broken_links())


def check_the_rest(manual: list[Path]) -> list[str]:
    """The links of the reports and the credits, and that the README leads to every page."""
    others = [*Path("reports").glob("*.md"), *Path("reference").glob("*.md")]
    faults = [fault for path in others for fault in Page(path).broken_links()]
    listed = {Path(target) for _, target in Page(manual[0]).links()}
    return faults + [f"{manual[0]}: no link to {path}" for path in manual[1:] if path not in listed]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: the whole manual")
    parser.add_argument("--redraw", action="store_true", help=f"renew {PICTURES}")
    arguments = parser.parse_args()
    paths = arguments.pages or [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
    pages = [Page(path) for path in paths]

    started = time.monotonic()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        by_page = pool.map(lambda page: check_page(page, arguments.redraw), pages)
        faults = [fault for found in by_page for fault in found]
    if not arguments.pages:
        faults += check_the_rest(paths)

    blocks = [b for page in pages for b in page.blocks if b.language in ("sh", "console", "c")]
    not_run = sum(bool(NOT_RUN.search(block.lead)) for block in blocks)
    for fault in faults:
        print(fault)
    print(
        f"{'FAIL' if faults else 'PASS'}: {len(faults)} faults in {len(pages)} pages; "
        f"{len(blocks) - not_run} blocks run in {time.monotonic() - started:.0f} s, "
        f"and {not_run} marked as not run"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
