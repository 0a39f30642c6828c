import importlib.util
import json
import os
import shutil
import unittest

from sample_reports import AWKWARD_NAMES, SavedReportTest, built, profiled, program_of, timed

HAS_BROWSER = shutil.which("chromium") and shutil.which("chromedriver") and importlib.util.find_spec("selenium")


def start_browser():
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1500,1100"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


@unittest.skipUnless(HAS_BROWSER, "chromium, chromedriver or selenium is not installed")
class Page(SavedReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def open(self, *words, status=0):
        self.run_program(*words, "-o", "page.html", status=status)
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get((self.folder / "page.html").as_uri())

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
        self.assertEqual(urls, {(self.folder / "page.html").as_uri()})

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def names(self):
        return self.texts("#table td:first-child")

    def click(self, text):
        self.browser.find_element("xpath", f"//button[contains(., '{text}')]").click()

    def test_sort_filter_and_open_a_kernel(self):
        counted = {**timed("copy_slow", 2000), "experiments": [{"blocks_per_sm": 2, "sms": 132, "time_us": 3900}],
                   "counters": {"warp_cycles": 100, "stall_memory": 80}}
        self.open("analyze", self.save("a.json", timed("copy_fast", 360), built("unrun"), counted, timed("scale", 900)))
        self.click("Time")
        self.assertEqual(self.names(), ["copy_slow", "scale", "copy_fast", "unrun"])
        self.click("Time")
        self.assertEqual(self.names(), ["copy_fast", "scale", "copy_slow", "unrun"])
        self.click("bandwidth-bound")
        self.assertEqual(self.names(), ["copy_fast"])
        self.click("bandwidth-bound")
        self.find("#filter").send_keys("COPY")
        self.assertEqual(self.names(), ["copy_fast", "copy_slow"])

        self.find("#table tbody tr").click()
        self.assertEqual(self.texts("#detail h2, #detail .headline .pill"), ["copy_fast", "bandwidth-bound: DRAM"])
        self.find("#table tbody tr:last-child").click()
        self.assertLessEqual({"Little's Law", "Roofline", "Time against occupancy", "Occupancy against block size",
                              "Occupancy against registers", "Occupancy against shared memory", "Stall reasons"},
                             set(self.texts("#detail figcaption")))
        self.assertNotIn("NaN", self.find("#detail").get_attribute("innerHTML"))

        from selenium.webdriver import ActionChains
        ActionChains(self.browser).move_to_element(self.find("[data-tip^=experiments]")).perform()
        self.assertEqual(self.find("#tooltip").text, "experiments\n2 blocks (25%): 3.9 ms")

    def test_names_stay_text(self):
        names = [*AWKWARD_NAMES[:-1], "/*scripts*/ /*styles*/"]
        self.open("check", self.save("a.json", *map(built, names)), "--max-registers", 8, status=1)
        self.assertEqual(self.names(), names)
        self.assertEqual(self.texts("img"), [])
        self.assertEqual(self.texts(".tile > :first-child"), [f"{len(names)}limited by registers"])
        self.assertIn("Gate failed", self.find("#outcomes").text)

    def test_a_program_shows_its_ranges_and_what_changed(self):
        def save(name, launches):
            sampled = {**profiled("copy", ["step", AWKWARD_NAMES[0]], launches), "counter_source": "sampled",
                       "counters": {"duration_us": 1000, "dram_bytes_read": 3e9, "dram_bytes_written": 0}}
            kernels = [sampled, profiled("copy", ["step"], registers=32)]
            overhead = {"run_us": 1.1e6, "held_us": 1e5}
            return self.save(name, *kernels, run={"program": program_of(kernels, overhead=overhead)})

        self.open("diff", save("old.json", 20), save("new.json", 30))
        self.assertEqual(self.names(), ["copy (64 registers)", "copy (32 registers)"])
        self.assertEqual(self.texts("#table .clipped"), [AWKWARD_NAMES[0], "step"])
        self.assertEqual(self.texts("#outcomes .scopes td:nth-child(2)"), ["step", AWKWARD_NAMES[0]])
        self.assertEqual(self.texts("img"), [])
        self.assertRegex(self.find("#outcomes").text, r"(?s)worse\s+GPU time.*10% slower")
        self.find("#table tbody tr").click()
        self.assertIn("from sampling", self.find("#detail .headline").text)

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
        self.assertEqual(self.texts("#detail h2"), ["k block=512 registers=128"])

    def test_devices_show_their_curves_in_both_themes(self):
        self.open("devices")
        self.assertIn("bytes in flight per SM", self.texts("#devices svg text"))
        before = self.find("body").value_of_css_property("background-color")
        self.click("Light / dark")
        self.assertNotEqual(self.find("body").value_of_css_property("background-color"), before)

    def test_ten_thousand_kernels_are_all_reachable_but_not_all_drawn(self):
        self.open("analyze", self.save("a.json", *[built(f"k{index}_", 16 + index % 200) for index in range(10000)]))
        drawn = len(self.names())
        self.assertLess(drawn, 500)
        self.browser.execute_async_script("""const scroller = document.getElementById("scroller");
            scroller.addEventListener("scroll", () => arguments[0]());
            scroller.scrollTop = scroller.scrollHeight;""")
        self.assertGreater(len(self.names()), drawn)
        self.find("#filter").send_keys("k9999_")
        self.assertEqual(self.names(), ["k9999_"])
