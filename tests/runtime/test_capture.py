"""Captures that are made and replayed with no GPU. Those of tests/data/capture/h200 were made on one."""
import json
import pathlib
import shutil
import signal
import subprocess
import tempfile
import time
import unittest

from captures import PROGRAM_SOURCE, SAME_BITS, Capturing
from harness import DATA, PROGRAM, ProgramTest, has_nvcc_13, needs_nvcc, needs_runtime

STORED = DATA / "capture/h200"


@needs_runtime
class Simulated(Capturing, ProgramTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.app = pathlib.Path(folder.name, "app")
        subprocess.run(["nvcc", "-arch=sm_90", "-cudart", "shared", "-lineinfo", PROGRAM_SOURCE, "-o", cls.app],
                       check=True)

    def test_it_holds_what_a_steady_launch_can_reach_and_only_its_owner_can_read_it(self):
        report = self.capture_case("pointers", "--no-gpu")
        self.assertRegex(report["runs"][0]["notes"][-1], r"Captured in pointers/launches.json \(.*\): combine\.")
        (kernel,) = self.assert_replays("pointers")
        self.assertEqual(kernel["predicted_time_us"], report["kernels"][0]["predicted_time_us"])
        self.assertIn("fields->", " ".join(line["source"] for line in kernel["simulation"]["lines"]))
        files = list((self.folder / "pointers").rglob("*"))
        self.assertEqual({path.stat().st_mode & 0o77 for path in [self.folder / "pointers", *files]}, {0})
        # Its description, cubin and PTX; the table; two different ramps; the sums before and after; the output; the
        # weights; and the count of launches before and after.
        self.assertEqual(len(list((self.folder / "pointers/data").iterdir())), 12)

    def test_textures_graphs_and_tensor_maps(self):
        for case in ("texture", "graph"):
            self.capture(case, self.app, case)
        self.capture("map", DATA / "programs/tensor_map.cu")
        names = [kernel["name"] for folder in ("texture", "graph", "map") for kernel in self.assert_replays(folder)]
        self.assertEqual(names, ["sample", "step", "halve", "sum_tiles"])

    def test_a_kernel_can_be_named(self):
        self.capture("hot", "--kernel", "halve", self.app, "graph")
        self.assertEqual([kernel["name"] for kernel in self.assert_replays("hot")], ["halve"])

    def test_what_cannot_be_saved_is_said_and_leaves_nothing(self):
        self.assertIn("the GPU's heap", self.error("profile", "--capture", "hot", self.app, "heap"))
        self.assertIn("the limit is 1 MiB",
                      self.error("profile", "--capture", "hot", "--capture-limit", "1M", self.app, "pointers"))
        self.assertEqual([path.name for path in self.folder.iterdir() if path.name != "cache"], [])

    def test_a_folder_with_files_is_refused_before_the_program_runs(self):
        kept = self.write("hot/notes.txt", "mine")
        result = self.run_program("profile", "--capture", "hot", self.app, "pointers", status=2)
        self.assertIn("not an empty folder", result.stderr)
        self.assertEqual((result.stdout, kept.read_text()), ("", "mine"))

    def test_a_program_that_is_interrupted_leaves_a_whole_capture(self):
        script = '"$0" pointers; touch ran; exec sleep 60'
        command = [PROGRAM, "profile", "--no-gpu", "--capture", "hot", "sh", "-c", script, self.app]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            while not (self.folder / "ran").exists() and process.poll() is None:
                time.sleep(0.02)
            self.assertFalse((self.folder / "hot").exists())
            process.send_signal(signal.SIGTERM)
        self.assert_replays("hot")
        self.assertEqual(list(self.folder.glob(".warpbound*")), [])

    def test_results_that_take_too_long_are_left_out_and_said_to_be(self):
        self.write("long.cu", "__global__ void spin(float* x) {\n"
                              "  for (int i = 0; i < 1 << 20; ++i) x[0] = x[0] * x[0] + 1; }\n"
                              "int main() { float* x; cudaMalloc(&x, 4); spin<<<4096, 256>>>(x); }\n")
        self.assertIn("were not computed", self.capture("hot", "long.cu")[1]["runs"][0]["notes"][-1])
        self.assertIn("outputs were not compared", self.text("analyze", "hot/launches.json"))
        self.assertIn("outputs were not compared", self.gate("__global__ void spin(float* x) {}", 1))

    def gate(self, source, status):
        return self.text("check", "hot/launches.json", "--no-gpu", "--source", self.write("edit.cu", source),
                         "--baseline", "hot/launches.json", status=status)

    def test_an_edit_of_a_kernel_that_works_in_place_is_held_to_a_launch_with_work_to_do(self):
        kernel = "__global__ void clip(int* x) { x[threadIdx.x] = %s(x[threadIdx.x], 0); }\n"
        program = ("int main(int fill, char**) { int* x; cudaMalloc(&x, 128); cudaMemset(x, fill > 1 ? 255 : 0, 128);\n"
                   "  for (int i = 0; i < 8; ++i) clip<<<1, 32>>>(x); }\n")
        self.capture("hot", self.write("clip.cu", kernel % "max" + program), "negative")
        self.gate(kernel % "max", 0)
        self.assertIn("outputs differ", self.gate(kernel % "min", 1))
        shutil.rmtree(self.folder / "hot")
        self.capture("hot", "clip.cu")
        self.assertIn("changed no byte", self.gate(kernel % "min", 1))


class Stored(Capturing, ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED / "pointers", self.folder / "hot")

    def test_what_a_gpu_captured_is_simulated_to_the_same_bits(self):
        for name in ("pointers", "texture", "graph", "tensor_map"):
            for kernel in self.assert_replays(STORED / name):
                self.assertGreater(kernel["predicted_time_us"], 0)
                self.assertGreater(kernel["replay"]["program_time_us"], 0)

    def test_every_file_that_is_cut_changed_or_missing_is_named(self):
        for file in sorted((self.folder / "hot/data").iterdir()):
            whole = file.read_bytes()
            for damaged in (whole[:-1], b"", whole[:-2] + bytes([whole[-2] ^ 0xff]) + whole[-1:], None):
                file.unlink() if damaged is None else file.write_bytes(damaged)
                self.assertRegex(self.error("analyze", "hot/launches.json"), f"the capture is damaged: .*{file.name}")
            file.write_bytes(whole)

    def test_it_has_its_own_arguments(self):
        self.assertIn("its own arguments", self.error("analyze", "hot/launches.json", "--arg", "int=1"))
        self.assertIn("--source", self.error("sweep", "hot/launches.json", "--no-gpu", "-D", "N=1,2"))

    @needs_nvcc
    def test_another_gpu_is_simulated_from_its_ptx(self):
        (kernel,) = self.assert_replays("hot", "--device", "a100")
        self.assertEqual(kernel["arch"], "sm_80")

    @needs_nvcc
    def test_an_edit_is_timed_and_its_outputs_are_compared(self):
        def differences(old, new, *flags):
            replay = self.kernel("analyze", "hot/launches.json", "--source", self.edited(old, new), *flags)["replay"]
            self.assertGreater(replay["original_time_us"], 0)
            return [kind for kind, count in replay["outputs"].items() if count]

        self.assertEqual(differences("2 * sum / 3", "(sum + sum) / 3"), [])
        self.assertEqual(differences("2 * sum / 3", "sum * (2 / 3.0f)"), ["close_values"])
        self.assertEqual(differences("2 * sum / 3", "sum * (2 / 3.0f)", "--tolerance", "0"), ["different_values"])
        self.assertEqual(differences("sum[i] += 1", "sum[i] += 1.00001f"), ["untyped_bytes"])
        self.assertEqual(differences("sum[i] += 1", "sum[i] += 1.00001f", "--output-type", "float"), ["close_values"])
        # The launch finds the same results already there.
        self.assertEqual(differences("  doubled[i] =", "  if (i > 0) doubled[i] ="), ["unwritten_bytes"])
        self.assertEqual(differences("  doubled[i] = 2 * sum / 3;", ""), ["unwritten_bytes"])
        self.assertEqual(differences("if (i == 0) ++launches;", "if (i == 0) launches += 2;"), ["untyped_bytes"])

    @needs_nvcc
    def test_an_edit_must_take_the_captured_parameters(self):
        for parameters, message in (("const Fields* fields", "takes 1 parameter"),
                                    ("const Fields* fields, int doubled", "has 4 bytes"),
                                    ("const Fields* fields, double doubled", "has the type double")):
            self.write("edited.cu", f"struct Fields;\n__global__ void combine({parameters}) {{}}\n")
            self.assertIn(message, self.error("analyze", "hot/launches.json", "--source", "edited.cu"))

    @unittest.skipUnless(has_nvcc_13(), "a gate compares only code of one compiler, and the capture's is of CUDA 13")
    def test_a_gate_holds_an_edit_to_the_captured_time_and_outputs(self):
        def ruling(old, new, status):
            return self.text("check", "hot/launches.json", "--no-gpu", "--source", self.edited(old, new),
                             "--baseline", "hot/launches.json", status=status)

        ruling("2 * sum / 3", "(sum + sum) / 3", 0)
        self.assertIn("outputs differ", ruling("2 * sum / 3", "sum", 1))
        delay = "  for (int k = 0; k < 300; ++k) sum = __fsqrt_rn(sum * sum);\n"
        self.assertIn("slower", ruling("  doubled[i] =", delay + "  doubled[i] =", 1))

    @needs_nvcc
    def test_a_variable_that_an_edit_drops_is_an_output_that_it_does_not_write(self):
        source = PROGRAM_SOURCE.read_text().replace("launches", "renamed")
        kernel = self.kernel("analyze", "hot/launches.json", "--source", self.write("edited.cu", source))
        self.assertEqual(kernel["replay"]["outputs"], {**SAME_BITS, "unwritten_bytes": 4})

    @needs_nvcc
    def test_a_diff_and_a_simulated_sweep_name_wrong_outputs(self):
        wrong = self.edited("2 * sum / 3", "TIMES * sum / 3")
        swept = self.report("sweep", "hot/launches.json", "--no-gpu", "--source", wrong, "-D", "TIMES=2,3")
        self.assertEqual([point["matches_reference"] for point in swept["kernels"]], [True, False])
        self.assertIn("outputs differ", self.text("diff", "hot/launches.json", "hot/launches.json", "--no-gpu",
                                                  "--source", self.edited("2 * sum / 3", "sum")))

    @needs_nvcc
    def test_only_the_kernels_of_the_source_are_edited(self):
        self.write("one.cu", "__global__ void halve(float* v, float* h) {\n"
                             "  int i = blockIdx.x * blockDim.x + threadIdx.x; h[i] += v[i] * 0.5f; }")
        kernel = self.kernel("analyze", STORED / "graph/launches.json", "--source", "one.cu")
        self.assertEqual((kernel["name"], kernel["replay"]["outputs"]), ("halve", SAME_BITS))
        self.assertIn("--only step, halve", self.error("analyze", STORED / "graph/launches.json", "--grid", "1"))

    def test_its_launch_file_can_be_edited(self):
        (entry,) = json.loads((self.folder / "hot/launches.json").read_text())
        self.write("hot/half.json", {**entry, "grid": entry["grid"][0] // 2})
        self.assertRegex(self.text("analyze", "hot/half.json"),
                         "As captured it takes .* differ from the program's, .* 131,072 bytes that it does not write")
