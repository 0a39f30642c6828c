"""What stands above the kernels: a gate, a diff, a sweep, a program, and a job's ranks."""
import copy
import itertools
import json

from harness import DATA
from page.browser import PageTest
from sample_reports import AWKWARD_NAMES, H100, built, profiled, program_of, recorded_steps, timed


def with_time(kernel, time_us, launches):
    return {**kernel, "time_us": time_us, "timing": {"launch_count": launches, "total_us": time_us * launches}}


class Outcomes(PageTest):
    def test_a_gate_lists_every_violation_and_filters_them(self):
        kernels = [built(f"k{index}_", spills=8 * (index == 599)) for index in range(600)]
        self.open("check", self.save("a.json", *kernels), "--max-registers", 8, "--max-spill-bytes", 0, status=1)
        self.assertIn("Gate failed", self.texts("#gate h2")[0])
        while len(self.column("#gate", "Subject")) < 601:
            self.scroll_to_the_end("#gate")
        self.filter("max_spill", "#gate")
        self.browser.refresh()
        self.assertEqual(self.column("#gate", "Subject"), ["k599_"])
        self.click("k599_")
        self.assertEqual(self.shown(), "k599_")
        self.assertEqual(len(self.texts("#detail .finding .failed")), 2)

    def test_a_list_says_how_many_rows_lie_below_its_edge(self):
        self.open("check", self.save("a.json", *[built(f"k{index}_") for index in range(14)]), "--max-registers", 8,
                  status=1)
        in_sight = self.script("""const edge = document.querySelector("#gate .scroller").getBoundingClientRect().bottom;
            return [...document.querySelectorAll("#gate tbody tr")]
                .filter((row) => row.getBoundingClientRect().bottom <= edge + 2).length""")
        self.assertEqual(self.rows_said_to_be_below("#gate"), f"↓ {14 - in_sight} more")
        self.assertEqual(self.rows_said_to_be_below("#list"), "")
        self.scroll_to_the_end("#gate")
        self.assertEqual(self.rows_said_to_be_below("#gate"), "")

    def test_a_diff_names_its_baseline_and_shows_the_old_times(self):
        old = self.save("last week.json", timed("slower", 500), timed("same", 700), timed("gone"))
        self.open("diff", old.name, self.save("new.json", timed("slower", 900), timed("same", 700)))
        self.assertRegex(self.find("#changes .baseline").text, "last week.json on .*H100")
        self.assertEqual([self.column("#changes", name) for name in ("Outcome", "Before", "After")],
                         [["worse", "removed"], ["500 µs", "–"], ["900 µs", "–"]])
        self.assertEqual(self.column("#list", "Before"), ["500 µs", "700 µs"])
        self.assertEqual(self.facts()["in the baseline"], "500 µs")

    def test_a_sweep_is_a_heat_map_whose_cells_open_their_points(self):
        points = [timed("k", block + registers, block=block, registers=registers,
                        parameters={"block": str(block), "registers": str(registers)})
                  for block in (512, 1024) for registers in (32, 128)]
        points[-1]["time_us"] = None
        self.open("analyze", self.save("a.json", *points, run={"sweep": {"best": 0}}), status=1)
        self.assertEqual(self.texts(".heat button"), ["544 µs", "1.06 ms", "640 µs", "cannot launch"])
        self.assertEqual(self.texts(".heat .best"), ["544 µs"])
        self.assertEqual(self.names()[:2], ["512 / 32", "512 / 128"])
        self.click("640 µs")
        self.assertEqual(self.shown(), "k block=512 registers=128")
        self.filter("1024 / 32")
        self.assertEqual(self.names(), ["1024 / 32"])

    def save_sweep(self, name, **values):
        points = [timed("k", 1000 + index, parameters=dict(zip(values, setting)))
                  for index, setting in enumerate(itertools.product(*values.values()))]
        path = self.save("in.json", *points, run={"sweep": {"best": 0}, "input": name})
        self.run_program("analyze", path, "-o", name)
        return name

    def test_a_sweeps_axes_outlast_a_reload(self):
        from selenium.webdriver.support.ui import Select

        def axes():
            return [text for text in self.texts(".heat th") if text.isalpha()]

        self.open("report", self.save_sweep("a.json", A="12", B="34", C="56"))
        Select(self.find("[name=across]")).select_by_value("C")
        self.browser.refresh()
        self.assertEqual((axes(), self.find("[name=across]").get_attribute("value")), (["C", "B"], "C"))
        Select(self.find("[name=down]")).select_by_value("C")
        self.assertEqual(axes(), ["B", "C"])
        self.go_back()
        self.assertEqual(axes(), ["C", "B"])

    def test_joined_sweeps_keep_each_ones_parameters(self):
        self.open("report", self.save_sweep("a.json", TILE="12"), self.save_sweep("b.json", STEP="4", UNROLL="36"))
        self.assertEqual(self.names(), ["k TILE=1", "k TILE=2", "k STEP=4 UNROLL=3", "k STEP=4 UNROLL=6"])
        self.assertRegex(self.texts("#overview .headline")[1], "b.json .*STEP=4")


