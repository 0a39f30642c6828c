"""The shapes in which PyTorch and its neighbours have written their traces."""
import gzip
import json

from harness import ProgramTest

V100 = {"id": 0, "name": "Tesla V100-SXM2-16GB", "computeMajor": 7, "computeMinor": 0, "numSms": 80}
ARGUMENTS = {"device": 0, "registers per thread": 80, "shared memory": 6400, "grid": [1024, 1, 1], "block": [256, 1, 1]}


def event(name="fold", time_us=379, start_us=1000, **more):
    return {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": start_us, "dur": time_us,
            "args": ARGUMENTS, **more}


class Shapes(ProgramTest):
    def read(self, contents, *words):
        return self.report("analyze", self.write("trace", contents), *words)

    def test_all_give_the_same_launch(self):
        bare = json.dumps([event(cat="Kernel", tid="stream 7")])
        whole = json.dumps({"traceEvents": [event()], "traceName": "PATH"})
        details = "regs:80 static_shared:6400 dynamic_shared:0 grid:1024,1,1 block:256,1,1 occ_pct:37.5"
        for name, contents in {
                "bare": bare, "compressed": gzip.compress(bare.encode()), "last comma": bare[:-1] + ",\n]",
                "lone event": bare[1:-1], "excerpt": bare[1:-1] + ",\n",
                "UTF-16": whole.encode("utf-16"), "marked UTF-8": whole.encode("utf-8-sig"),
                "no numbers": whole.replace('"device"', '"a": inf, "b": -nan, "c": N/A, "device"'),
                "Windows path": whole.replace("PATH", r"C:\Users\u\run"),
                "raw bytes": whole.encode().replace(b"PATH", b"\xff\x01\xe4"),
                "numbers as text": [event(ts="1000", dur="379", args={**ARGUMENTS, "grid": "[1024, 1, 1]"})],
                "XLA": [event(cat=None, args={"kernel_details": details})]}.items():
            (kernel,) = self.read(contents, "--device", "v100")["kernels"]
            self.assertEqual((kernel["time_us"], kernel["launch"]["grid"], kernel["occupancy"]["blocks_per_sm"]),
                             (379, [1024, 1, 1], 3), name)

    def test_the_gpu_under_its_old_and_new_keys(self):
        old = {"id": 0, "name": V100["name"], "major": 7, "minor": 0, "multi_processor_count": 80}
        for properties in ({"deviceProperties": [V100]}, {"computeProperties": [old]}):
            self.assertEqual(self.read({**properties, "traceEvents": [event()]})["devices"][0]["sm_count"], 80)

    def test_what_is_left_out_stays_unknown(self):
        (kernel,) = self.read({"deviceProperties": [V100], "traceEvents": [event(args={})]})["kernels"]
        self.assertEqual((kernel["time_us"], kernel["launch"]["block"], kernel["resources"]["registers"]),
                         (379, None, None))
        self.assertIsNone((kernel["occupancy"] or {}).get("blocks_per_sm"))

    def test_another_vendors_gpu_is_no_hopper(self):
        trace = {"deviceProperties": [{**V100, "name": "AMD Instinct MI250X", "computeMajor": 9, "warpSize": 64}],
                 "traceEvents": [event()]}
        (kernel,) = self.read(trace)["kernels"]
        self.assertEqual((kernel["time_us"], kernel["arch"]), (379, None))
        self.assertIn("AMD Instinct", self.error("analyze", "trace", "--device", "h100"))

    def test_a_collectives_waits_are_one_row(self):
        events = [event("ncclDevKernel_AllGather", time_us, 10_000 * step)
                  for step, time_us in enumerate((240, 250, 790))]
        (kernel,) = self.read({"deviceProperties": [V100], "traceEvents": events})["kernels"]
        self.assertEqual((kernel["time_us"], kernel["bottleneck"]["verdict"]), (250, "unknown"))
        self.assertIn("collective", json.dumps(kernel))

    def test_the_counter_mode_gives_counters_and_its_made_up_durations_are_no_times(self):
        def counted(name, **metrics):
            return {"ph": "X", "cat": "cuda_profiler_range", "name": name, "pid": 0, "ts": 0, "dur": 900,
                    "args": metrics}
        share = ".avg.pct_of_peak_sustained_elapsed"
        events = [counted("bare", **{"dram__bytes_read.sum": 4096}),
                  counted("full", **{"gpu__time_duration.sum": 250e3, "dram__throughput" + share: 91,
                                     "sm__throughput" + share: 12})]
        report = self.report("analyze", self.write("t.json", {"traceEvents": events}))
        bare, full = report["kernels"]
        self.assertEqual((bare["time_us"], bare["counters"]["dram_bytes_read"]), (None, 4096))
        self.assertEqual((full["time_us"], full["bottleneck"]["limiter"]), (250, "dram"))
        self.assertIn("counter mode", report["runs"][0]["notes"][0])

    def test_only_a_copy_of_pinned_memory_is_called_pinned(self):
        for memories, label in (("Pinned -> Device", "GPU, pinned:"), ("Managed -> Device", "GPU, managed memory:"),
                                ("Unknown -> Device", "GPU:"), ("Pageable -> Managed", "GPU, pageable:")):
            events = [{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "ts": 20, "dur": 5},
                      {"ph": "X", "cat": "gpu_memcpy", "name": f"Memcpy HtoD ({memories})",
                       "pid": 0, "ts": 0, "dur": 9}]
            self.assertIn(label, self.text("analyze", self.write("t.json", events)))

    def test_what_is_missing_is_said(self):
        bare = json.dumps([event(), event(dur=None)])
        self.assertEqual(len(self.read(bare[:-1] + ",")["runs"][0]["unread"]), 2)
        self.assertIn("cut short", self.error("analyze", self.write("trace", bare[:-20])))


