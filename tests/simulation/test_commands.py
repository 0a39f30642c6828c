"""Launches judged from their source alone, through every command."""
import json
import os
import re
import shutil
import subprocess

from harness import DATA, ProgramTest, findings_of, needs_nvcc, verdict_of

TRITON = DATA / "triton"
SOURCE = """#ifndef STRIDE
#define STRIDE 1
#endif
__global__ void pick(const float* in, float* out) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * STRIDE];  // <b>"picked"</b>
}
"""
LAUNCH = {"source": "pick.cu", "grid": 65536, "block": 256, "args": ["float[256M]:random", "float[16M]"]}


@needs_nvcc
class Simulated(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("pick.cu", SOURCE)

    def launch(self, stride=1, **more):
        return self.write(f"stride_{stride}.json", {**LAUNCH, "defines": [f"STRIDE={stride}"], **more}).name


class Analyze(Simulated):
    def test_a_v100_is_simulated_whether_or_not_the_compiler_knows_it(self):
        kernel = self.kernel("analyze", self.launch(), "--no-gpu", "--device", "v100")
        self.assertEqual((kernel["arch"], kernel["bottleneck"]["basis"]), ("sm_70", "simulation"))
        self.assert_near(kernel["predicted_time_us"], 2 * 4 * 65536 * 256 / 750e3, 0.2)
        points = self.report("sweep", self.launch(), "--no-gpu", "--device", "v100", "--block", "128,256")["kernels"]
        self.assertEqual([point["error"] for point in points], [None, None])

    def test_nothing_is_shown_as_measured(self):
        kernel = self.kernel("analyze", self.launch())
        self.assertEqual((kernel["time_us"], kernel["counters"]), (None, {}))
        self.assertEqual(kernel["bottleneck"]["basis"], "simulation")
        self.assert_near(kernel["simulation"]["counters"]["duration_us"], kernel["predicted_time_us"], 1e-5)
        self.assertIn("nothing ran on a GPU", self.run_program("analyze", self.launch()).stdout.splitlines()[0])

    def test_a_finding_quotes_its_line_as_text(self):
        line = SOURCE.splitlines()[5].strip()
        kernel = self.kernel("analyze", self.launch(8), "-o", "r.sarif", "-o", "r.html", "-o", "r.txt")
        location = findings_of(kernel)["uncoalesced"]["location"]
        self.assertEqual((location["file"], location["line"]), ("pick.cu", 6))
        place = json.loads((self.folder / "r.sarif").read_text())["runs"][0]["results"][0]["locations"][0]
        self.assertEqual(place["physicalLocation"], {"artifactLocation": {"uri": "pick.cu"},
                                                     "region": {"startLine": 6, "snippet": {"text": line}}})
        self.assertIn(line, (self.folder / "r.txt").read_text())
        self.assertNotIn("<b>\\\"picked", (self.folder / "r.html").read_text())

    def test_a_saved_simulation_is_judged_alike_and_only_for_its_device(self):
        first = self.kernel("analyze", self.launch(8), "-o", "saved.json")
        again = self.kernel("analyze", "saved.json")
        self.assert_near(again["predicted_time_us"], first["predicted_time_us"], 1e-4)
        self.assertEqual((verdict_of(again), list(findings_of(again))), (verdict_of(first), list(findings_of(first))))
        self.assertIn("simulated for h100", self.error("analyze", "saved.json", "--device", "a100"))

    def test_another_device_and_a_cold_cache(self):
        small = self.launch(grid=1024)
        for cache, fetched in (("warm", 0), ("cold", 1 << 20)):
            counters = self.kernel("analyze", small, "--cache", cache)["simulation"]["counters"]
            self.assert_near(counters["dram_bytes_read"] + 1, fetched + 1, 1e-3)
        self.assertEqual(verdict_of(self.kernel("analyze", self.launch(), "--device", "t4")), ("bandwidth", "dram"))

    def test_declared_work_is_cross_checked(self):
        self.assertIn("declared_bytes", findings_of(self.kernel("analyze", self.launch(bytes="1G"))))
        self.assertNotIn("declared_bytes", findings_of(self.kernel("analyze", self.launch(bytes="128M"))))
        self.assertNotIn("declared_bytes", findings_of(self.kernel("analyze", self.launch(bytes="8M", grid=4096))))

    def test_every_kind_of_code_gives_the_same_counts(self):
        for flags in ("-ptx -o pick.ptx", "-cubin -o pick.cubin", "-c -o object.o", "-cubin -o alone.cubin"):
            subprocess.run(["nvcc", "-arch=sm_90", "pick.cu", *flags.split()], cwd=self.folder, check=True)
        for source, env in (("pick.ptx", {}), ("pick.cubin", {}), ("object.o", {}),
                            ("pick.cu", {"WARPBOUND_COMPILER": "nvrtc"})):
            kernel = self.kernel("analyze", self.launch(source=source), env=env)
            self.assertEqual(kernel["simulation"]["counters"]["global_load_sectors"], 1 << 21, source)
        self.assertIn("that needs its source or its PTX", self.text("analyze", self.launch(source="alone.cubin")))

    def test_a_fault_names_the_thread_the_line_and_the_argument(self):
        self.assertIn("pick.cu:6: thread (0, 0, 0) of block (65535, 0, 0) reads 4 bytes out of bounds, at offset "
                      "2,147,450,880 of argument 1", self.error("analyze", self.launch(32)))

    def test_a_loop_that_cannot_be_followed_gives_unknown(self):
        self.write("pick.cu", "__global__ void k(unsigned* in, float*) {\n"
                              "  for (unsigned x = in[0] | 1; x != 0; x = x * 3) in[1] = x;\n}")
        kernel = self.kernel("analyze", self.launch(block=32))
        self.assertEqual((*verdict_of(kernel), kernel["predicted_time_us"]), ("unknown", None, None))
        self.assertRegex(kernel["simulation"]["assumptions"][0], "loop at pick.cu:2 .* may be endless")

    def test_tritons_cache_gives_the_launch_and_the_hidden_arguments(self):
        for name in ("column.ptx", "column.json", "kernels.py"):
            shutil.copy(TRITON / name, self.folder)
        subprocess.run(["nvcc", "-arch=sm_90a", "-cubin", "column.ptx"], cwd=self.folder, check=True)
        kernel = self.kernel("analyze", "column.cubin", "--grid", 8192,
                             "--arg", "float[64M]", "--arg", "float[8M]", "--arg", "int=8")
        self.assertEqual((kernel["launch"]["block"], kernel["parameters"]["num_warps"]), ([128, 1, 1], "4"))
        self.assertEqual(kernel["simulation"]["counters"]["global_load_sectors"], 8 << 20)
        self.assertEqual(findings_of(kernel)["uncoalesced"]["location"]["file"], "kernels.py")

    def test_tritons_own_cubin_stands_for_ptx_that_the_toolkit_cannot_assemble(self):
        for name in ("softmax.ptx", "softmax.json"):
            shutil.copy(TRITON / name, self.folder)
        subprocess.run(["nvcc", "-arch=sm_90a", "-cubin", "softmax.ptx"], cwd=self.folder, check=True)
        self.write("softmax.ptx", re.sub(r"\.version \S+", ".version 99.0", (TRITON / "softmax.ptx").read_text()))
        words = ("analyze", "softmax.ptx", "--grid", "16K", "--arg", "float[64M]", "--arg", "float[64M]")
        os.utime(self.folder / "softmax.cubin", (1, 1))
        self.assertIn(".version 99.0", self.run_program(*words, status=2).stderr)
        os.utime(self.folder / "softmax.ptx", (0, 0))
        kernel = self.kernel(*words, "--dynamic-shared", "50K")
        self.assertEqual((kernel["bottleneck"]["basis"], kernel["occupancy"]["notes"]), ("simulation", []))
        self.assertIn(".version 99.0", self.run_program(*words, "--max-registers", 32, status=2).stderr)
        self.assertIn("Triton made it for sm_90a", self.run_program(*words, "--device", "a100", status=2).stderr)
        self.assertEqual(self.kernel("inspect", "softmax.ptx")["parameters"], kernel["parameters"])
        with_constexprs = self.run_program(*words, "--arg", "int=4096", "--arg", "int=1", status=2)
        self.assertRegex(with_constexprs.stderr, "without constexprs.* takes 2 arguments")

    def test_a_cubin_spills_as_its_source_does(self):
        self.write("hold.cu", """__global__ void hold(volatile float* data) {
  float held[96];
  for (int i = 0; i < 96; ++i) held[i] = data[i * 128 + threadIdx.x];
  for (int i = 0; i < 96; ++i) data[i * 128 + threadIdx.x] = held[95 - i];
}""")
        for form in ("-ptx", "-cubin"):
            subprocess.run(["nvcc", "-arch=sm_90", "-maxrregcount=32", form, "hold.cu"], cwd=self.folder, check=True)
        launch = ("--grid", 1024, "--block", 128, "--arg", "float[1M]")
        compiled, prebuilt = (self.kernel("analyze", *source, *launch)["simulation"]["counters"]["local_load_sectors"]
                              for source in (("hold.cu", "--max-registers", 32), ("hold.cubin",)))
        self.assertGreater(compiled, 0)
        self.assert_near(prebuilt, compiled, 0.3)


class Sweep(Simulated):
    def test_points_are_ranked_by_predicted_time(self):
        words = ("sweep", self.launch(), "--no-gpu", "-D", "STRIDE=32,8,1", "--block", "32,256")
        report = self.report(*words)
        best = report["kernels"][report["runs"][0]["sweep"]["best"]]
        self.assertEqual((best["parameters"], best["time_us"]), ({"STRIDE": "1", "block": "256"}, None))
        self.assertEqual([kernel["error"] is not None for kernel in report["kernels"]], [True] * 2 + [False] * 4)
        self.assertIn("nothing ran on a GPU", self.run_program(*words).stdout.splitlines()[0])

    def test_a_probe_needs_a_gpu(self):
        self.assertIn("--no-gpu", self.error("sweep", "--probe", "read", "--no-gpu"))


class Gates(Simulated):
    def violations(self, *words):
        gate = self.report("check", *words, "--no-gpu", status=1)["gate"]
        return [(each["rule"], each["ruling"], each["message"]) for each in gate["violations"]]

    def test_a_slowdown_fails_and_the_same_code_has_no_noise(self):
        self.run_program("analyze", self.launch(), "-o", "base.json")
        self.run_program("check", self.launch(), "--no-gpu", "--baseline", "base.json", "--max-slowdown", "0")
        ((rule, ruling, message),) = self.violations(self.launch(8), "--baseline", "base.json")
        self.assertEqual((rule, ruling), ("max_slowdown", "failed"))
        self.assertRegex(message, r"predicted \d+% slower")
        (change,) = self.report("diff", self.launch(), self.launch(8), "--no-gpu")["comparison"]["changes"]
        self.assertEqual((change["kind"], change["figures"][0]["name"]), ("worse", "predicted_time_us"))

    def test_two_sources_are_launched_by_the_same_flags(self):
        self.write("new.cu", SOURCE.replace("STRIDE 1", "STRIDE 4"))
        flags = ("--grid", 65536, "--block", 256, "--arg", "float[256M]", "--arg", "float[16M]")
        self.assertEqual(self.violations("new.cu", "--baseline", "pick.cu", *flags)[0][:2], ("max_slowdown", "failed"))
        self.assertRegex(self.text("diff", "new.cu", "pick.cu", "--no-gpu", *flags), r"predicted \d+% faster")

    def test_a_gate_simulates_only_when_asked(self):
        self.assertIn("With --no-gpu", self.error("check", self.launch(), "--verdicts", "latency", status=3))

    def test_a_simulated_time_is_never_compared_with_a_measured_one(self):
        measured = self.write("measured.json", {**LAUNCH, "time_us": 9000})
        for new, old in ((self.launch(), measured), (measured, self.launch())):
            ((rule, ruling, message),) = self.violations(new, "--baseline", old)
            self.assertEqual((rule, ruling), ("max_slowdown", "undecided"))
            self.assertIn("do not compare", message)
            self.assertNotRegex(self.text("diff", old, new, "--no-gpu"), "slower|faster")

    def test_what_could_not_be_simulated_does_not_pass(self):
        self.write("pick.cu", "__global__ void k(volatile float* flag, float*) { while (*flag < 2) {} }")
        self.assertIn("waits for another block", self.violations(self.launch(), "--baseline", self.launch())[0][2])
