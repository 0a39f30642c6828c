"""A recording's launches are compared whichever rows they fall into, and each row can be chosen by its name."""
import random
import re

from harness import DATA
from sample_reports import SavedReportTest

HEADER = "Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Device,Strm,Name\n"


def launches(count, time_us, name="k", grid=4096):
    return [(name, grid, time_us)] * count


def trace(*groups):
    """Nsight Systems' CSV. A long kernel hides the others from the program's total."""
    text, start = HEADER, 0
    for name, grid, time_us in sum(groups, launches(20, 100_000, "big")):
        duration = round(1000 * time_us)
        text += f'{start},{duration},{grid},1,1,256,1,1,32,0,0,NVIDIA A100-SXM4-80GB (0),7,"{name}(float *)"\n'
        start += duration + 2000
    return text


class Launches(SavedReportTest):
    def rulings(self, new, old, *flags, status=1):
        gate = self.report("check", self.write("new.csv", new), "--baseline", self.write("old.csv", old), *flags,
                           status=status)["gate"]
        return [(each["ruling"], each["rule"]) for each in gate["violations"]]

    def test_launches_that_became_slower_fail_wherever_they_went(self):
        steady, mixed = trace(launches(20, 100)), trace(launches(11, 100), launches(9, 300))
        shapes = trace(launches(15, 100), launches(5, 300, grid=8192))
        for why, new, old in [
            ("a new class", mixed, steady),
            ("the slower class", trace(launches(20, 300)), mixed),
            ("more of the slower class", trace(launches(10, 100), launches(10, 300)), mixed),
            ("too few for a class", trace(launches(18, 100), launches(2, 250)), steady),
            ("too near for a class", trace(launches(11, 100), launches(9, 124)), steady),
            ("a new shape", shapes, steady),
            ("the slower shape", trace(launches(5, 100), launches(15, 300, grid=8192)), shapes),
            ("split in two", trace(launches(40, 90, grid=2048)), steady),
            ("another instance", trace(launches(20, 300, "t<16>")), trace(launches(20, 100, "t<8>"))),
            ("beside a long shape", trace(launches(11, 100), launches(9, 300), launches(20, 50_000, grid=64)),
             trace(launches(20, 100), launches(20, 50_000, grid=64))),
        ]:
            with self.subTest(why):
                self.assertEqual(self.rulings(new, old), [("failed", "max_slowdown")])
                self.assertRegex(self.text("diff", "old.csv", "new.csv"), r"worse [kt]\S* \(sm_80.*% slower")

    def test_launches_that_may_have_moved_are_undecided(self):
        for new in (launches(20, 300, "other"), launches(20, 3000, grid=2**20)):
            self.assertEqual(self.rulings(trace(new), trace(launches(20, 100))), [("undecided", "max_slowdown")])
        self.assertEqual(self.rulings(trace(), trace(launches(20, 100))), [("undecided", None)])

    def test_fast_launches_that_went_make_nothing_slower(self):
        old = trace(launches(50, 100), launches(50, 1000))
        self.assertEqual(self.rulings(trace(launches(5, 100), launches(50, 1000)), old, status=0), [])
        self.assertEqual(self.rulings(trace(launches(5, 100), launches(50, 1060)), old), [("failed", "max_slowdown")])

    def test_the_same_time_in_all_is_no_change(self):
        even, uneven = trace(launches(20, 200)), trace(launches(10, 100), launches(10, 300))
        for new, old in [(even, uneven), (uneven, even)]:
            self.assertEqual(self.rulings(new, old, status=0), [])
            self.assertRegex(self.text("diff", "old.csv", "new.csv"), "^No change")
        for new in (launches(10, 400, grid=8192), launches(20, 150, "fused")):
            self.assertEqual(self.rulings(trace(new), even, status=0), [])

    def test_a_policy_reaches_the_launches_as_a_whole(self):
        new, old = trace(launches(11, 100), launches(9, 300)), trace(launches(20, 100))
        self.write("policy.json", {"rules": {"kernels": "k", "max_slowdown": "95%"}})
        self.assertEqual(self.rulings(new, old, "--policy", "policy.json", status=0), [])
        self.write("policy.json", {"exemptions": {"kernels": "k", "reason": "Longer rows."}})
        self.assertEqual(self.rulings(new, old, "--policy", "policy.json", status=0), [("exempt", "max_slowdown")])
        self.assertEqual(self.rulings(new, old, "--only", "k"), [("failed", "max_slowdown")])

    def test_reruns_pass_and_any_good_part_of_the_launches_doubled_does_not(self):
        chance = random.Random(7)
        for _ in range(10):
            work = [(chance.choice([1024, 4096]), chance.choice([40, 200])) for _ in range(60)]

            def run(slowed):
                return trace([("k", grid, time_us * chance.uniform(0.98, 1.02) * (2 if place in slowed else 1))
                              for place, (grid, time_us) in enumerate(work)])

            self.assertEqual(self.rulings(run([]), run([]), status=0), [])
            self.assertTrue(self.rulings(run(chance.sample(range(60), 20)), run([])))

    def test_a_far_smaller_launch_is_no_gain(self):
        old = self.write("old.csv", trace(launches(20, 100, grid=16384)))
        text = self.text("diff", old, self.write("new.csv", trace(launches(20, 3.6, grid=2))))
        self.assertIn("1 added, 1 removed", text)
        self.assertNotIn("faster", text)
        self.assertIn("100 us to 25 us, 4.0x faster",
                      self.text("diff", old, self.write("new.csv", trace(launches(20, 25, grid=4096)))))