class Stacks(ProgramTest):
    def test_kernels_have_their_function_module_and_operator_in_both_passes(self):
        def on_host(category, name, start_us, time_us, thread=1, **arguments):
            return event(name, time_us, start_us, cat=category, pid=9, tid=thread, args=arguments)

        events = []
        for step in range(5):
            at, sequence = 10_000 * step, {"Sequence number": step}
            events += [
                on_host("python_function", "train.py(7): step", at, 9000),
                on_host("python_function", "nn.Module: Linear_0", at + 10, 500),
                on_host("python_function", "torch/nn/modules/linear.py(130): forward", at + 20, 400),
                on_host("python_function", "<built-in function linear>", at + 30, 300),
                on_host("cpu_op", "aten::linear", at + 40, 200, **{"Input Dims": [[4, 8], [8, 8], []]}),
                on_host("cpu_op", "aten::mm", at + 50, 100, **sequence),
                on_host("cuda_runtime", "cudaLaunchKernel", at + 60, 10, correlation=2 * step + 1),
                on_host("cpu_op", "autograd::engine::evaluate_function: MmBackward0", at + 1000, 500, 2, **sequence),
                on_host("cpu_op", "aten::mm", at + 1010, 100, 2),
                on_host("cuda_runtime", "cudaLaunchKernel", at + 1020, 10, 2, correlation=2 * step + 2),
                event("forth", 100, at + 100, args={**ARGUMENTS, "correlation": 2 * step + 1}),
                event("back", 200, at + 1100, args={**ARGUMENTS, "correlation": 2 * step + 2})]
        report = self.report("analyze", self.write("trace", {"deviceProperties": [V100], "traceEvents": events}))
        place = {"file": "train.py", "line": 7, "function": "step", "source": None, "module": "Linear"}
        self.assertEqual([kernel["callers"] for kernel in report["kernels"]], [
            [{**place, "operator": "aten::mm", "shapes": [], "backward": True, "total_us": 1000}],
            [{**place, "operator": "aten::linear", "shapes": [[4, 8], [8, 8]], "backward": False, "total_us": 500}]])
        program = report["runs"][0]["program"]
        self.assertEqual((program["step"]["count"], program["step"]["time_us"]), (5, 10_000))
        self.assertEqual(program["findings"], [], "recording stacks is what slowed the host")
