"""The manual's `sh` blocks need no GPU, and must work as they stand."""
import re
import shlex

from harness import EXAMPLES, ROOT, ProgramTest

PAGES = [ROOT / "README.md", ROOT / "docs/commands.md"]


class Manual(ProgramTest):
    def test_its_commands_run(self):
        (self.folder / "examples").symlink_to(EXAMPLES)
        blocks = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)]
        commands = [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]
        commands = [words[1:] for words in commands if words and words[0].endswith("warpbound")]
        self.assertGreater(len(commands), 5)
        for words in commands:
            self.assertTrue(self.text(*words), words)

    def test_its_links_lead_somewhere(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
            for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
