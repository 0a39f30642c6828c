"""The manual's `sh` and `console` blocks need no GPU and must work as they stand. `text` blocks are only read."""
import functools
import os
import re
import shutil
import subprocess

from harness import PROGRAM, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = "".join(path.read_text() for folder in ("analyzer", "models", "reports", "support")
                  for path in (ROOT / folder).rglob("*.cpp"))


def blocks(language):
    return [block for page in PAGES for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)]


@functools.cache
def help_of(command):
    return subprocess.check_output([PROGRAM, command, "--help"], text=True)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


class Manual(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ("examples", "tests", "cmake"):
            (self.folder / name).symlink_to(ROOT / name)

    def shell(self, line):
        environment = {**os.environ, **self.environment, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", line], cwd=self.folder, env=environment,
                                capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, line + result.stderr + result.stdout)
        return result.stdout

    @staticmethod
    def can_run(block):
        return shutil.which("nvcc") or not re.search(r"\.cu\b", block) and "examples/gate" not in block

    def test_its_commands_run(self):
        self.assertGreater(len(blocks("sh")), 5)
        for block in filter(self.can_run, blocks("sh")):
            # The scripts would build the program and run this very test.
            self.shell(block.replace("scripts/warpbound", "warpbound").replace("scripts/test", ""))

    def test_its_output_is_the_programs(self):
        self.assertGreater(len(blocks("console")), 5)
        for block in filter(self.can_run, blocks("console")):
            command, *shown = block.splitlines()
            printed = self.shell(command.removeprefix("$ ")).splitlines()
            self.assertEqual([line for line in shown if line not in printed], [], command)

    def test_its_other_commands_and_the_helps_examples_have_only_real_flags(self):
        commands = re.findall(r"^  (\w+) {2,}", help_of("--help"), re.M)
        self.assertIn("analyze", commands)
        examples = [help_of(name).split("Examples:")[1] for name in commands]
        text = "\n".join([*blocks("text"), *blocks("yaml"), *examples])
        for command, words in re.findall(r"\bwarpbound (\w+)(.*?)(?: -- |&&|$)", text, re.M):
            for flag in re.findall(r" (--[\w-]+)", words):
                self.assertRegex(help_of(command), rf"{flag}\b")

    def test_troubleshooting_quotes_real_messages(self):
        quoted = re.findall(r"^\| `([^`]+)`", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
        sources = re.sub(r'"\s+"', "", SOURCES)
        assembled = {"libcupti.so.13 was not found", "from a description", "low confidence"}
        self.assertEqual({message for message in quoted if message not in sources}, assembled)

    def test_its_links_lead_somewhere(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                path = page.parent / target if target else page
                self.assertTrue(path.exists() and (not anchor or anchor in anchors_of(path)), (page, target, anchor))
