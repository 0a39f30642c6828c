import subprocess

from harness import needs_nvcc
from sample_reports import SavedReportTest, built, timed


def anonymous(file, folder_hash, registers):
    name = f"_ZN36_GLOBAL__N__{folder_hash}_4_{file}_cu_6426d4bb5scaleEPf"
    return built(name, registers, demangled="(anonymous namespace)::scale(float*)")


class Diff(SavedReportTest):
    def changes(self, old, new):
        report = self.report("diff", self.save("old.json", *old), self.save("new.json", *new))
        return [(change["kind"], change["summary"]) for change in report["comparison"]["changes"]]

    def test_it_shows_only_what_changed_and_why(self):
        old = self.save("old.json", timed("copy"), timed("steady"))
        new = self.save("new.json", timed("steady", time_us=1020), timed("copy", time_us=1180, registers=72))
        self.assertEqual(self.text("diff", old, new), "Changes: 1 worse, 1 unchanged worse copy (sm_90) "
                         "registers 64 to 72: 4 blocks to 3, latency-bound, 18% slower")
        self.assertEqual(self.text("diff", old, old), "No change in 2 kernels")

    def test_time_outranks_spills(self):
        (change,) = self.changes([timed()], [timed(time_us=800, stack=8, spills=8)])
        self.assertEqual(change[0], "better")

    def test_a_prediction_is_called_one(self):
        (change,) = self.changes([timed(time_us=None)], [timed(time_us=None, registers=72)])
        self.assertRegex(change[1], r"predicted \d+% slower$")

    def test_anonymous_kernels_pair_by_file_in_any_order_and_folder(self):
        old = [anonymous("a", "11111111", 32), anonymous("b", "22222222", 64)]
        new = [anonymous("b", "33333333", 32), anonymous("a", "44444444", 32)]
        self.assertEqual(self.changes(old, new), [("better", "registers 64 to 32: 4 blocks to 8")])
        keys = [[kernel["key"] for kernel in self.report("analyze", self.save("a.json", *side))["kernels"]]
                for side in (old, new)]
        self.assertEqual(keys[0], keys[1][::-1])

    def test_keys_lose_the_hashes_of_names_that_are_not_demangled(self):
        for pattern in ["__nv_static_25__{}_4_a_cu_6426d4bb__Z5scalePf", "_ZN36_GLOBAL__N__{}_4_a_cu_6426d4bb1kIXE"]:
            keys = {self.kernel("analyze", self.save("a.json", built(pattern.format(digit * 8))))["key"]
                    for digit in "1f"}
            self.assertEqual(len(keys), 1, keys)

    @needs_nvcc
    def test_internal_kernels_built_in_two_folders_keep_their_keys(self):
        source = """namespace { __global__ void hidden(int* p) { *p = 1; } }
            static __global__ void local(int* p) { *p = 2; }
            void launch(int* p) { hidden<<<1, 1>>>(p); local<<<1, 1>>>(p); }"""
        for folder in ("old", "new_place"):
            path = self.write(f"{folder}/kernels.cu", source)
            subprocess.run(["nvcc", "-arch=sm_80", "-dc", path, "-o", path.with_suffix(".o")], check=True)
        old, new = (self.report("inspect", f"{folder}/kernels.o")["kernels"] for folder in ("old", "new_place"))
        self.assertNotEqual({kernel["name"] for kernel in old}, {kernel["name"] for kernel in new})
        self.assertEqual({kernel["key"] for kernel in old}, {kernel["key"] for kernel in new})
        self.assertEqual(self.text("diff", "old/kernels.o", "new_place/kernels.o"), "No change in 2 kernels")

    def test_among_repeated_names_one_change_shows_as_one(self):
        old = [built("triton_", registers) for registers in (32, 64, 128)]
        new = [built("triton_", registers) for registers in (128, 32, 72)]
        self.assertEqual(self.changes(old, new), [("worse", "registers 64 to 72: 4 blocks to 3")])

    def test_a_new_parameter_is_still_the_same_kernel(self):
        self.assertEqual(self.changes([built("k(int)", 60)], [built("k(int, int)")]),
                         [("changed", "registers 60 to 64")])

    def test_added_and_removed(self):
        self.assertEqual([kind for kind, _ in self.changes([built("a")], [built("b")])], ["added", "removed"])

    def test_it_needs_two_inputs(self):
        self.assertIn("OLD NEW", self.error("diff", self.save("a.json", built())))
