"""The parts of scripts/refit. The fit itself takes minutes, and is not run."""
import importlib.util
import math
import sys
import unittest

from harness import DATA, PROGRAM, ROOT, ProgramTest

sys.path.insert(0, str(ROOT / "benchmarks/refit"))
from constants import TABLE, constants_in, with_values  # noqa: E402
from recordings import corpus, counted  # noqa: E402

LIBRARY = PROGRAM.parents[1] / "lib/librefit.so"
VALUES = {constant.name: constant.value for constant in constants_in(TABLE.read_text())}


class Table(unittest.TestCase):
    def test_every_value_lies_in_its_range_and_is_used(self):
        model = "".join(file.read_text() for file in (ROOT / "models/queueing").iterdir())
        for constant in constants_in(TABLE.read_text()):
            self.assertTrue(constant.least <= constant.value <= constant.most, constant)
            self.assertRegex(model, rf"fitted::{constant.name}\b")

    def test_rewriting_changes_only_the_values(self):
        table = "// Why.\nWARPBOUND_FITTED kA = 2.5;  // 1 to 4\n"
        self.assertEqual(with_values(table, {"kA": 3.0}), table.replace("2.5", "3"))

    def test_a_row_without_a_range_is_refused(self):
        with self.assertRaisesRegex(ValueError, "each row"):
            constants_in("WARPBOUND_FITTED kA = 2.5;\n")


class Recordings(ProgramTest):
    def test_a_launch_at_low_occupancy_predicts_only_more_blocks(self):
        kernels = corpus(str(PROGRAM), "kernels").report["kernels"]
        written, low = ([point["blocks_per_sm"] for point in kernel["experiments"]] for kernel in kernels[:2])
        self.assertEqual((written[0], low[0]), (max(written), min(low)))

    @unittest.skipUnless(LIBRARY.exists() and importlib.util.find_spec("scipy"), "needs the target refit, and SciPy")
    def test_the_fit_predicts_what_the_program_does_and_a_constant_moves_it(self):
        from fit import fit
        from model import Model
        recording = counted(str(PROGRAM), DATA / "textbook/launches.h100.json")
        model = Model(str(LIBRARY), [recording])
        times = [error for error, target in zip(model.errors(VALUES), model.targets) if target.kind == "time"]
        for error, kernel in zip(times, recording.report["kernels"], strict=True):
            self.assert_near(math.exp(error) * kernel["time_us"], kernel["predicted_time_us"], 1e-4)

        # From times that the model itself gives, the fit must find the value that gave them.
        (turnaround,) = [each for each in constants_in(TABLE.read_text()) if each.name == "kTurnaroundCycles"]
        model.measured *= math.e ** model.errors({**VALUES, turnaround.name: 600})
        self.assert_near(fit(model, [turnaround], VALUES, None)[turnaround.name], 600, 0.1)
