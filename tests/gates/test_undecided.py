"""What check did not read, or cannot believe, it does not pass."""
import json
import subprocess

from harness import needs_nvcc
from sample_reports import SavedReportTest, built, timed


def record(name, registers=32, rest=", 360 bytes cmem[0]", spills=0):
    return (f"ptxas info    : Compiling entry function '{name}' for 'sm_80'\n"
            f"ptxas info    : Function properties for {name}\n"
            f"    {spills} bytes stack frame, {spills} bytes spill stores, {spills} bytes spill loads\n"
            f"ptxas info    : Used {registers} registers{rest}\n")


def trace(times_us, gpu="NVIDIA H100 80GB HBM3", capability=(9, 0), sms=132):
    arguments = {"device": 0, "registers per thread": 24, "shared memory": 0, "grid": [4096, 1, 1],
                 "block": [256, 1, 1]}
    return {"deviceProperties": [{"id": 0, "name": gpu, "computeMajor": capability[0], "computeMinor": capability[1],
                                  "numSms": sms}],
            "traceEvents": [{"cat": "kernel", "name": "step", "ts": 5000 * index, "dur": time_us, "args": arguments}
                            for index, time_us in enumerate(times_us)]}


class GateTest(SavedReportTest):
    def rulings(self, *words, status=1):
        gate = self.report("check", *words, status=status)["gate"]
        self.assertEqual(gate["passed"], status == 0)
        return [(each["ruling"], each["message"]) for each in gate["violations"]]

    def assert_undecided(self, cause, *words):
        found = self.rulings(*words)
        self.assertEqual({ruling for ruling, _ in found}, {"undecided"}, found)
        self.assertIn(cause, " ".join(message for _, message in found))

    def assert_passes(self, *words):
        self.assertEqual(self.rulings(*words, status=0), [])

    def exempting(self, pattern):
        return "--policy", self.write("policy.json", {"exemptions": [{"kernels": pattern, "reason": "known"}]})


class Logs(GateTest):
    CUT = record("fine") + record("lost").rsplit("ptxas", 1)[0]

    def test_a_log_that_is_only_partly_there(self):
        first, second = record("a").splitlines(True), record("b").splitlines(True)
        for cause, log in [
            ("the record of lost is cut off", self.CUT),
            ("cut short or garbled", record("k", rest=", 50176 bytes sm")),
            ("end its last line", record("k", rest=", used 1 barriers").rstrip()),
            ("an excerpt", record("k").split("\n", 1)[1]),
            ("the build failed: ptxas fatal", record("k") + "ptxas fatal   : Unresolved extern function 'f'\n"),
            ("may be swapped", "".join(line for pair in zip(first, second) for line in pair)),
            ("other, which has no record",
             record("k") + "ptxas warning : Local memory used for function 'other', size of stack frame: 8 bytes\n"),
        ]:
            with self.subTest(cause):
                self.assert_undecided(cause, self.write("a.log", log), "--arch", "80", "--max-registers", 48)
        self.assert_passes(self.write("a.log", record("k").rstrip()), "--max-registers", 48)

    def test_the_wrapped_part_of_a_line_counts(self):
        log = self.write("a.log", record("k", rest=", used 1 barriers, 409\n60 bytes smem"))
        self.assertEqual(self.rulings(log, "--max-shared-bytes", "16K"),
                         [("failed", "40,960 bytes of shared memory, more than 16,384")])

    def test_a_kernel_that_the_assembler_refused_cannot_launch(self):
        error = "ptxas error   : Entry function 'k' uses too much shared data (0xd000 bytes, 0xc000 max)\n"
        ruling, message = self.rulings(self.write("a.log", error + record("k", rest=", 53248 bytes smem")))[0]
        self.assertEqual(ruling, "failed")
        self.assertIn("shared", message)

    def test_a_stack_without_a_bound_keeps_no_limit(self):
        warning = "nvlink warning : Stack size for entry function 'k' cannot be statically determined\n"
        log = self.write("a.log", record("k") + warning)
        self.assert_undecided("unbounded", log, "--max-stack-bytes", 4096)
        self.assert_undecided("now unbounded", log, "--baseline", self.write("old.log", record("k")))
        self.assert_passes(log, "--max-registers", 32, "--baseline", log)
        self.assertIn("k sm_80 32 0 0+", self.text("inspect", log))

    def test_a_gap_outlives_saving_filtering_and_use_as_a_baseline(self):
        cut, whole = self.write("cut.log", self.CUT), self.write("whole.log", record("fine"))
        self.assertIn("Not read: ", self.text("inspect", cut, "-o", "saved.json"))
        self.assert_undecided("cut off", "saved.json")
        self.assert_undecided("cut off", cut, "--kernel", "fine")
        self.assert_undecided("in the baseline, ", whole, "--baseline", "saved.json")
        self.assertIn("Not read of the input", self.text("diff", whole, cut))
        self.run_program("inspect", whole, "missing.o", "-o", "saved.json", status=2)
        self.assert_undecided("incomplete", "saved.json")

    def test_a_failed_build_among_the_logs_of_a_folder(self):
        self.write("logs/a.log", record("k"))
        self.write("logs/b.log", "ptxas fatal   : Memory allocation failure\n")
        self.assert_undecided("logs/b.log: line 1: the build failed", "logs")
        self.assertEqual([ruling for ruling, _ in self.rulings("logs", *self.exempting("input:b.*"), status=0)],
                         ["exempt"])
        self.assert_undecided("the build failed", "logs", *self.exempting("*"))


