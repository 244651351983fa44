"""A Markdown page, read as far as its checks need: prose, fenced blocks, headings and links."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator


@dataclass
class Block:
    """A fenced block, with the paragraph that leads into it."""

    line: int
    language: str
    lead: str
    lines: list[str]


class Page:
    """`prose` holds the lines outside the blocks, each with its number."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.prose: list[tuple[int, str]] = []
        self.blocks: list[Block] = []
        self.unclosed: Block | None = None
        paragraph: list[str] = []
        after_gap = True
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            is_fence = line.lstrip().startswith("```")
            if self.unclosed and is_fence:
                self.blocks.append(self.unclosed)
                self.unclosed, paragraph = None, []
            elif self.unclosed:
                self.unclosed.lines.append(line)
            elif is_fence:
                self.unclosed = Block(number, line.strip("` "), " ".join(paragraph), [])
            else:
                self.prose.append((number, line))
                if line:
                    paragraph = [line] if after_gap else paragraph + [line]
                after_gap = not line

    def fault(self, line: int, message: str) -> str:
        return f"{self.path}:{line}: {message}"

    def anchors(self) -> set[str]:
        """As GitHub makes them of the headings."""
        counts = Counter(
            re.sub(r"[^\w\- ]", "", line.lstrip("#").strip().lower()).replace(" ", "-")
            for _, line in self.prose
            if re.match(r"#+ ", line)
        )
        return {f"{name}-{n}" if n else name for name in counts for n in range(counts[name])}

    def links(self) -> Iterator[tuple[int, str]]:
        """The targets of links and pictures, but for those on the web."""
        for number, line in self.prose:
            for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", line)):
                if not re.match(r"\w+:", target):
                    yield number, target

    def broken_links(self) -> Iterator[str]:
        for number, target in self.links():
            name, _, anchor = target.partition("#")
            path = self.path.parent / name if name else self.path
            if not path.exists():
                yield self.fault(number, f"the link '{target}' leads to no file")
            elif anchor and path.suffix == ".md" and anchor not in Page(path).anchors():
                yield self.fault(number, f"the link '{target}' leads to no heading")
