import json

from harness import EXAMPLES, ROOT, ProgramTest


class Calculator(ProgramTest):
    def occupancy(self, words, status=0):
        return self.kernel("occupancy", "--arch", *words.split(), status=status)["occupancy"]

    def problem(self, words):
        occupancy = self.occupancy(words, status=1)
        self.assertEqual(occupancy["blocks_per_sm"], 0)
        return occupancy["problems"][0]

    def test_cases_that_calculators_get_wrong(self):
        for words, blocks, limiter in (
                ("sm_80 --block 224 --registers 92", 2, "registers"),
                ("sm_90 --block 32 --shared 16 --dynamic-shared 232432", 1, "shared_memory"),
                ("sm_120 --block 32 --registers 16", 24, "blocks"),
                ("sm_90 --block 64 --barriers 16", 4, "barriers"),
                ("sm_80 --block 64 --barriers 16", 32, "warps"),
                ("sm_90 --block 32 --shared 7K --carveout 10", 4, "shared_memory")):
            occupancy = self.occupancy(words)
            self.assertEqual((occupancy["blocks_per_sm"], occupancy["limiters"][0]), (blocks, limiter), words)

    def test_an_impossible_launch_says_what_would_fit(self):
        self.assertRegex(self.problem("sm_89 --block 512 --registers 162"),
                         r"is 384 .* 128 registers.*__launch_bounds__\(512\)")
        self.assertIn("is 768 threads", self.problem("sm_52 --block 800 --registers 80"))
        self.assertIn("32,768", self.problem("sm_62 --block 1024 --registers 35"))
        self.assertIn("are 1 more", self.problem("sm_90 --block 32 --shared 16 --dynamic-shared 232433"))
        self.assertIn("sm_80, sm_87, sm_90", self.problem("sm_86 --block 32 --dynamic-shared 110592"))
        self.assertIn("no clusters", self.problem("sm_80 --block 32 --cluster 2"))
        self.assertIn("no multiple", self.problem("sm_90 --block 32 --cluster 4 --grid 10"))

    def test_cliffs_waves_notes_and_charts(self):
        text = self.text("occupancy", "--arch", "H100", "--block", 256, "--registers", 56, "--grid", 600)
        for words in ("50% occupancy", "8 registers fewer gives a fifth block", "9 registers more leaves 3 blocks",
                      "waves of 528 blocks; the last has 72", "Best block sizes", "█"):
            self.assertIn(words, text)
        self.assertNotIn("\x1b", text)
        self.assertIn("MaxDynamicSharedMemorySize, 65536", self.occupancy(
            "sm_90 --block 32 --dynamic-shared 64K")["notes"][0])
        self.assertIn("upper bound", self.occupancy("h100 --block 256 --registers 32 --cluster 8")["notes"][0])

    def test_a_profile_may_bring_its_own_architecture(self):
        kernel = self.kernel("occupancy", "--device", EXAMPLES / "tesla_c2050.json", "--block", 128, "--registers", 20)
        self.assertEqual((kernel["occupancy"]["blocks_per_sm"], kernel["occupancy"]["warps_per_sm"]), (8, 32))
        self.assertEqual(round(kernel["littles_law"]["ideal_bytes_per_sm"] / 128), 44)

    def test_bad_usage(self):
        self.assertIn("unknown architecture 'sm_91'", self.error("occupancy", "--arch", "sm_91", "--block", 32))
        self.assertIn(
            "did you mean '--registers'", self.error("occupancy", "--arch", 90, "--block", 32, "--regsters", 3))
        self.assertIn("--block: '0' is not between", self.error("occupancy", "--arch", 90, "--block", 0))
        self.assertIn("did you mean 'occupancy'", self.error("ocupancy"))

    def test_the_published_schema_is_current(self):
        self.assertEqual(json.loads(self.run_program("schema").stdout),
                         json.loads((ROOT / "reports/report.schema.json").read_text()))
