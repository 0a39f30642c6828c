import re

from harness import DATA, GpuTest, verdict_of


class Sweeps(GpuTest):
    def test_a_probe_gets_the_registers_and_the_occupancy_asked_for(self):
        points = self.report("sweep", "--probe", "read", "--block", "128,1024", "--registers", "32,128",
                             "--dynamic-shared", "0,48K")["kernels"]
        self.assertEqual(len(points), 8)
        for point in points:
            self.assertEqual(point["resources"]["registers"], int(point["parameters"]["registers"]))
            if point["parameters"]["block"] == "1024" and point["parameters"]["registers"] == "128":
                self.assertIn("do not fit", point["occupancy"]["problems"][0])
            else:
                self.assert_near(point["occupancy"]["achieved"], point["occupancy"]["theoretical"], 0.3)
        self.assertEqual(verdict_of(points[0]), ("bandwidth", "dram"))

    def test_every_probe_checks_out(self):
        names = re.search("Probes: (.*)", self.text("sweep", "--help")).group(1).split(", ")
        arch = self.report("sweep", "--probe", "blocks", "--block", 32, "--no-counters")["devices"][0]["arch"]
        for name in names:
            if name != "wgmma" or arch == "sm_90":
                self.assertGreater(self.kernel("sweep", "--probe", name, "--block", 256, "--no-counters")["time_us"], 0)

    def test_a_wrong_variant_is_flagged_and_a_fault_does_not_end_the_sweep(self):
        report = self.report("sweep", DATA / "gpu_kernels.cu", "--kernel", "scales", "--grid", "64K",
                             "--block", "64,256", "-D", "FACTOR=2,0,-2,3", "--arg", "float[4M]:random",
                             "--arg", "float[4M]", "--no-counters")
        self.assertEqual([k["matches_reference"] for k in report["kernels"]],
                         [True, True, None, None, True, True, False, False])
        self.assertIn("faulted", report["kernels"][2]["error"])
        self.assertEqual(report["kernels"][1]["launch"]["grid"][0], 16384)
        self.assertIn(report["runs"][0]["sweep"]["best"], (1, 5))
