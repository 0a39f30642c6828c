"""Large inputs fit under a cap on memory, and too little memory is a message and a status."""
import contextlib
import itertools
import json
import os
import resource
import sqlite3
import subprocess
import unittest

from harness import DATA, PROGRAM, build_settings
from sample_reports import SavedReportTest, profiled, program_of

MIB = 1 << 20


def export_of(count):
    header, units, *rows = (DATA / "corpus/kernels.csv").read_text().splitlines()
    figures = itertools.cycle(row.partition(",")[2] for row in rows)
    return "\n".join([header, units, *(f"{index},{next(figures)}" for index in range(count))])


def log_of(count):
    return "".join(f"ptxas info    : Compiling entry function 'k{index}' for 'sm_90'\n"
                   f"ptxas info    : Used {16 + index % 200} registers\n" for index in range(count))


def trace_of(count):
    return {"traceEvents": [{"ph": "X", "cat": "kernel", "name": f"k{index % 9}", "ts": 10 * index, "dur": 5,
                             "args": {"grid": [1, 1, 1], "block": [32, 1, 1], "stream": 7}} for index in range(count)]}


def database_with_a_text_of(size):
    """SQLite itself allocates for a text that spans pages."""
    return f"""CREATE TABLE StringIds AS SELECT 1 AS id, 'k' AS value UNION SELECT 2, hex(zeroblob({size // 2}));
               CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 0 AS start, 5000 AS end, 1 AS demangledName,
                   1 AS gridX, 1 AS gridY, 1 AS gridZ, 32 AS blockX, 1 AS blockY, 1 AS blockZ"""


@unittest.skipIf("WARPBOUND_SANITIZE:BOOL=ON" in build_settings(), "ASan maps terabytes, and has its own allocator")
class UnderACap(SavedReportTest):
    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()

    def capped(self, mib, *words):
        """The cap is on data and threads' stacks, and so does not depend on the size of the code."""
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))
            resource.setrlimit(resource.RLIMIT_STACK, (2 * MIB, 2 * MIB))

        return subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False,
                              env={**os.environ, **self.environment, "TMPDIR": str(self.folder / "tmp")},
                              preexec_fn=limit, timeout=300)

    def fitting(self, mib, *words):
        result = self.capped(mib, *words)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_a_large_export(self):
        self.fitting(128, "analyze", self.write("export.csv", export_of(2000)), "-o", "out.csv")
        self.assertEqual(len((self.folder / "out.csv").read_text().splitlines()), 2001)

    def test_a_large_log(self):
        self.assertIn("10,000 kernels", self.fitting(192, "inspect", self.write("build.log", log_of(10_000))))

    def test_a_long_trace(self):
        self.assertIn("100,000 launches", self.fitting(64, "analyze", self.write("trace.json", trace_of(100_000))))

    def test_a_thousand_ranks_give_one_screen_and_a_small_page(self):
        kernels = [profiled(f"kernel{index}", ["step"]) for index in range(8)]
        files = [self.save(f"rank{rank}.json", *kernels, run={"command": "profile", "rank": rank,
                                                              "host": f"node{rank // 8}",
                                                              "program": program_of(kernels)}) for rank in range(1024)]
        text = self.fitting(160, "report", *files, "-o", "job.html")
        self.assertIn("1,024 processes on 128 hosts", text)
        self.assertLess(len(text.splitlines()), 50)
        self.assertLess((self.folder / "job.html").stat().st_size, 1_000_000)

    def test_too_little_is_a_message_wherever_it_runs_out(self):
        self.write("export.csv", export_of(300))
        self.write("build.log", log_of(1500))
        self.write("trace.json", trace_of(40_000))
        with contextlib.closing(sqlite3.connect(self.folder / "trace.sqlite")) as database:
            database.executescript(database_with_a_text_of(8 * MIB))
        self.run_program("analyze", "export.csv", "-o", "report.json")
        for words in (("analyze", "export.csv"), ("inspect", "build.log"), ("analyze", "trace.json"),
                      ("analyze", "trace.sqlite"), ("report", "report.json", "report.json")):
            with self.subTest(words):
                old = self.write("out.json", "old")
                before = sorted(self.folder.rglob("*"))
                mib = 2
                while (result := self.capped(mib, *words, "-o", old, "--format", "csv")).returncode != 0:
                    self.assertEqual(result.returncode, 3, f"{mib} MiB: {result.stderr}")
                    self.assertRegex(result.stderr, r"^warpbound: error: out of memory[^\n]*\n$")
                    self.assertEqual(sorted(self.folder.rglob("*")), before)
                    self.assertTrue(old.read_text() == "old" or json.loads(old.read_text()))
                    mib += 1 + mib // 4
                self.assertGreater(mib, 2)
                self.assertEqual(result.stdout, self.run_program(*words, "--format", "csv").stdout)