@needs_nvcc
class Binaries(GateTest):
    CALLS = """__device__ __noinline__ int depth(const int* p, int n) {
          int kept[8];
          for (int i = 0; i < 8; ++i) kept[i] = p[i + n];
          return n <= 0 ? kept[p[0] & 7] : depth(p, n - 1) * kept[n & 7] + depth(p, n - 2);
        }
        __global__ void climb(int* p) { *p = depth(p, p[1]); }
        __global__ void flat(int* p) { *p = 1; }"""

    def compile(self, output, source, *flags):
        (self.folder / output).parent.mkdir(exist_ok=True)
        subprocess.run(["nvcc", *flags, self.write("source.cu", source), "-o", self.folder / output], check=True,
                       capture_output=True)
        return output

    def test_what_has_no_registers_beside_what_has(self):
        self.compile("build/good.cubin", "__global__ void good() {}", "-cubin", "-arch=sm_80")
        self.compile("build/host.fatbin", "int host_only() { return 1; }", "-fatbin", "-arch=compute_80")
        self.assert_passes("build")
        self.compile("build/late.fatbin", "__global__ void late() {}", "-fatbin", "-arch=compute_80")
        self.assert_undecided("late.fatbin: it holds 1 fatbin with only PTX, whose kernels, such as late", "build")
        (self.folder / "build/late.fatbin").unlink()
        for name, contents in [("k.ptx", ".version 8.0\n.visible .entry late()\n{ ret; }"), ("killed.o", "")]:
            leftover = self.write("build/" + name, contents)
            self.assert_undecided(name, "build")
            leftover.unlink()

    def test_recursion_in_a_source_and_in_each_kind_of_cubin(self):
        whole = self.compile("whole.cubin", self.CALLS, "-cubin", "-arch=sm_80")
        for path in (whole, self.compile("debug.cubin", self.CALLS, "-cubin", "-arch=sm_80", "-G"), "source.cu"):
            with self.subTest(path):
                kernels = self.report("inspect", path)["kernels"]
                self.assertEqual([kernel["demangled"] for kernel in kernels
                                  if kernel["resources"].get("unbounded_stack")], ["climb(int*)"])
        self.assert_undecided("unbounded", whole, "--max-stack-bytes", 4096)

    def test_unlinked_callers_are_undecided_until_they_are_linked(self):
        part = self.compile("build/part.cubin", self.CALLS, "-cubin", "-rdc=true", "-arch=sm_80")
        self.assert_undecided("not linked", part, "--max-registers", 255)
        self.assert_passes(part, "--kernel", "flat")
        subprocess.run(["nvlink", "-arch=sm_80", part, "-o", "build/linked.cubin"], cwd=self.folder, check=True,
                       capture_output=True)
        self.assert_passes("build", "--max-registers", 255)

    def test_tensor_memory_is_read_from_the_cubin(self):
        targets = subprocess.run(["nvcc", "--list-gpu-code"], capture_output=True, text=True, check=True).stdout
        if "sm_100" not in targets:
            self.skipTest("nvcc does not know Blackwell")
        source = self.write("a.cu", r"""__global__ void lean() {}
            __global__ void reserve(unsigned* out) {
              __shared__ unsigned at;
              asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.b32 [%0], 64;" :: "l"(&at));
              asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 64;" :: "r"(*out = at));
            }""")
        kernels = self.report("inspect", source, "--arch", "sm_100a", "--block", 128)["kernels"]
        self.assertEqual({kernel["demangled"]: kernel["resources"].get("tensor_memory", False) for kernel in kernels},
                         {"lean()": False, "reserve(unsigned int*)": True})
        self.assertIn("tensor memory", self.text("inspect", source, "--arch", "sm_100a", "--block", 128))


