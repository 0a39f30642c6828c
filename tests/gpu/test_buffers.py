import fractions
import json
import math
import struct

from harness import DATA, GpuTest

SOURCE = DATA / "buffers.cu"
WORD = 2**64
# The code for `struct`, the bits of the significand, and the least exponent.
FLOATS = {"half": ("e", 11, -14), "bfloat16": ("f", 8, -126), "float": ("f", 24, -126), "double": ("d", 53, -1022)}
INTEGERS = {"char": "b", "ushort": "H", "int": "i", "long": "q"}


def launch(kernel, grid, block, *args, **more):
    return {"source": str(SOURCE), "kernel": kernel, "grid": grid, "block": block, "args": list(args), **more}


def mixed(x):
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 % WORD
    x = (x ^ x >> 27) * 0x94d049bb133111eb % WORD
    return x ^ x >> 31


def random_element(kind, low, high, seed, index):
    bits = mixed((index * 0x9e3779b97f4a7c15 + mixed(seed)) % WORD)
    if kind in INTEGERS:
        return struct.pack(INTEGERS[kind], low + bits % (high - low))
    code, digits, least = FLOATS[kind]
    value = float(fractions.Fraction(high - low) * fractions.Fraction(bits >> 11, 2**53) + fractions.Fraction(low))
    step = 2.0 ** (max(math.frexp(value)[1] - 1, least) + 1 - digits)
    return struct.pack(code, math.floor(value / step) * step)[2 if kind == "bfloat16" else 0:]


def changes(kernel):
    return [buffer["changed_elements"] for buffer in kernel["buffers"]]


class TensorMaps(GpuTest):
    def test_the_driver_encodes_what_the_simulator_reads(self):
        for box, swizzle in (("box=16x16", 0), ("box=16x16:swizzle=64", 64)):
            arguments = (f"int[100x72]:iota:{box}", f"int[100x72]:{box}", "int[1]:zeros", "int=100", "int=72",
                         f"int={swizzle}")
            entry = {"source": str(DATA / "tensor_maps.cu"), "grid": [5, 7], "block": 256, "args": arguments}
            kernel, = self.report("analyze", self.write("boxes.json", json.dumps(entry)))["kernels"]
            # The first element of the copy is 0 as before.
            self.assertEqual(changes(kernel), [0, 100 * 72 - 1, 0])


class Fills(GpuTest):
    def random_file(self, name, kind, low, high, seed, count):
        contents = b"".join(random_element(kind, low, high, seed, index) for index in range(count))
        return f"char[{len(contents)}]:file={self.write(name, contents)}", len(contents)

    def test_ranges_and_constants_are_right_bit_for_bit(self):
        launches = []
        for kind, low, high in (("char", -5, 100), ("ushort", 3, 60000), ("int", 0, 50257), ("long", -2**40, 2**41),
                                ("half", -2, 3), ("half", -2**-13, 2**-13), ("bfloat16", -8, 0.5), ("float", -1, 1.5),
                                ("double", -1e9, 0.1)):
            expected, size = self.random_file(f"{len(launches)}.bin", kind, low, high, 1, 4096)
            launches.append(launch("compares", size // 256, 256, f"{kind}[4096]:random({low},{high})", expected,
                                   f"char[{size}]"))
        launches.append(launch("compares", 4, 256, "float[256]:fill(1.5)", "int[256]:fill(0x3fc00000)", "char[1K]"))
        launches.append(launch("compares", 4, 256, "float[256]:fill(1.5)", "int[256]:fill(0x3fc00001)", "char[1K]"))
        kernels = self.report("analyze", self.write("l.json", launches), "--no-counters")["kernels"]
        self.assertEqual([changes(kernel)[2] for kernel in kernels], [0] * 10 + [256])

    def test_variables_get_values_arrays_and_pointers(self):
        table, pointed = (self.random_file(f"{seed}.bin", "float", 1, 2, seed, 256)[0] for seed in (6, 7))
        args = (table, pointed, "char[1K]", "char[1K]", "int[1K]")
        words = ("analyze", SOURCE, "--kernel", "reads_variables", "--grid", 4, "--block", 256, "--no-counters",
                 *(f"--arg={arg}" for arg in args), "--symbol", "table=float[256]:random(1,2)",
                 "--symbol", "pointer=float[256]:random(1,2)", "--symbol", "steps=int=400")
        for flags in ((), ("--refill",)):
            self.assertEqual(changes(self.kernel(*words, *flags)), [0, 0, 0, 0, 400, 0, 0])

    def test_an_argument_of_the_wrong_type_is_refused_by_name(self):
        error = self.error("analyze", DATA / "gpu_kernels.cu", "--kernel", "waits", "--grid", 1, "--block", 1,
                           "--arg", "uint[1]", "--arg", "double=0.5")
        self.assertRegex(error, r"argument 2.*\bcycles\b")


class Repeats(GpuTest):
    def test_every_launch_does_the_first_ones_work(self):
        file = self.write("l.json", [
            launch("works", 8, 32, "float[256]"), launch("drains_queue", 8, 32, "uint[1]"),
            launch("drains_variable", 8, 32), launch("drains_static", 8, 32),
            launch("clears_flags", 8, 32, "float[256]:fill(1)"), launch("converges", 8, 32, "float[256]:fill(1)"),
            launch("converges", 8, 32, "float[256]:fill(0.015)")])
        ordinary, *consumers = self.report("analyze", file, "--prove")["kernels"]
        self.assertNotIn("refilled", ordinary["timing"])
        for kernel in consumers:
            self.assertTrue(kernel["timing"]["refilled"])
            self.assert_near(kernel["time_us"], ordinary["time_us"], 0.05)
            self.assert_near(kernel["counters"]["duration_us"], ordinary["counters"]["duration_us"], 0.1)
            for point in kernel["experiments"]:
                self.assert_near(point["time_us"], ordinary["time_us"], 0.1)

    def test_a_sort_in_place_is_swept_on_unsorted_rows(self):
        file = self.write("l.json", launch("sorts_rows", 64, 64, "float[256K]:random"))
        words = ("sweep", file, "--block", "32,64", "--no-counters")
        for point, refilled in zip(*(self.report(*words, *flags)["kernels"] for flags in ((), ("--refill",)))):
            self.assertTrue(point["timing"]["refilled"])
            self.assert_near(point["time_us"], refilled["time_us"], 0.05)

    def test_a_kernel_that_only_writes_its_output_is_not_disturbed(self):
        file = self.write("l.json", [launch("copies", count // 256, 256, f"float[{count}]:random", f"float[{count}]")
                                     for count in (2**12, 2**20, 2**22, 2**26)])
        for kernel in self.report("analyze", file, "--no-counters")["kernels"]:
            self.assertNotIn("refilled", kernel["timing"])

    def test_values_that_only_drift_are_timed_back_to_back(self):
        file = self.write("l.json", [launch(name, 1024, 256, "float[256K]:random", "float[256K]")
                                     for name in ("copies", "accumulates")])
        copy, total = self.report("analyze", file, "--no-counters")["kernels"]
        self.assertTrue(total["timing"]["refilled"])
        self.assertEqual(total["timing"]["launch_count"], copy["timing"]["launch_count"])
        self.assert_near(total["time_us"], copy["time_us"], 0.1)
