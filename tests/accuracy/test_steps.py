"""Advice on PyTorch steps that were recorded on an H100, beside the gains that their cures measured there."""
import copy
import random

from harness import ProgramTest
from sample_reports import recorded_steps

# The finding, the lines at fault, and the gain of the cure.
FAULTS = {
    "unfused_norm": ("fusion", [22, 23, 24], 4.13),
    "no_tensor_cores": ("tensor_cores", [34], 5.56),
    "odd_vocabulary": ("odd_sizes", [44], 4.27),
    "attention_by_hand": ("attention", [54, 55], 8.78),
    "unfused_optimizer": ("unfused_optimizer", [66], 2.01),
    "pageable_batch": ("host_transfers", [76], 2.71),
    "loop_over_rows": ("python_loop", [88], 8.38),
    "slow_backward": ("better_operator", [98], 2.13),
    "image_tower": ("needless_copies", [59], 1.93),
    "feed_forward": ("fusion", [107], 2.64),
    "llama_decode": ("tiny_launches", [27], 2.98),
    "llama_eager": ("fusion", [28], 1.23),
}


class Steps(ProgramTest):
    def program(self, name):
        return self.report("analyze", self.write("step.json", recorded_steps()[name]))["runs"][0]["program"]

    def test_the_first_finding_has_the_line_and_about_the_gain(self):
        for name, (fault, lines, gain) in FAULTS.items():
            with self.subTest(name):
                first = self.program(name)["findings"][0]
                self.assertEqual(first["id"], fault)
                self.assertIn(first["location"]["line"], lines)
                self.assert_near(first["speedup"], gain, 0.25)

    def test_operators_with_faster_relatives(self):
        for name, fault, words in (("best_matches", "better_operator", "topk"), ("add_positions", "fp64", "float32"),
                                   ("collect_outputs", "needless_copies", "cat them once"),
                                   ("llama_compiled", "attention", "is_causal")):
            messages = {each["id"]: each["message"] for each in self.program(name)["findings"]}
            self.assertIn(words, messages[fault])

    def test_a_step_that_keeps_the_gpu_busy_is_advised_no_graph(self):
        findings = self.program("llama_eager")["findings"]
        self.assertEqual([each["id"] for each in findings], ["fusion", "unfused_optimizer"])

    def test_a_step_with_nothing_wrong_is_told_so(self):
        self.assertEqual(self.program("nothing_wrong")["findings"], [])
        self.assertIn("Nothing to change", self.text("analyze", "step.json"))

    def test_lines_add_up_to_the_step_and_come_first(self):
        program = self.program("llama_eager")
        step, lines = program["step"], program["lines"]
        self.assert_near(sum(line["step_us"] for line in lines), step["time_us"] - step["idle_time_us"], 0.01)
        norm = next(line for line in lines if line["module"] == "LlamaRMSNorm")
        self.assertGreater(norm["step_us"], 5 * norm["floor_us"])
        self.assertEqual(norm["verdict"], "bandwidth")
        for form in ("text", "markdown"):
            text = self.text("analyze", "step.json", "--format", form)
            self.assertRegex(text, r"(?s)ms a step, 9\d% of it on the GPU.*hf_llama.py:28.*LlamaMLP.Linear.*nvjet")

    def test_a_damaged_step_is_judged_or_refused(self):
        chance = random.Random(1)
        for name in [*FAULTS][:10]:
            report = copy.deepcopy(recorded_steps()[name])
            for operation in report["runs"][0]["program"]["step"]["operations"]:
                part = chance.choice([operation, *operation["reads"][:1], *operation["writes"][:1], *operation["work"]])
                key = chance.choice(list(part))
                part[key] = chance.choice([None, type(part[key])()]) if key != "kind" else "wait"
            for form in ("text", "html"):
                self.assertIn("a step", self.text("analyze", self.write("step.json", report), "--format", form))
