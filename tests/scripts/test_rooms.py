"""scripts/rooms.py, on the project and on small trees that have the project's table of rooms."""
import subprocess
import sys

from harness import ROOT, ProgramTest

WORDS = "returns facts; sentences and flags belong in models/wording/"


def check(*root):
    return subprocess.run([sys.executable, "-B", ROOT / "scripts/rooms.py", *root], capture_output=True, text=True,
                          check=False)


class Rooms(ProgramTest):
    def faults(self, files):
        """What the check says of a tree that has only these files."""
        table = {"docs/architecture.md": (ROOT / "docs/architecture.md").read_bytes()}
        written = [self.write(name, text) for name, text in {**table, **files}.items()]
        result = check(self.folder)
        for path in written:
            path.unlink()
        self.assertEqual(result.returncode, 1 if result.stderr else 0, result.stderr)
        return result.stderr.splitlines()

    def test_the_project_passes(self):
        result = check()
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_room_may_include_itself_and_those_above_it(self):
        self.assertEqual(self.faults({
            "models/queueing/a.cpp": '#include <map>\n#include "models/queueing/a.hpp"\n#include "models/data/b.hpp"\n',
            "models/assess.cpp": '#include "models/wording/c.hpp"\n// #include "support/d.hpp"\n',
            "support/d.cpp": '#include <sys/mman.h>\n#include "models/base/e.hpp"\n',
            "reports/text/f.cpp": '#include "reports/json/g.hpp"\n#include "reports/html/h.hpp"\n',
            "tests/models/i_test.cpp": '#include "analyzer/cli/j.hpp"\n'}), [])

    def test_an_include_that_goes_the_wrong_way(self):
        for path, room, include in (("models/data/a.hpp", "models/data", '"models/queueing/b.hpp"'),
                                    ("models/advice/a.cpp", "models/advice", '"models/assessment.hpp"'),
                                    ("models/data/a.cpp", "models/data", "<support/b.hpp>"),
                                    ("models/data/a.h", "models/data", '"support/b.inc"'),
                                    ("models/data/a.cpp", "models/data", '"models/base/../../support/b.hpp"'),
                                    ("models/data/a.cpp", "models/data", "<nlohmann/json.hpp>"),
                                    ("support/a.cpp", "support", '"models/data/b.hpp"'),
                                    ("reports/json/a.cpp", "reports/json", '"reports/text/b.hpp"'),
                                    ("analyzer/inputs/ncu/a.cpp", "analyzer/inputs", '"analyzer/cli/b.hpp"'),
                                    ("analyzer/gpu/runner/a.cu", "analyzer/gpu/runner", '"analyzer/gpu/worker/b.hpp"'),
                                    ("analyzer/cli/a.cpp", "analyzer/cli", "<tests/b.hpp>")):
            with self.subTest(path=path, include=include):
                self.assertEqual(self.faults({path: f'// A comment.\n\n#  include {include}  // "c.hpp"\n'}),
                                 [f"{path}:3: {room}/ may not include {include[1:-1]}"])

    def test_a_sentence_or_a_flag_in_a_room_that_decides(self):
        for room, code in (("occupancy", 'f("Use fewer registers.");'), ("queueing", 'f("--prove");'),
                           ("advice", 'f("see https://example.org");'), ("advice", "f('\"', \"two words\");"),
                           ("advice", 'f(R"(two\nlines)");'), ("advice", "f(1'0, \"a b\", 2'0);")):
            with self.subTest(code):
                self.assertEqual(self.faults({f"models/{room}/a.cpp": f"/* A\ncomment. */\n{code}\n"}),
                                 [f"models/{room}/a.cpp:3: models/{room}/ {WORDS}"])

    def test_keys_and_comments_are_no_sentences(self):
        self.assertEqual(self.faults({"models/advice/a.cpp": 'f("dram_read", "l2", --n);  // "a b"\n/* "c d"\n*/\n',
                                      "models/wording/b.cpp": 'f("Try --prove.");\n'}), [])

    def test_an_unlisted_folder(self):
        for folder in ("models/attic", "analyzer/attic", "analyzer", "attic"):
            with self.subTest(folder):
                self.assertEqual(self.faults({f"{folder}/a.cpp": "", f"{folder}/CMakeLists.txt": ""}),
                                 [f"{folder}/a.cpp: its folder is not among the rooms of docs/architecture.md"])
        self.assertEqual(self.faults({"build/a.cpp": "", "build/CMakeCache.txt": ""}), [])

    def test_a_crowded_folder(self):
        for folder in ("models/data", "analyzer/inputs/ncu", "tests/models"):
            with self.subTest(folder):
                full = {f"{folder}/unit{index}.{ending}": "" for index in range(20) for ending in ("hpp", "cpp")}
                self.assertEqual(self.faults(full), [])
                self.assertEqual(self.faults({**full, f"{folder}/more.hpp": ""}),
                                 [f"{folder}/ holds 21 units; split it before it has more than 20"])
