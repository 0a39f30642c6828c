"""`simulate` with the kernels, tensors and arrays of Triton, PyTorch and Numba. A test skips without them."""
import contextlib
import importlib.util
import io
import runpy
import unittest

from harness import DATA, ROOT
from python.package import PackageTest

MIB = 1 << 20


def needs(*modules):
    return unittest.skipUnless(all(map(importlib.util.find_spec, modules)), f"needs {' and '.join(modules)}")


def loaded(name):
    spec = importlib.util.spec_from_file_location(name, DATA / "python" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class KernelTest(PackageTest):
    def simulated(self, *arguments, **keywords):
        (kernel,) = self.warpbound.simulate(*arguments, **{"device": "h100", **keywords}).kernels
        self.assertIsNotNone(kernel.predicted_time_us, kernel.to_dict())
        return kernel

    def assert_moves(self, kernel, counter, expected):
        self.assertAlmostEqual(kernel.simulation.to_dict()["counters"][counter] / expected, 1, delta=0.1)


@needs("triton", "torch")
class Triton(KernelTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.torch, cls.kernels = importlib.import_module("torch"), loaded("triton_kernels")

    def meta(self, *shape, dtype=None):
        return self.torch.empty(shape, device="meta", dtype=dtype)

    def scale(self, x, y, kernel=None, **keywords):
        return self.simulated(kernel or self.kernels.scale, x, y, 2.0, y.numel(), 1,
                              grid=lambda named: (-(-named["n"] // named["block"]),), **keywords)

    def test_takes_meta_tensors_scalars_constexprs_and_a_function_for_the_grid(self):
        kernel = self.scale(self.meta(64 * MIB), self.meta(64 * MIB), block=2048, num_warps=8, device="a100")
        self.assertEqual((kernel.arch, list(kernel.launch.grid), kernel.launch.block[0]), ("sm_80", [32768, 1, 1], 256))
        self.assertEqual(kernel.bottleneck.limiter, "dram")
        self.assert_moves(kernel, "dram_bytes_read", 256 * MIB)

    def test_a_misaligned_view_is_compiled_to_scalar_loads(self):
        x, y = self.meta(16 * MIB + 1), self.meta(16 * MIB)
        self.assert_moves(self.scale(x[:-1], y, block=1024), "global_load_sectors", 2 * MIB)
        self.assert_moves(self.scale(x[1:], y, block=1024), "global_load_sectors", 8 * MIB)

    def test_the_values_of_indices_decide_the_traffic(self):
        def gather(indices):
            return self.simulated(self.kernels.gather, self.meta(MIB), indices, self.meta(MIB), grid=1024, BLOCK=1024)

        in_order, shuffled = gather(self.torch.arange(MIB)), gather(self.torch.randperm(MIB))
        self.assertGreater(shuffled.predicted_time_us, 1.5 * in_order.predicted_time_us)
        self.assertEqual(in_order.bottleneck.confidence, "medium")
        self.assertEqual(gather(self.meta(MIB, dtype=self.torch.int64)).bottleneck.confidence, "low")

    def test_overlapping_tensors_share_their_values(self):
        both = self.torch.arange(4097, dtype=self.torch.int32)
        self.simulated(self.kernels.gather, both[1:], both[:-1], both[1:], grid=4, BLOCK=1024)
        with self.assertRaisesRegex(self.warpbound.InputError, "triton_kernels.py"):
            self.simulated(self.kernels.gather, both[1:], both[1:], both[:-1], grid=4, BLOCK=1024)

    def test_descriptors_work_with_and_without_tensor_maps(self):
        describe = importlib.import_module("triton.tools.tensor_descriptor").TensorDescriptor.from_tensor
        x, y = self.meta(8192, 8192)[:, 4096:], self.meta(8192, 4096)
        for device in ("h100", "a100"):
            kernel = self.simulated(self.kernels.copy_tiles, (describe(x, [64, 64]), describe(y, [64, 64])),
                                    grid=(64, 128), device=device)
            self.assert_moves(kernel, "dram_bytes_read", 128 * MIB)

    def test_the_example_follows_the_changes_to_a_large_tile_with_stages(self):
        example = runpy.run_path(ROOT / "examples/python/autotune_triton.py")
        with contextlib.redirect_stdout(io.StringIO()):
            slowest = {"tile": [32, 32], "tile_depth": 32, "num_warps": 4, "num_stages": 1}
            best = example["tune"](example["judge_product"], slowest)
        self.assertGreaterEqual(min(best["tile"]), 128)
        self.assertGreaterEqual(best["num_stages"], 3)

    def product(self, side, dtype, tile, depth, precision="tf32", along_k=False, **keywords):
        a, b = self.meta(side, 4096, dtype=dtype), self.meta(side, 4096, dtype=dtype)
        return self.simulated(self.kernels.product, a, b, self.meta(side, side, dtype=self.torch.bfloat16), side, 4096,
                              *((1, 4096) if along_k else (side, 1)), grid=(side // tile[1], side // tile[0]),
                              BM=tile[0], BN=tile[1], BK=depth, PRECISION=precision, **keywords)

    def test_a_product_of_floats_is_led_to_the_tensor_cores_and_to_their_layout(self):
        exact = self.product(4096, self.torch.float32, (64, 64), 32, "ieee")
        self.assertIn("tensor_cores", [finding.id for finding in exact.findings])
        for dtype, depth in ((self.torch.float32, 32), (self.torch.float8_e4m3fn, 128)):
            slow, cured = (self.product(4096, dtype, (128, 128), depth, along_k=each, num_warps=8)
                           for each in (False, True))
            self.assertIn("contiguous along K", slow.findings[0].message)
            self.assertLess(slow.findings[0].speedup, slow.predicted_time_us / cured.predicted_time_us)
            self.assertNotIn("bank_conflicts", [finding.id for finding in cured.findings])

    def test_a_product_with_too_few_tiles_gets_smaller_ones(self):
        slow = self.product(1024, self.torch.bfloat16, (128, 256), 64, num_warps=8)
        change = slow.findings[0].change
        cured = self.product(1024, self.torch.bfloat16, change.tile, 64, num_warps=change.num_warps,
                             num_stages=change.num_stages)
        gain = slow.predicted_time_us / cured.predicted_time_us
        self.assertAlmostEqual(slow.findings[0].speedup / gain, 1, delta=0.25)

    def test_an_autotuned_kernel_needs_its_choice_made(self):
        x = self.meta(MIB)
        with self.assertRaisesRegex(self.warpbound.InputError, "give block"):
            self.scale(x, x, self.kernels.tuned_scale)
        kernel = self.scale(x, x, self.kernels.tuned_scale, **self.kernels.tuned_scale.configs[1].all_kwargs())
        self.assertEqual((kernel.launch.grid[0], kernel.launch.block[0]), (1024, 64))

    def test_wrong_arguments_are_named(self):
        x = self.meta(MIB)
        for keywords, message in (({}, "scale: missing .* 'block'"), ({"block": 64, "warps": 4}, "warps")):
            with self.assertRaisesRegex(self.warpbound.InputError, message):
                self.scale(x, x, **keywords)


@needs("numba", "numba_cuda")
class Numba(KernelTest):
    def test_an_array_is_one_argument_and_its_order_counts(self):
        numpy, kernel = importlib.import_module("numpy"), loaded("numba_kernels").scale
        x = numpy.ones((1024, 1024), numpy.float32)
        rows, columns = (self.simulated(kernel, each, each.copy("K"), numpy.float32(2), (0, 1), grid=(4, 1024),
                                        block=256) for each in (x, x.T))
        self.assert_moves(rows, "global_load_sectors", MIB / 8)
        self.assert_moves(columns, "global_load_sectors", MIB)
        (finding,) = (each for each in columns.findings if each.id == "uncoalesced")
        self.assertTrue(finding.location.file.endswith("numba_kernels.py"))
        with self.assertRaisesRegex(self.warpbound.InputError, "takes 4 arguments"):
            self.simulated(kernel, x, grid=1, block=32)
