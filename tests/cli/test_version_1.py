"""Files of format version 1 must open, whole, in every release. Never change them."""
import json

from harness import DATA, ProgramTest, verdict_of

FILES = DATA / "version_1"


class StoredFiles(ProgramTest):
    def assert_holds(self, now, stored, path):
        if isinstance(stored, dict):
            for key, value in stored.items():
                self.assert_holds(now[key], value, f"{path}.{key}")
        elif isinstance(stored, list):
            self.assertEqual(len(now), len(stored), path)
            for item, value in zip(now, stored):
                self.assert_holds(item, value, path)
        else:
            self.assertEqual(now, stored, path)

    def test_a_report(self):
        stored = json.loads((FILES / "report.json").read_text())
        now = self.report("report", FILES / "report.json")
        for key in ("devices", "kernels"):
            self.assert_holds(now[key], stored[key], key)
        self.assertEqual(verdict_of(self.kernel("analyze", FILES / "report.json")), ("latency", "memory_latency"))

    def test_a_profile(self):
        stored = json.loads((FILES / "profile.json").read_text())
        del stored["format"], stored["version"]
        self.assert_holds(self.report("devices", FILES / "profile.json")["devices"][0], stored, "profile")

    def test_a_launch_file(self):
        self.assert_holds(self.kernel("analyze", FILES / "launches.json", "--device", "h100"), {
            "name": "copy", "time_us": 223, "resources": {"registers": 16, "static_shared_bytes": 1024, "barriers": 1},
            "launch": {"grid": [262144, 1, 1], "dynamic_shared_bytes": 512, "carveout_bytes": 132 * 1024},
            "declared": {"bytes": 2**29, "written_bytes": 2**28, "flops": 0, "bytes_in_flight": 4}}, "launch")

    def test_a_policy(self):
        self.assertIn("No kernel has so few.", self.text(
            "check", FILES / "report.json", "--policy", FILES / "policy.json", "-v"))