class Measurements(GateTest):
    def against(self, new, old):
        return self.write("new.json", new), "--baseline", self.write("old.json", old)

    def test_a_wide_spread_excuses_nothing(self):
        steady = trace([50] * 10)
        found = self.rulings(*self.against(trace([100] * 6 + [130, 170, 220, 280]), steady))
        self.assertIn("(50 us to 100 us; allowed are 3% and 10% of noise)", " ".join(message for _, message in found))
        self.assertIn("worse step", self.text("diff", "old.json", "new.json"))
        self.assert_passes(*self.against(steady, steady))

    def test_the_allowance_for_noise_has_a_cap(self):
        old = self.save("old.json", timed(spread=0.3))
        self.assert_passes(self.save("new.json", timed(time_us=1120, spread=0.3)), "--baseline", old)
        self.assert_undecided("too noisy", self.save("new.json", timed(time_us=1200, spread=0.3)), "--baseline", old)
        self.assert_undecided("too noisy", self.save("new.json", timed(spread=0.9)), "--baseline", old)
        self.assertEqual(self.rulings(self.save("new.json", timed(time_us=1400, spread=0.3)), "--baseline", old)[0][0],
                         "failed")

    def test_a_functions_noise_goes_by_its_timed_launches(self):
        kernel = {**timed(), "timing": {"spread": 0.6, "launch_count": 1, "timed_count": 60}}
        self.assert_passes(self.save("new.json", kernel), "--baseline", "new.json")

    def test_a_baseline_from_another_gpu_of_the_same_architecture(self):
        old = trace([50] * 3, "NVIDIA Prototype A", (8, 6), 56)
        self.assert_undecided("timed on NVIDIA Prototype A and the input on NVIDIA Prototype B",
                              *self.against(trace([40] * 3, "NVIDIA Prototype B", (8, 6), 64), old))
        self.assertIn("The times are from two GPUs", self.text("diff", "old.json", "new.json"))
        self.assert_passes(*self.against(old, old))

    def test_a_run_that_ended_early_without_a_baseline(self):
        self.assert_undecided("ended before", self.save("a.json", timed(), run={"program": {"complete": False}}))
        self.assert_undecided("ended before", "a.json", "--only", "k")

    def test_an_impossible_rate_is_no_share_of_peak_and_no_gain(self):
        new = self.save("new.json", timed(time_us=20))
        self.assert_undecided("cannot be true", new, "--min-share-of-peak", "50%")
        self.assert_undecided("cannot be true", new, "--verdicts", "bandwidth,latency")
        self.assert_undecided("cannot be true", new, "--baseline", self.save("old.json", timed()))

    def test_a_slowdown_without_its_percent_sign_keeps_its_meaning_and_warns(self):
        words = self.save("new.json", timed(time_us=1900)), "--baseline", self.save("old.json", timed())
        warning = "allows 100% more time; for 1 percent write 1%"
        self.assertIn(warning, self.error("check", *words, "--max-slowdown", 1, status=0))
        self.assertIn(warning, self.error("check", *words, "--policy",
                                          self.write("p.json", {"rules": {"max_slowdown": 1}}), status=0))
        self.assertEqual(self.error("check", *words, "--max-slowdown", "100%", status=0), "")


class Prices(GateTest):
    def change(self, old, new):
        (change,) = self.report("diff", self.save("old.json", old), self.save("new.json", new))["comparison"]["changes"]
        return change["kind"], change["new_spills"], change["summary"]

    def test_better_names_what_it_cost(self):
        kind, new_spills, summary = self.change(timed(), timed(time_us=800, stack=8, spills=8, shared=64))
        self.assertEqual((kind, new_spills), ("better", True))
        self.assertTrue(summary.endswith("25% faster; but with new spills, more shared memory"), summary)

    def test_a_binary_that_spills_for_a_block_is_not_better(self):
        spilling = built(stack=16, spills=None, extra_metrics={"spill_instructions": 6})
        self.assertEqual(self.change(built(registers=72, spills=None), spilling),
                         ("worse", True, "registers 72 to 64, spill instructions 0 to 6, stack 0 to 16 bytes: "
                                         "3 blocks to 4"))
        self.assert_undecided("bytes are not known", self.save("new.json", spilling), "--baseline",
                              self.save("old.json", built(stack=16, spills=None)))


class Sarif(GateTest):
    def sarif(self, *words, status):
        (run,) = json.loads(self.run_program("check", *words, "--format", "sarif", status=status).stdout)["runs"]
        return run["results"], [each["message"]["text"] for each in run["invocations"][0]["toolExecutionNotifications"]]

    def test_an_exemption_opens_no_alert(self):
        log = self.write("a.log", record("k"))
        results, said = self.sarif(log, "--max-registers", 8, *self.exempting("k"), status=0)
        self.assertEqual((results, said), ([], ["max_registers: k (sm_80): 32 registers, more than 8 (exempt: known)"]))

    def test_results_stop_where_code_scanning_does(self):
        log = self.write("a.log", "".join(record(f"k{n}", rest=", 8 bytes smem", spills=8) for n in range(1260)))
        results, said = self.sarif(log, "--max-registers", 8, "--max-spill-bytes", 0, "--max-stack-bytes", 0,
                                   "--max-shared-bytes", 0, status=1)
        self.assertEqual(len(results), 5000)
        self.assertIn("5,000 of 5,040", said[0])
