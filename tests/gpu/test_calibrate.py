from harness import EXAMPLES, GpuTest


class Calibrate(GpuTest):
    def test_the_profile_is_plausible_and_is_used_afterwards(self):
        (device,) = self.report("calibrate")["devices"]
        dram, fp32 = device["dram"], device["pipes"]["fp32"]
        self.assertEqual(device["source"], "measured")
        self.assertTrue(0.7 < dram["read_gb_per_s"] / dram["peak_gb_per_s"] <= 1)
        self.assertGreater(fp32["measured_gops"] / fp32["peak_gops"], 0.6)
        latencies = [device[level]["latency_cycles"] for level in ("shared", "l1", "l2", "dram")]
        self.assertEqual(latencies, sorted(latencies))
        self.assertGreater(dram["loaded_latency_cycles"], dram["latency_cycles"])

        used = self.report("analyze", EXAMPLES / "launches.json", "--only", "copy_float", "--no-counters")["devices"]
        self.assertEqual(used, [device])
