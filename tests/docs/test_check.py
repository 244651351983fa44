"""Each way in which a page can be wrong must be found, and at its line."""

import tempfile
import unittest
from pathlib import Path

from check import check_page
from page import Page

GLASS = "$ thruwall materials glass_6mm --range 125:250 --format csv --table losses"
HEADER = "name,band_hz,loss_db,note"


def fenced(language: str, *lines: str) -> str:
    return "\n".join([f"```{language}", *lines, "```", ""])


class Pages(unittest.TestCase):
    def faults(self, text: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "page.md")
            path.write_text(text, encoding="utf-8")
            return "\n".join(check_page(Page(path)))

    def test_a_true_page_passes(self) -> None:
        text = "# A `b` c\n\n[Top](#a-b-c). Save this as `a.csv`:\n\n" + fenced("csv", "it's")
        text += fenced("console", "$ cat a.csv", "it's", GLASS, "...", "glass_6mm,250,23.0001,")
        text += fenced("sh", "thruwall check \\", "    nowhere  # exits 2", "make all")
        text += "Submit (not run by the tests: no cluster):\n\n" + fenced("sh", "false")
        self.assertEqual(self.faults(text), "")

    def test_a_wrong_command_is_found(self) -> None:
        for lines in (
            ["thruwall check booth --no-such-option"],
            ["thruwall materials  # exits 1"],
            ["thruwall check nowhere | cat"],
            ["for n in 1 2; do", "    test $n = 2", "done"],
            ["make no-such-target"],
            ["sudo true"],
            ["if then"],
        ):
            with self.subTest(lines):
                self.assertIn("page.md:2: the exit status", self.faults(fenced("sh", *lines)))

    def test_a_shell_that_ends_early_is_found(self) -> None:
        self.assertIn("page.md:2: the shell did not reach", self.faults(fenced("sh", "exit 0")))

    def test_wrong_output_is_found(self) -> None:
        for shown in (
            ["...", "glass_6mm,250,23.0002,"],
            ["...", "glass_6mm,251,23.0000,"],
            ["...", "glass_4mm,250,23.0000,"],
            [HEADER, "glass_6mm,250,23.0000,"],
            [HEADER],
            ["...", "glass_6mm,250,23.0000,", "...", HEADER, "..."],
            list[str](),
        ):
            with self.subTest(shown):
                faults = self.faults(fenced("console", GLASS, *shown))
                self.assertIn("page.md:2: the output is not", faults)

    def test_wrong_c_is_found(self) -> None:
        text = fenced("c", "#include <thruwall/thruwall.h>", "int main(void) { tw_nothing(); }")
        self.assertIn("implicit declaration", self.faults(text))

    def test_a_block_cannot_slip_by(self) -> None:
        self.assertIn("page.md:1: name the block", self.faults(fenced("bash", "false")))
        self.assertIn("page.md:1: the block is not closed", self.faults("```sh\nfalse\n"))

    def test_broken_links_are_found(self) -> None:
        self.assertIn("page.md:1: the link 'b.md' leads to no file", self.faults("[a](b.md)"))
        self.assertIn("leads to no heading", self.faults("# A\n[a](page.md#b)"))


if __name__ == "__main__":
    unittest.main()
