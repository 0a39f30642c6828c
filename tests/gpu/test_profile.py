import functools
import json
import re
import shutil
import signal
import subprocess
import tempfile
import unittest

from harness import DATA, GpuTest, findings_of, needs_nvcc, verdict_of

BUILD = tempfile.TemporaryDirectory()
PYTHON = shutil.which("python3")


def has_modules(*names):
    script = f"import importlib.util as u; assert all(map(u.find_spec, {names}))"
    return subprocess.run([PYTHON, "-c", script], capture_output=True, check=False).returncode == 0


@functools.cache
def app(flag="-lineinfo"):
    path = f"{BUILD.name}/app{flag}"
    subprocess.run(["nvcc", "-arch=native", flag, "-o", path, DATA / "app.cu", "-lcuda"], check=True)
    return path


def named(report, part):
    return next(kernel for kernel in report["kernels"] if part in kernel["demangled"])


def launch_counts(report):
    return {kernel["demangled"].split("(")[0]: kernel["timing"]["launch_count"] for kernel in report["kernels"]}


@needs_nvcc
class CudaProgram(GpuTest):
    def profile(self, *words, **options):
        flags, (mode, count) = words[:-2], words[-2:]
        return self.report("profile", *flags, "--", app(), mode, count, **options)

    def test_every_launch_is_timed_and_the_kernels_get_verdicts(self):
        report = self.profile("--metric", "lts__t_sectors.sum", "loop", 200)
        self.assertEqual(launch_counts(report), {"stream_copy": 200, "multiply_add": 200})
        self.assertEqual(verdict_of(named(report, "stream_copy")), ("bandwidth", "dram"))
        self.assertEqual(verdict_of(named(report, "multiply_add")), ("compute", "fp32"))
        self.assertIn("local_load_sectors", named(report, "multiply_add")["counters"], "the last pass was not counted")
        self.assertEqual(named(report, "multiply_add")["resources"]["stack_bytes"], 0)
        self.assertGreater(named(report, "stream_copy")["extra_metrics"]["lts__t_sectors.sum"], 16 << 20)
        (upload,) = [t for t in report["runs"][0]["program"]["transfers"] if t["direction"] == "to_device"]
        self.assertEqual((upload["bytes"], upload["pageable"]), (1 << 20, True))

    def test_one_launch_is_enough_and_replay_counts_everything(self):
        for flags, confidence in (((), "medium"), (("--replay",), "high")):
            report = self.profile(*flags, "loop", 1)
            copy = named(report, "stream_copy")
            self.assertEqual(verdict_of(named(report, "multiply_add"))[0], "compute")
            self.assertEqual((*verdict_of(copy), copy["bottleneck"]["confidence"]), ("bandwidth", "dram", confidence))

    def test_filters(self):
        self.assertEqual(launch_counts(self.profile("--nvtx", "copying", "loop", 5)), {"stream_copy": 5})
        self.assertEqual(launch_counts(self.profile("--kernel", "mul.*add",
                         "--skip", 4, "loop", 5)), {"multiply_add": 3})

    def test_threads(self):
        self.assertEqual(launch_counts(self.profile("threads", 50)), {"stream_copy": 100, "multiply_add": 100})

    def test_samples_settle_saturated_kernels_and_name_their_ranges(self):
        report = self.profile("--sample-only", "loop", 200)
        copy = named(report, "stream_copy")
        self.assertEqual((*verdict_of(copy), copy["bottleneck"]["basis"]), ("bandwidth", "dram", "sampling"))
        self.assert_near(copy["counters"]["dram_bytes_read"], 256 << 20, 0.05)
        self.assertEqual(verdict_of(named(report, "multiply_add")), ("compute", "fp32"))
        self.assertEqual({scope["name"] for scope in copy["scopes"]}, {"before CUDA", "copying"})

    def test_a_graphs_nodes_get_verdicts(self):
        report = self.profile("graph", 7)
        self.assertEqual(launch_counts(report), {"stream_copy": 7, "multiply_add": 7, "tiny": 1})
        self.assertEqual(verdict_of(named(report, "stream_copy")), ("bandwidth", "dram"))

    def test_no_capture_is_broken(self):
        self.assertEqual(launch_counts(self.profile("captures", 40))["stream_copy"], 40)

    def test_two_amounts_of_work_in_one_configuration_are_two_rows(self):
        large, small = self.profile("sizes", 300)["kernels"]
        self.assert_near(large["counters"]["dram_bytes_read"], 4 * small["counters"]["dram_bytes_read"], 0.15)

    def test_experiments_keep_every_launch_and_its_order(self):
        for mode in ("ordered", "own_context"):  # The program fails if its result is wrong.
            (kernel,) = self.profile("--prove", "--timing-only", mode, 100)["kernels"]
            self.assertEqual(kernel["timing"]["launch_count"], 100)
            as_written, *changed = kernel["experiments"]
            self.assertGreater(max(point["time_us"] for point in changed), 1.5 * as_written["time_us"])

    def test_stalled_lines(self):
        top = named(self.profile("--lines", "loop", 500), "stream_copy")["lines"][0]
        self.assertEqual(top["source"], "out[index] = in[index];")

    def test_experiments_lines_and_counters_in_one_short_run(self):
        kernel = named(self.profile("--prove", "--lines", "one_address", 60), "adds_to_one_address")
        self.assertEqual((*verdict_of(kernel), kernel["bottleneck"]["basis"]), ("bandwidth", "l2", "experiment"))
        self.assertIn("stall_memory", kernel["counters"])
        self.assertTrue(kernel["lines"])
        self.assertNotIn("bytes_in_flight", findings_of(kernel))
        self.assertLess(kernel["headroom"], 1.2)
        sampled = named(self.profile("--prove", "--sample-only", "one_address", 60), "adds_to_one_address")
        self.assertEqual((*verdict_of(sampled), sampled["findings"]), ("bandwidth", None, []))

    def test_experiments_honour_a_launchs_own_carveout(self):
        (kernel,) = self.profile("--prove", "--timing-only", "carveout", 60)["kernels"]
        as_written, fewer, *_ = kernel["experiments"]
        self.assertEqual((kernel["launch"]["carveout_bytes"], as_written["blocks_per_sm"]), (64 << 10, 4))
        self.assert_near(fewer["time_us"] * fewer["blocks_per_sm"], 4 * as_written["time_us"], 0.2)

    def test_a_rank_or_a_process_that_shares_memory_is_only_sampled(self):
        def bases(*words, **options):
            report = self.profile(*words, **options)
            return {kernel["bottleneck"]["basis"] for kernel in report["kernels"]}, report["runs"][0]["notes"]

        for found, notes in (bases("one_address", 200, env={"WORLD_SIZE": "2"}), bases("shares_memory", 200)):
            self.assertEqual(found, {"sampling"})
            self.assertIn("--count", notes[0])
        for found, notes in (bases("--count", "one_address", 200, env={"WORLD_SIZE": "2"}),
                             bases("one_address", 200, env={"WORLD_SIZE": "1", "RANK": "0"})):
            self.assertIn("counters", found)
            self.assertEqual(notes, [])

    def test_a_debug_build_is_named_and_no_argument_is_kept(self):
        words = ("--timing-only", "--output-dir", "kept", "--", "env", "TOKEN=secret", app("-G"), "loop", 2, "secret")
        report = self.report("profile", *words)
        self.assertEqual([kernel["findings"][0]["id"] for kernel in report["kernels"]], ["debug_build"] * 2)
        self.assertEqual(report["runs"][0]["input"], app("-G"))
        (kept,) = (self.folder / "kept").iterdir()
        self.assertNotIn("secret", kept.read_text())
        self.assertRegex(self.text("report", kept), "^-G This is a debug build")
        self.assertNotIn("debug_build", json.dumps(self.profile("--timing-only", "loop", 2)))

    def test_a_collective_is_neither_counted_nor_held_up(self):
        collective = named(self.profile("collective", 1), "nccl")
        self.assertEqual(collective["counters"], {})
        self.assertLess(collective["time_us"], 100_000)

    def test_a_killed_or_failing_program_leaves_a_report_and_its_status(self):
        self.assertEqual(launch_counts(self.profile("fails", 3, status=42))["stream_copy"], 3)
        report = self.profile("killed", 3, status=-signal.SIGKILL)
        self.assertEqual(launch_counts(report)["stream_copy"], 3)
        self.assertFalse(report["runs"][0]["program"]["complete"])

    def test_memory_does_not_grow_with_the_launches(self):
        peaks = []
        for count in (100_000, 1_000_000):
            result = self.run_program("profile", "--format", "json", "--", app(), "tiny", count)
            self.assertEqual(launch_counts(json.loads(result.stdout)), {"tiny": count})
            peaks.append(int(re.search(r"peak (\d+) KiB", result.stderr).group(1)))
        print("peak KiB", peaks)
        self.assert_near(peaks[1], peaks[0], 0.05)


