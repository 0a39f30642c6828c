"""What a launch is given: types, fills, variables, and the code that is simulated."""
import json
import os
import subprocess

from harness import ProgramTest, has_nvcc_13, needs_nvcc

LAUNCH = ("--no-gpu", "--grid", 4096, "--block", 256)
TYPED = """#include <cuda_fp16.h>
struct Step {
  int count;
  float size;
};
typedef float real;
template <class T> __global__ void spin(T* __restrict__ x, T until, size_t n, Step step) {
  for (T t = 0; t < until; t += step.size) x[threadIdx.x % n] += step.count;
}
template __global__ void spin(float*, float, size_t, Step);
extern "C" __global__ void plain(const half* in /* , */, real factor, int* out) { *out = factor * (float)*in; }
"""
COUNTED = """namespace knobs { static __constant__ int steps; }
__device__ float table[64];
__global__ void k(float* x, const int* ids) {
  float v = x[ids[threadIdx.x]];
  for (int i = 0; i < knobs::steps; ++i) v = v * v + table[i % 64];
  x[blockIdx.x * 256 + threadIdx.x] = v;
}
"""
SCALE = "__global__ void k(float* x) { float v = x[threadIdx.x]; for (int i = 0; i < %d; ++i) v *= v; x[0] = v; }"


def arguments(*specs):
    return [word for spec in specs for word in ("--arg", spec)]