class Names(SavedReportTest):
    def keys(self, *words):
        return [kernel["key"] for kernel in self.report("analyze", *words)["kernels"]]

    def program_titles(self, path):
        text = self.run_program("analyze", path).stdout
        return re.findall(r"^ +[\d.]+%  (\S.*?)  +[\d,]+  +[\d.]+ [um]?s  ", text, re.M)

    def test_each_row_of_a_program_is_chosen_by_its_title(self):
        long = "a_namespace_whose_name_leaves_no_room::for_the_arguments_of<{}>"
        # The second loop is as long as the first, so the program has no step, and all its kernels are listed.
        made = self.write("a.csv", trace(launches(20, 90_000, "other"), launches(9, 100), launches(9, 900),
                                         launches(9, 300), launches(9, 50, grid=8),
                                         *(launches(9, 20 + n, long.format(f"{n // 2}, {n % 2}")) for n in range(4))))
        for path in (made, DATA / "imports/pytorch_trace.json.gz"):
            titles = self.program_titles(path)
            self.assertGreater(len(titles), 8)
            for title, key in zip(titles, self.keys(path)):
                with self.subTest(title):
                    self.assertEqual(self.keys(path, "--only", title), [key])
                    self.assertEqual(self.keys(path, "--only", key), [key])
                    if "#" in title:
                        self.assertEqual(title.rpartition("#")[2], key.partition("@")[2].partition("#")[2] or "1")
        self.assertIn("nothing is named 'k #9'", self.error("analyze", made, "--only", "k #9"))
        self.assertEqual(len(self.keys(made, "--only", "k")), 4)

    def test_each_launch_is_chosen_by_its_titles(self):
        names = ["gemm (fp16, large)", "gemm (fp32, small)", "gemm(a)", "gemm(b)", "twin", "twin", "n" * 70 + "_1",
                 "n" * 70 + "_2"]
        path = self.write("a.json", [{"name": name, "grid": 64, "block": 128, "registers": 32 + place}
                                     for place, name in enumerate(names)])
        table = self.run_program("analyze", path, "--device", "h100").stdout.splitlines()[1:9]
        gate = self.run_program("check", path, "--device", "h100", "--max-registers", 1, status=1).stdout
        for titles in ([line.strip().split("  ")[0] for line in table], re.findall(r"failed  (.*?)  +max_reg", gate)):
            self.assertEqual(len(set(titles)), len(names), titles)
            for place, title in enumerate(titles):
                kernel = self.kernel("analyze", path, "--device", "h100", "--only", title)
                self.assertEqual(kernel["resources"]["registers"], 32 + place, title)