@unittest.skipUnless(has_modules("torch", "triton"), "PyTorch and Triton are not installed")
class TorchProgram(GpuTest):
    def test_a_matrix_product_and_an_addition_in_two_ranks(self):
        self.run_program("profile", "--output-dir", "ranks", "--", PYTHON, "-m", "torch.distributed.run",
                         "--nproc-per-node", 2, "--master-addr", "127.0.0.1", DATA / "torch_app.py", "plain")
        files = sorted((self.folder / "ranks").glob("*-rank*.json"))
        self.assertEqual([run["rank"] for run in self.report("report", *files)["runs"]], [0, 1])
        self.assertIn("2 processes", self.text("report", *files))

        product, addition = self.report("profile", "--", PYTHON, DATA / "torch_app.py", "plain")["kernels"][:2]
        self.assertEqual(verdict_of(product), ("compute", "tensor"))
        self.assertEqual(verdict_of(addition), ("bandwidth", "dram"))

    def test_triton(self):
        kernel = named(self.report("profile", "--", PYTHON, DATA / "torch_app.py", "triton"), "triton_double")
        self.assertEqual((kernel["timing"]["launch_count"], *verdict_of(kernel)), (30, "bandwidth", "dram"))

    def test_every_launch_of_a_training_step_has_its_line_and_no_result_changes(self):
        words = (PYTHON, DATA / "torch_app.py")
        weights = re.search(r"weights \S+", subprocess.run([*words, "train"], capture_output=True, text=True,
                                                           check=True).stderr)[0]
        for mode, basis in (("train", "untraced"), ("graph", "traced")):
            result = self.run_program("profile", "--format", "json", "--", *words, mode)
            self.assertIn(weights, result.stderr)
            report = json.loads(result.stdout)
            step = report["runs"][0]["program"]["step"]
            self.assertEqual(step["basis"], basis)
            self.assert_near(step["count"], 3000, 0.01)
            places = {(each["caller"]["source"].partition("# ")[2], each["caller"]["backward"])
                      for each in step["operations"]}
            self.assertLessEqual({("product", False), ("product", True), ("loss", True), ("update", False)}, places)
            backward = named(report, "tanh_backward")
            self.assertEqual(backward["timing"]["launch_count"], 3002)
            self.assertEqual(backward["callers"][0]["shapes"], [[64, 256], [64, 256]])

    def test_a_program_with_its_own_profiler_keeps_it(self):
        for flags in ((), ("--timing-only",)):
            result = self.run_program("profile", *flags, "--", PYTHON, DATA / "torch_app.py", "profiler")
            self.assertGreaterEqual(int(re.search(r"own profiler saw (\d+)", result.stderr).group(1)), 60)
            self.assertIn("profiler of its own", " ".join(result.stdout.split()))


@unittest.skipUnless(has_modules("jax"), "JAX is not installed")
class JaxProgram(GpuTest):
    def test_it_is_profiled_unless_it_profiles_itself(self):
        kernels = self.report("profile", "--", PYTHON, DATA / "jax_app.py")["kernels"]
        self.assertIn(("compute", "tensor"), [verdict_of(kernel) for kernel in kernels])

        result = self.run_program("profile", "--", PYTHON, DATA / "jax_app.py", self.folder)
        self.assertGreaterEqual(int(re.search(r"own profiler saw (\d+)", result.stderr).group(1)), 30)
        self.assertIn("profiler of its own", " ".join(result.stdout.split()))