@needs_nvcc
class Inputs(ProgramTest):
    def refusal(self, *words):
        return self.run_program("analyze", *words, status=2).stderr

    def simulated(self, *words):
        return self.report("analyze", *words, *LAUNCH)["kernels"][0]

    def test_arguments_may_point_into_one_buffer(self):
        source = self.write("k.cu", "__global__ void k(int* a, int* b) {"
                                    "  if (b - a != 3 || *a != 2 || b[99] != 104) __trap(); }")
        kernel = self.simulated(source, *arguments("int[8]:iota:offset=8", "int[100]:in=1:offset=20"))
        self.assertTrue(kernel["predicted_time_us"])
        self.assertIn("trap", self.refusal(source, *LAUNCH, *arguments("int[8]:iota:offset=8", "int[100]:in=1")))
        self.assertIn("an earlier argument", self.refusal(source, *LAUNCH, *arguments("int[8]:in=2", "int[8]")))

    def test_a_value_of_the_wrong_type_is_refused_by_its_parameters_name(self):
        self.write("k.cu", TYPED)
        right = {"spin": ["float[1K]:random", "float=9", "size_t=256", ["int=1", "float=1"]],
                 "plain": ["half[8]:random", "float=2", "int[1]"]}
        wrong = [("spin", 1, "int=9", "argument 2 (until) of spin<float>(float* x, float until, size_t n, Step step) "
                                      "is a floating-point number, but is given as int; write float=VALUE"),
                 ("spin", 0, "int[1K]:random", "(x)"), ("spin", 0, "long=4096", "is a pointer"),
                 ("spin", 2, "double=4", "is an integer"), ("spin", 2, "int[4]", "is a number"),
                 ("spin", 2, "int=4", "size_t n"), ("spin", 3, ["int=1", "int=1"], "member at byte 4"),
                 ("spin", 3, ["float=1", "float=1"], "the member count of"), ("spin", 3, "double=1", "a structure"),
                 ("plain", 0, "bfloat16[8]:random", "(in)"), ("plain", 1, "int=2", "(factor)"),
                 ("plain", 2, "float[1]:random", "points to int")]
        launches = [{"kernel": name, "args": given} for name, given in right.items()]
        launches += [{"kernel": name, "args": [*right[name][:index], value, *right[name][index + 1:]]}
                     for name, index, value, _ in wrong]
        file = self.write("k.json", [{"source": "k.cu", "grid": 8, "block": 256, **each} for each in launches])
        for compiler in ("nvcc", "nvrtc"):
            output = self.run_program("analyze", file, "--no-gpu", "--format", "json", status=2,
                                      env={"WARPBOUND_COMPILER": compiler}).stdout
            errors = [kernel["error"] for kernel in json.loads(output)["kernels"]]
            self.assertEqual(errors[:2], [None, None])
            for error, (*_, words) in zip(errors[2:], wrong):
                self.assertIn(words, error or "")

    def test_symbols_and_fills_say_what_is_meant(self):
        source = self.write("k.cu", COUNTED)
        unset = self.simulated(source, *arguments("float[1M]", "int[256]"))
        self.assertEqual(unset["bottleneck"]["confidence"], "low")
        self.assertRegex(" ".join(unset["simulation"]["gaps"]), r"knobs::steps was not set.*argument 2 \(ids\)")
        given = [source, *arguments("float[1M]", "int[256]:random(0,1M)"), "--symbol", "table=float[64]:fill(1.5)"]
        few, many = (self.simulated(*given, "--symbol", f"steps=int={steps}") for steps in (400, 4000))
        self.assertEqual(few["simulation"]["gaps"], [])
        self.assertAlmostEqual(many["predicted_time_us"] / few["predicted_time_us"], 10, delta=1.5)
        for symbol, words in (("step=int=1", "knobs::steps"), ("steps=float=1", "is an integer"),
                              ("table=int[64]:iota", "write float["),
                              ("table=float[65]:iota", "has 256 bytes, but is given 260")):
            self.assertIn(words, self.refusal(*given, *LAUNCH, "--symbol", symbol))

    def test_a_grid_that_may_be_one_number_is_refused(self):
        for text in ("65,536", "16,384", "262,144"):
            self.assertIn(f"write {text.replace(',', '')} for one number", self.refusal("--block", 32, "--grid", text))
        for given, grid in (("65x536", [65, 536, 1]), ([65, 536], [65, 536, 1]), ("64,256", [64, 256, 1]),
                            ("100,100", [100, 100, 1])):
            file = self.write("k.json", {"grid": given, "block": 32, "registers": 16})
            self.assertEqual(self.report("analyze", file)["kernels"][0]["launch"]["grid"], grid)

    def test_a_line_of_a_header_has_its_path_and_text(self):
        self.write("my, include/k.cuh", "__global__ void k(float* x) {\n  x[threadIdx.x * 32 + blockIdx.x] += 1;\n}\n")
        self.write("k.cu", '#include "k.cuh"\n')
        lines = self.simulated("k.cu", "-I", "my, include", "--arg", "float[1M]")["simulation"]["lines"]
        self.assertIn(("my, include/k.cuh", 2, "x[threadIdx.x * 32 + blockIdx.x] += 1;"),
                      [(line["file"], line["line"], line["source"]) for line in lines])

    def test_trouble_elsewhere_in_the_file_does_not_stop_a_kernel(self):
        kernel = SCALE % 9 + "\n"
        for rest in ("int main() {\n  cudaDeviceProp p;\n  return p.no_such_field;\n}\n",
                     "__global__ void huge(int* x) { __shared__ int s[99999]; s[*x] = 1; *x = s[x[1]]; }\n"):
            found = self.simulated(self.write("k.cu", kernel + rest), "--kernel", "k", "--arg", "float[1M]")
            self.assertGreater(found["predicted_time_us"], 0)
            self.assertIn("was left out", found["notes"][0])
        hidden = "#define HELPER __host__ __device__\nHELPER float f(float v) { return v + missing; }\n"
        source = self.write("k.cu", hidden + "__global__ void k(float* x) { *x = f(*x); }")
        self.assertIn('"missing" is undefined', self.refusal(source, *LAUNCH, "--arg", "float[1]"))

    def test_ptx_beside_a_cubin_must_be_its_own(self):
        def build(steps, *flags):
            subprocess.run(["nvcc", "-arch=sm_90", *flags, self.write("k.cu", SCALE % steps)], cwd=self.folder,
                           check=True)

        build(9, "-ptx")
        build(9, "-cubin")
        light = self.simulated("k.cubin", "--arg", "float[1M]")
        self.assertEqual(light["simulation"]["gaps"], [])
        build(9000, "-cubin")
        os.utime(self.folder / "k.ptx")
        stale = self.simulated("k.cubin", "--arg", "float[1M]")
        self.assertIn("may be of another build", stale["simulation"]["gaps"][0])
        if has_nvcc_13():  # An older ptxas leaves no note of its options.
            build(9000, "-cubin", "-lineinfo", "-Xptxas=-O0")
            self.assertIn("assembled with -O 0",
                          self.simulated("k.cubin", "--arg", "float[1M]")["simulation"]["gaps"][0])
        build(9000, "-cubin", "-lineinfo")
        self.assertGreater(self.simulated("k.cubin", "--arg", "float[1M]")["predicted_time_us"],
                           10 * light["predicted_time_us"])

    def test_ptx_for_a_later_gpu_is_refused_by_its_target(self):
        source = self.write("k.ptx", ".version 7.8\n.target sm_89\n.address_size 64\n.entry k() { ret; }\n")
        self.assertIn(".target sm_89", self.refusal(source, *LAUNCH, "--device", "a100"))

    def test_a_baseline_from_another_compiler_decides_nothing(self):
        launch = [self.write("k.cu", SCALE % 9), *LAUNCH, "--arg", "float[1M]"]
        self.run_program("analyze", *launch, "-o", "old.json")
        self.run_program("check", *launch, "--baseline", "old.json")
        output = self.run_program("check", *launch, "--baseline", "old.json", status=1,
                                  env={"WARPBOUND_COMPILER": "nvrtc"}).stdout
        self.assertRegex(" ".join(output.split()), r"nvcc \d+.* NVRTC \d+")
