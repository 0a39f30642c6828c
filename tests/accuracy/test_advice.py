"""Advice on simulated kernels: it quotes its line, gives values, and promises what following it shows."""
import json

from harness import DATA, ROOT, ProgramTest, findings_of, needs_nvcc


class Advice(ProgramTest):
    def simulated(self, kernel, grid, block, *arguments):
        return self.kernel("analyze", DATA / "advice/kernels.cu", "--no-gpu", "--device", "h100", "--kernel", kernel,
                           "--grid", grid, "--block", block, *(word for each in arguments for word in ("--arg", each)))

    def assert_promise_is_kept(self, slow, cause, cured, tolerance=0.3):
        first = slow["findings"][0]
        self.assertEqual(first["id"], cause)
        self.assert_near(first["speedup"], slow["predicted_time_us"] / cured["predicted_time_us"], tolerance)
        return first

    @needs_nvcc
    def test_constant_memory_that_is_indexed_by_lane_is_no_divergence(self):
        slow, cured = (self.simulated(f"shade<{each}>", 8192, 256, "uint[2M]:random", "float[3M]")
                       for each in ("false", "true"))
        self.assertIn("different addresses", self.assert_promise_is_kept(slow, "constant_memory", cured)["message"])
        self.assertNotIn("divergence", findings_of(slow))

    @needs_nvcc
    def test_atomics_that_collide_only_within_warps(self):
        slow, cured = (self.simulated(f"segment_sums<{each}>", 65536, 256, "float[16M]:random", "float[256K]")
                       for each in ("false", "true"))
        self.assertIn("32 threads of a warp", self.assert_promise_is_kept(slow, "atomics", cured)["message"])
        self.assertNotIn("atomics", findings_of(cured))

    @needs_nvcc
    def test_atomics_that_collide_in_shared_memory(self):
        slow, cured = (self.simulated(f"tally<{copies}>", 1056, 256, "uint[64M]:random", "float[4]", "int=67108864")
                       for copies in (1, 32))
        self.assertIn("several copies", self.assert_promise_is_kept(slow, "atomics", cured)["message"])

    @needs_nvcc
    def test_spread_atomics_are_cured_by_more_work_for_each_block(self):
        slow = self.simulated("column_sums<1>", "32x8192", 256, "float[64M]:random", "float[8K]")
        rows = findings_of(slow)["atomics"]["change"]["work_factor"]
        cured = self.simulated(f"column_sums<{rows}>", f"32x{8192 // rows}", 256, "float[64M]:random", "float[8K]")
        self.assert_promise_is_kept(slow, "atomics", cured)

    @needs_nvcc
    def test_a_division_by_a_variable(self):
        slow, cured = (self.simulated(f"digit_sum<{each}>", 65536, 256, "uint[16M]:random", "uint=10")
                       for each in ("false", "true"))
        self.assert_promise_is_kept(slow, "integer_division", cured)

    @needs_nvcc
    def test_inputs_are_reread_without_any_multiplication(self):
        kernel = self.simulated("shortest_paths", "8x2048", 256, "float[4M]:random", "float[4M]", "int=2048")
        self.assertEqual(kernel["findings"][0]["id"], "reuse")

    @needs_nvcc
    def test_reuse_is_advised_where_addresses_fill_the_schedulers_and_not_for_wasted_sectors(self):
        blur = self.simulated("blur_rows", "16x4096", 256, "float[16M]:random", "float[16M]", "int=4096", "int=8")
        self.assertEqual(blur["findings"][0]["id"], "reuse")
        products = self.simulated("small_products", 4096, 256, "float[16M]:random", "float[16M]:random", "float[16M]")
        self.assertEqual(products["findings"][0]["id"], "uncoalesced")
        self.assertNotIn("reuse", findings_of(products))

    @needs_nvcc
    def test_a_full_integer_pipe_is_no_reason_to_stop(self):
        kernel = self.simulated("count_bits", 16384, 256, "uint[32M]:random", "int[4M]")
        self.assertEqual(kernel["bottleneck"]["limiter"], "integer")
        self.assertLess(kernel["predicted_time_us"], 1.15 * kernel["floor_us"])
        self.assertIsNone(kernel["stop"])

    @needs_nvcc
    def test_a_copied_argument_is_not_told_to_move_to_shared_memory(self):
        weights = "{" + ",".join(["float=1"] * 256) + "}"
        kernel = self.simulated("weigh", 4096, 256, weights, "float[1M]:random", "int=3")
        self.assertIn("__grid_constant__", kernel["findings"][0]["message"])

    @needs_nvcc
    def test_a_few_blocks_more_than_sms(self):
        uneven = self.simulated("relax", 136, 1024, "float[256K]:random", "int=8448")
        even = self.simulated("relax", 132, 1024, "float[256K]:random", "int=8704")
        self.assertEqual(self.assert_promise_is_kept(uneven, "tail_wave", even)["change"], {"blocks": 132})
        self.assertIn("The grid is uneven", uneven["bottleneck"]["evidence"][0])

    @needs_nvcc
    def test_the_figures_are_the_lines_own_and_not_the_kernels_mean(self):
        kernel = self.simulated("blend", 16384, 256, "float[4M]", "float[4M]", "float[64M]", "float[4M]")
        finding = findings_of(kernel)["uncoalesced"]
        self.assertIn("load touches 32 sectors where 4 would do", finding["message"])
        self.assertIn("c[16 * i]", finding["location"]["source"])

    @needs_nvcc
    def test_each_step_of_the_product_is_the_advice_on_the_one_before(self):
        launches = ROOT / "examples/tutorial/product.json"
        steps = self.report("analyze", launches, "--no-gpu", "--device", "h100")["kernels"]
        firsts = [step["findings"][0] for step in steps[:5]]
        self.assertEqual([(first["id"], first["change"]) for first in firsts],
                         [("reuse", {"work_factor": 16}), ("reuse", {"work_factor": 4}), ("tensor_cores", None),
                          ("bank_conflicts", {"pad_bytes": 16}), ("pipeline_depth", None)])
        for slow, first, cured in zip(steps, firsts, steps[1:]):
            if first["speedup"]:
                self.assert_promise_is_kept(slow, first["id"], cured, 0.4)
                self.assertLess(slow["floor_us"], cured["predicted_time_us"])
        near_l2s_limit = self.kernel("analyze", launches, "--no-gpu", "--device", "l40s", "--only", "two_stages")
        self.assertIn("swizzle", findings_of(near_l2s_limit)["uncoalesced"]["message"])

    def test_a_triton_kernels_tile_is_read_from_its_code_and_grown(self):
        command = ("analyze", DATA / "triton/launches.json", "--no-gpu", "--device", "h100", "--only", "matmul_64x64")
        kernel = self.kernel(*command)
        self.assertEqual(kernel["tiling"]["tile"], [64, 64])
        finding = findings_of(kernel)["reuse"]
        self.assertIn("because the tile is 64 x 64. Try a tile of 128 x ", finding["message"])
        brief = json.loads(self.text(*command, "--format", "brief"))
        self.assertEqual(brief["kernels"][0]["changes"][0]["change"], finding["change"])

    def test_a_product_with_too_few_tiles_gets_smaller_ones_or_a_split_that_pays_for_its_sums(self):
        def small_grid(side, blocks):
            matrices = 3 * ("--arg", f"bfloat16[{side}x{side}]:random")
            kernel = self.kernel("analyze", DATA / "triton/matmul_128x256.ptx", "--no-gpu", "--device", "h100",
                                 "--grid", blocks, *matrices, "--arg", f"int={side}")
            return findings_of(kernel)["small_grid"]

        rows, columns = small_grid(1024, 32)["change"]["tile"]
        self.assertLess(rows * columns, 128 * 256)
        # Two rows of tiles, with a long sum each.
        split = small_grid(4096, 32)
        self.assertEqual(split["change"], {"split": 4})
        self.assertLess(split["speedup"], 3)

    def test_a_saved_tiling_that_no_kernel_has_is_refused(self):
        report = self.report("analyze", DATA / "triton/launches.json", "--no-gpu", "--only", "matmul_64x64")
        tiling = report["kernels"][0]["tiling"]
        for damage in ({"tile": []}, {"tile": [0, 64]}, {"depth": 0}, {"element_bytes": 0}):
            report["kernels"][0]["tiling"] = {**tiling, **damage}
            self.assertIn("tiling is out of range", self.error("analyze", self.write("damaged.json", report)))
