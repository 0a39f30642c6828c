"""A whole program's report: its views, its comparison and its gate."""
import os
import unittest
import xml.etree.ElementTree

from harness import FAKE_DRIVER, ProgramTest, findings_of, needs_runtime
from sample_reports import AWKWARD_NAMES, SavedReportTest, profiled, program_of


def trace(steps=20, launches=10, gap_us=45, graph=False, annotation="decode"):
    """A PyTorch trace of steps that launch kernels of 5 us."""
    host, device, now = [], [], 0

    def on_host(category, name, start, length, **arguments):
        host.append({"cat": category, "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length, "args": arguments})

    for step in range(steps):
        for name in (f"ProfilerStep#{step}", annotation):
            on_host("user_annotation", name, now, launches * (5 + gap_us))
        for launch in range(launches):
            correlation = step * launches + (0 if graph else launch)
            if not graph:
                on_host("cpu_op", "aten::add" if launch % 2 else "aten::mul", now, 4)
            if not graph or launch == 0:
                on_host("cuda_runtime", "cudaGraphLaunch" if graph else "cudaLaunchKernel", now + 1, 2,
                        correlation=correlation)
            device.append({"cat": "kernel", "name": "add" if launch % 2 else "mul", "ts": now + 10, "dur": 5,
                           "args": {"correlation": correlation, "grid": [8, 1, 1], "block": [128, 1, 1]}})
            now += 5 + gap_us
    return {"deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", "computeMajor": 9, "numSms": 132}],
            "traceEvents": host + device}


class Traces(ProgramTest):
    def program(self, **shape):
        return self.report("analyze", self.write("t.json", trace(**shape)))["runs"][0]["program"]

    def test_operators_and_annotations_are_ranges(self):
        self.assertEqual({scope["name"]: scope["total_us"] for scope in self.program()["scopes"]},
                         {"ProfilerStep": 1000, "decode": 1000, "aten::add": 500, "aten::mul": 500})
        self.assertRegex(self.text("analyze", "t.json"), r"50% add 1 5 us .* timed aten::add")

    def test_advice_follows_the_measured_gaps(self):
        self.assert_near(findings_of(self.program())["tiny_launches"]["speedup"], 50 / 5.3, 0.01)
        self.assertEqual(list(findings_of(self.program(graph=True, gap_us=1))), ["tiny_graph_nodes"])