class Programs(PageTest):
    def save_program(self, kernels, name="a.json", **more):
        return self.save(name, *kernels, run={"program": program_of(kernels, **more)})

    def test_the_headline_is_the_change_worth_most_to_the_whole_program(self):
        def headline(*kernels, **more):
            path = self.save_program(kernels, **more)
            self.open("analyze", path)
            speedup = self.report("analyze", path)["runs"][0]["program"]["findings"][0]["speedup"]
            self.assertAlmostEqual(float(self.texts(".best-change > b")[0][:-1]), speedup, delta=0.05)
            return self.texts(".best-change p")[0]

        large, part = profiled("large", [], launches=12), profiled("part", [])
        self.assertRegex(headline(large, part, part, part), "^part #1 and 2 more of its name: ")
        self.assertEqual(self.shown(), "part #1")
        copies = {"direction": "to_device", "pageable": True, "count": 1, "bytes": 1e9, "time_us": 50_000}
        self.assertRegex(headline(large, transfers=[copies]), "^Kernels wait 50 ms for copies")

    def test_a_profile_without_flops_has_a_roofline_whose_dots_open_their_kernels(self):
        recorded = json.loads((DATA / "corpus/library.h100.json").read_text())["kernels"]
        kernels = [{**with_time(kernel, kernel["time_us"], 10), "device": 0, "scopes": []} for kernel in recorded
                   if kernel["name"] in ("gemm_fp32", "add_fp32")]
        self.open("analyze", self.save_program(kernels))
        tips = self.tips("Roofline of the kernels", ".opens")
        self.assertEqual([tip.split("\n")[0] for tip in tips], ["gemm_fp32", "add_fp32"])
        dots = self.chart("Roofline of the kernels").find_elements("css selector", ".opens")
        self.assertGreater(dots[0].location["x"], dots[1].location["x"])
        for dot, tip in zip(dots, tips):
            dot.click()
            self.assertEqual(self.shown(), tip.split("\n")[0])
            self.assertEqual(self.tips("Roofline", ".here"), [tip])

    def test_a_program_shows_its_time_by_range_and_what_changed(self):
        ranges = ["step", "model.encoder.layers.11.self_attention.query", AWKWARD_NAMES[0]]

        def save(name, launches):
            sampled = {**profiled("copy", ranges, launches), "counter_source": "sampled",
                       "counters": {"duration_us": 1000, "dram_bytes_read": 3e9, "dram_bytes_written": 0}}
            return self.save_program([sampled, profiled("copy", ["step"], registers=32)], name,
                                     overhead={"run_us": 1.1e6, "held_us": 1e5})

        self.open("diff", save("old.json", 20), save("new.json", 30))
        self.assertEqual(self.names(), ["copy (64 registers)", "copy (32 registers)"])
        self.assertEqual(self.texts("#list .range"), [ranges[2], "step"])
        self.assertEqual(self.texts("#overview .ranges .number"), ["100% 40 ms", "75% 30 ms", "75% 30 ms"])
        for name in ranges:
            self.assertIn(name, self.chart("Time by range").text)
        self.assertEqual(self.texts("img"), [])
        self.assertRegex(self.find("#changes").text, r"worse\s+GPU time\s+30 ms\s+40 ms")
        self.assertIn("10% slower", self.find("#overview").text)
        self.filter("copy (64 registers)")
        self.choose("copy (64 registers)")
        self.assertIn("from sampling", self.find("#detail .headline").text)
        self.resize(380)
        self.assert_fits_the_window()


