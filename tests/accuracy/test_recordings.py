"""The model and its findings against library kernels, and pairs of faults and cures, that were recorded on a GPU."""
import json
import sys

from harness import DATA, PROGRAM, ROOT, ProgramTest

sys.path.insert(0, str(ROOT / "benchmarks"))
from fault_pairs import scores_of  # noqa: E402
from score_recording import judged, score_of  # noqa: E402

LIBRARY = DATA / "corpus/library.h200.json"
PAIRS = DATA / "pairs"


class Library(ProgramTest):
    def test_verdicts_and_predictions(self):
        for file in (LIBRARY, DATA / "corpus/library.h100.json"):
            score = score_of(str(PROGRAM), file)
            self.assertLessEqual(len(score["wrong"]), 0.11 * score["clear"], file)
            self.assertLessEqual(list(score["wrong"].values()).count("high"), 1, file)
            for kind, bounds in (("fewer_blocks", (0.05, 0.18)), ("fewer_sms", (0.03, 0.12))):
                for error, bound in zip(score[kind], bounds):
                    self.assertLessEqual(error, bound, (file, kind))

    def test_shares_and_headroom(self):
        kernels = {k["name"]: k for k in self.report("analyze", LIBRARY, "--device", "h200")["kernels"]}
        for kernel in kernels.values():
            if kernel["bottleneck"]["shares"]:
                self.assert_near(sum(kernel["bottleneck"]["shares"].values()), 1, 1e-5)
                self.assertGreaterEqual(kernel["headroom"], 1)
        self.assertIn("stop tuning", kernels["mul_bf16"]["stop"])
        self.assertIsNone(kernels["bias_add_fp32"]["stop"])

    def test_tensor_rates_are_counted_or_else_marked_as_estimated(self):
        recording = json.loads(LIBRARY.read_text())
        product, attention = (next(kernel for kernel in recording["kernels"] if kernel["name"] == name)
                              for name in ("gemm_fp64", "flash_attention_96"))
        product["counters"]["tensor_fp64_ops"] = 2 * 4096 * 4096 * 1024
        file = self.write("r.json", {**recording, "kernels": [product, attention]})
        rooflines = [kernel["roofline"] for kernel in self.report("analyze", file, "--device", "h200")["kernels"]]
        self.assertEqual([roofline["flops_basis"] for roofline in rooflines], ["counted", "estimated"])
        self.assert_near(rooflines[0]["gflop_per_s"] * product["time_us"], 2 * 4096 * 4096 * 1024 / 1000, 0.02)
        self.assert_near(rooflines[1]["gflop_per_s"] * attention["time_us"], 4 * 16 * 16 * 1024**2 * 96 / 1000, 0.05)
        self.assertIn("if its operands have 16 bits",
                      self.text("analyze", file, "--device", "h200", "--only", "flash_attention_96"))


class Pairs(ProgramTest):
    def test_every_cause_comes_first_and_goes_with_its_cure_and_most_gains_are_right(self):
        kernels = judged(str(PROGRAM), json.loads((PAIRS / "pairs.h100.json").read_text()), "h100")
        scores = scores_of(kernels, json.loads((PAIRS / "pairs.json").read_text()))
        self.assertEqual([score.name for score in scores if score.first != score.expected or score.lingers], [])
        self.assertGreaterEqual(sum(score.is_right for score in scores), 0.85 * len(scores))

    def test_scattered_loads_are_found_without_their_useful_bytes_and_with_a_programs_passes(self):
        recording = json.loads((PAIRS / "pairs.h100.json").read_text())
        (product,) = [kernel for kernel in recording["kernels"] if kernel["name"] == "column_product"]
        self.assertNotIn("global_load_bytes_per_sector", product["counters"])
        del product["counters"]["l1_writeback_busy"]
        file = self.write("r.json", {**recording, "kernels": [{**product, "experiments": []}]})
        first = self.kernel("analyze", file, "--device", "h100")["findings"][0]
        self.assertEqual(first["id"], "uncoalesced")
        self.assert_near(first["speedup"], 13.9, 0.25)