class Comparison(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("old.json", trace())
        self.write("more.json", trace(launches=12))

    def test_more_launches_show_in_every_format(self):
        self.assertRegex(self.text("diff", "old.json", "old.json"), "^No change in 2 kernels$")
        self.assertIn("worse GPU time 1 ms to 1.20 ms, 20% more; launches 200 to 240",
                      self.text("diff", "old.json", "more.json", "-o", "d.md", "-o", "d.sarif"))
        self.assertIn("| worse | `range decode` |", (self.folder / "d.md").read_text())
        self.assertIn("program_regression", (self.folder / "d.sarif").read_text())
        comparison = self.report("diff", "more.json", "old.json")["comparison"]
        self.assertEqual(comparison["changes"], [])
        first = comparison["program_changes"][0]
        self.assertEqual([first[key] for key in ("figure", "kind", "before_us", "after_us")],
                         ["kernel_time", "better", 1200, 1000])

    def test_the_gate_holds_the_program_to_max_slowdown(self):
        self.run_program("check", "old.json", "--baseline", "old.json", "--max-slowdown", 0)
        self.run_program("check", "more.json", "--baseline", "old.json", "--max-slowdown", "25%")
        self.assertIn("failed GPU time max_slowdown",
                      self.text("check", "more.json", "--baseline", "old.json", "-o", "gate.xml", status=1))
        cases = xml.etree.ElementTree.parse(self.folder / "gate.xml").findall(".//testcase[failure]")
        self.assertEqual([case.get("name") for case in cases], ["program"])

    def test_idle_time_fails_unless_it_is_exempt(self):
        words = ["check", self.write("idle.json", trace(gap_us=90)), "--baseline", "old.json"]
        (violation,) = self.report(*words, status=1)["gate"]["violations"]
        self.assertEqual(violation["program"], {"run": 0, "figure": "idle_time", "scope": None})
        policy = self.write("p.json", {"exemptions": [{"kernels": "program:idle_time", "reason": "A shared host."}]})
        text = self.text(*words, "--policy", policy)
        self.assertIn("A shared host.", text)
        self.assertNotIn("matches no kernel", text)

    def test_a_report_without_the_new_keys_compares(self):
        report = self.report("analyze", "old.json")
        for key in ("scopes", "overhead", "gaps"):
            del report["runs"][0]["program"][key]
        stored = self.write("stored.json", report)
        self.assertIn("not applied to ranges", self.text("check", "old.json", "--baseline", stored))
        self.run_program("check", stored, "--baseline", "old.json")
        self.run_program("check", "more.json", "--baseline", stored, status=1)

    def test_joined_reports_keep_each_change_with_its_run(self):
        self.run_program("check", "more.json", "--baseline", "old.json", "-o", "gate.json", status=1)
        joined = self.report("report", "gate.json", "gate.json")
        self.assertEqual({change["run"] for change in joined["comparison"]["program_changes"]}, {0, 1})
        self.assertEqual({violation["program"]["run"] for violation in joined["gate"]["violations"]}, {0, 1})
        self.assertIn("GPU time (run 2)", self.text("report", "gate.json", "gate.json"))


class Views(SavedReportTest):
    def save_program(self, *kernels, **more):
        return self.save("p.json", *kernels, run={"command": "profile", "program": program_of(kernels, **more)})

    def test_text_and_markdown_show_ranges_lines_experiments_and_overhead(self):
        lines = [{"file": "/src/copy.cu", "line": 14, "share": 0.8, "reasons": {"memory": 1}, "source": "a[i] = b[i];"}]
        experiments = [{"blocks_per_sm": 2, "sms": 132, "time_us": 3900}]
        path = self.save_program(
            {**profiled("copy", ["step", "load"], launches=30), "lines": lines, "experiments": experiments},
            profiled("copy", ["step"], registers=32), overhead={"run_us": 1.1e6, "held_us": 1e5, "exit_us": 0})
        for form in ("text", "markdown"):
            text = " ".join(self.text("analyze", path, "--format", form).replace("|", "").replace("`", "").split())
            self.assertIn("75% load 30 ms 100% latency-bound", text)
            self.assertRegex(text, r"75% copy \(64 registers\) 30 [^%]*(50% )?[^%]* (timed|proven) load")
            self.assertRegex(text, r"25% copy \(32 registers\) 10 .* timed step")
            self.assertIn("80% copy.cu:14 memory a[i] = b[i];", text)
            self.assertIn("on 132 SMs, 2 blocks per SM: 3.90 ms", text)
            self.assertIn("100 ms of its 1.10 s (at least 10% slower)", text)

    def test_a_few_ranges_are_shown_and_all_with_v(self):
        path = self.save_program(profiled("k", [f"level{depth}" for depth in range(10)]))
        self.assertNotIn("100% level9 10 ms", self.text("analyze", path))
        self.assertIn("100% level9 10 ms", self.text("analyze", path, "-v"))

    def test_names_of_ranges_stay_text(self):
        names = AWKWARD_NAMES[:-1]
        path = self.save_program(profiled("k", names))
        self.run_program("analyze", path, "-v", "-o", "p.txt", "-o", "p.md", "-o", "p.html")
        text, markdown, page = ((self.folder / f"p.{ending}").read_text() for ending in ("txt", "md", "html"))
        self.assertNotIn("\x1b", text + markdown + page)
        self.assertNotIn("<img", page)
        self.assertIn(f"| `{names[0]}` |", markdown)
        self.assertIn("| `` a\\|b `c` *d* [e](f) @g `` |", markdown)


class Words(ProgramTest):
    def test_flags_before_the_program_are_ours(self):
        for flags in (["--skip", "x"], ["--skip=x"], ["-vo", "r.json", "--skip", "x"], ["-or.json", "--skip", "x"]):
            self.assertIn("--skip: ", self.error("profile", *flags, "true"))
        self.assertIn("has no flag '--bogus'", self.error("profile", "--bogus", "true"))

    @needs_runtime
    @unittest.skipIf(os.path.exists("/dev/nvidiactl"), "there is a GPU")
    def test_a_flag_that_measures_says_that_there_is_no_gpu(self):
        self.assertRegex(self.error("profile", "--skip", "3", "true"), "no NVIDIA GPU.* is simulated")

    def test_words_after_the_program_are_its_own(self):
        echo = ["sh", "-c", 'printf "%s\\n" "$@" > words', "sh"]
        words = ["-v", "-o", "x", "--", "y", "--help", "[a,b]", ""]
        for dashes in ([], ["--"]):
            command = ["profile", "-o", "r.json", *dashes, *echo, *words]
            if not FAKE_DRIVER.exists():  # A build without CUDA gets as far as starting the program.
                self.assertIn("without the CUDA Toolkit", self.error(*command, status=3))
                continue
            self.assertIn("no kernel was captured", self.error(*command))
            self.assertEqual((self.folder / "words").read_text().splitlines(), words)
            (self.folder / "words").unlink()

    def test_an_operand_in_brackets_is_one_file(self):
        self.write("[a,b]", "ptxas info : Compiling entry function 'k' for 'sm_90'\nptxas info : Used 32 registers\n")
        self.assertEqual(self.kernel("inspect", "[a,b]")["name"], "k")

    def test_help_may_come_before_the_command(self):
        self.assertEqual(self.text("--help", "profile"), self.text("profile", "--help"))
        self.assertEqual(self.text("-h", "analyze", "-v"), self.text("analyze", "--help"))
        self.assertIn("[OPTIONS] [program...]", self.text("profile", "--help"))