class Ranks(PageTest):
    def save_job(self, name, count, delays, host="node"):
        """Two kernels in each rank, with names as long as PyTorch's. `gemm` takes longer by the rank's delay."""
        ranks = [[with_time(profiled(f"{kernel}<{'float, ' * 40}int>", []), time_us, 10)
                  for kernel, time_us in (("gemm", 2000 + delays.get(rank, 0)), ("norm", 1000 + rank % 7))]
                 for rank in range(count)]
        runs = [{"command": "profile", "rank": rank, "host": f"{host}{rank // 8}", "program": program_of(kernels)}
                for rank, kernels in enumerate(ranks)]
        kernels = [{**kernel, "run": rank} for rank, own in enumerate(ranks) for kernel in own]
        return self.write(name, {"format": "warpbound-report", "version": 1, "devices": [H100], "runs": runs,
                                 "kernels": kernels})

    def test_a_thousand_ranks_make_a_small_page_that_leads_to_the_straggler(self):
        path = self.save_job("job.json", 1024, {700: 900})
        self.open("check", path, "--max-registers", 8, "-o", "all.json", status=1)
        self.assertLess(self.page.stat().st_size, 400_000)
        self.assertEqual(len(self.names()), 2)
        self.assertRegex(self.column("#gate", "Why")[0], "In rank 700 on node87; likewise in 1,023 more")
        self.assertIn("1,024 processes on 128 hosts", self.find("#overview").text)
        self.assertEqual(self.tips("Each rank's kernel time", ".failed .point"), ["rank 700 on node87: 39 ms"])
        self.assertEqual(self.column("#list", "Slowest"), ["1.45×", "1.00×"])

        self.chart("Stragglers").find_element("css selector", ".link").click()
        self.assertEqual(self.facts()["measured"], "2.9 ms")
        self.click("Show all ranks")
        self.assertEqual((self.facts()["measured"], self.facts()["launches"]), ("2 ms", "10,240"))

        keys = [kernel["key"] for kernel in json.loads((self.folder / "all.json").read_text())["kernels"]]
        self.follow_link("#" + keys[2 * 500 + 1])
        self.assertRegex(self.shown(), "^norm")
        self.assertRegex(self.texts("#detail .finding")[0], "^another rankRank 500 on node62 spends 10 ms.*--rank 500")
        self.resize(380)
        self.assert_fits_the_window()

    def test_a_stragglers_host_is_named_to_its_end(self):
        host = "gke-training-europe-west4-a3-highgpu-8g-pool-"
        self.open("analyze", self.save_job("job.json", 16, {9: 900}, host))
        self.assertIn(f"rank 9 on {host}1", self.chart("Stragglers").text)
        self.resize(380)
        self.assert_fits_the_window()

    def test_a_diff_of_few_ranks_leads_to_the_one_that_changed(self):
        self.open("diff", self.save_job("old.json", 4, {}), self.save_job("new.json", 4, {2: 900}))
        self.filter("gemm", "#changes")
        self.assertRegex(self.column("#changes", "What changed")[0], "slower In rank 2 on node0.$")
        self.find("#changes .link").click()
        self.assertEqual((self.facts()["measured"], self.facts()["in the baseline"]), ("2.9 ms", "2 ms"))


class Lines(PageTest):
    def test_a_steps_tree_leads_from_the_users_line_to_its_kernel(self):
        report = copy.deepcopy(recorded_steps()["unfused_norm"])
        for caller in [*(caller for kernel in report["kernels"] for caller in kernel["callers"]),
                       *(operation["caller"] for operation in report["runs"][0]["program"]["step"]["operations"])]:
            caller["source"] = f"{AWKWARD_NAMES[0]} {caller['line']}"
        self.open("analyze", self.write("step.json", report))
        self.assertIn(f"slow_steps.py:23 {AWKWARD_NAMES[0]} 23", self.texts(".best-change p")[0])
        self.assertEqual(self.texts(".line-tree b"), [f"slow_steps.py:{line}" for line in (23, 24, 22, 26)])
        self.assertIn("floor", self.texts(".line-tree summary")[0])
        self.assertEqual(self.texts(".line-tree img"), [])
        for path, label in (("details", "slow_steps.py:23"), ("details details", "aten::mul [16384, 4096] [16384, 1]")):
            summary = self.find(f".line-tree {path} summary")
            self.assertIn(label, summary.text)
            summary.click()
        kernel = self.find(".line-tree .leaf button")
        name = kernel.text
        kernel.click()
        self.assertIn("elementwise_kernel", name)
        self.assertEqual(self.shown(), name)

    def test_a_node_has_its_children_as_soon_as_it_is_opened_and_gets_them_once(self):
        self.open("analyze", self.write("step.json", recorded_steps()["unfused_norm"]))
        closed, opened, *later = self.script("""const node = document.querySelector(".line-tree details");
            return [0, 1, 2, 3].map(() => {
                const children = node.children.length - 1;
                node.firstChild.click();
                return children;
            });""")
        self.assertEqual(closed, 0)
        self.assertGreater(opened, 0)
        self.assertEqual(later, [opened, opened])

    def test_the_keyboard_opens_a_node(self):
        self.open("analyze", self.write("step.json", recorded_steps()["unfused_norm"]))
        self.find(".line-tree summary").send_keys("\n")
        self.assertIn("aten::mul", self.find(".line-tree details details summary").text)
