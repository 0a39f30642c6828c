from sample_reports import SavedReportTest, built, timed

LOG = """[1/2] Building CUDA object k.cu.o
ptxas info    : Compiling entry function '_Z5scalePf' for 'sm_90'
ptxas info    : Function properties for _Z5scalePf
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used {} registers, used 0 barriers
"""


class GateTest(SavedReportTest):
    def violations(self, kernels, *flags, status=1):
        report = self.report("check", self.save("new.json", *kernels), *flags, status=status)
        self.assertEqual(report["gate"]["passed"], status == 0)
        return [(each["ruling"], each["rule"], each["message"]) for each in report["gate"]["violations"]]

    def assert_passes(self, kernels, *flags):
        self.assertEqual(self.violations(kernels, *flags, status=0), [])


class Rules(GateTest):
    def test_each_limit_passes_at_its_edge_and_fails_beyond_it(self):
        kernel = built(shared=1024, stack=24, spills=8)
        for rule, edge, beyond, message in [
            ("max_registers", 64, 63, "64 registers, more than 63"),
            ("max_shared_bytes", "1K", 1023, "1,024 bytes of shared memory, more than 1,023"),
            ("max_stack_bytes", 24, 0, "24 bytes of stack, more than 0"),
            ("max_spill_bytes", 8, 0, "8 bytes of spills, more than 0"),
            ("min_occupancy", "50%", 0.51, "50% occupancy, less than 51%; limited by registers"),
            ("min_blocks_per_sm", 4, 5, "4 blocks per SM, fewer than 5"),
        ]:
            with self.subTest(rule):
                flag = "--" + rule.replace("_", "-")
                self.assert_passes([kernel], flag, edge)
                (found,) = self.violations([kernel], flag, beyond)
                self.assertEqual(found[:2], ("failed", rule))
                self.assertIn(message, found[2])

    def test_verdicts_and_share_of_peak(self):
        self.assert_passes([timed(time_us=360)], "--verdicts", "bandwidth,compute", "--min-share-of-peak", "80%")
        found = self.violations([timed()], "--verdicts", "bandwidth,compute", "--min-share-of-peak", "80%")
        self.assertEqual([each[:2] for each in found], [("failed", "verdicts"), ("failed", "min_share_of_peak")])
        self.assertEqual(found[0][2], "latency-bound, not bandwidth or compute")

    def test_an_impossible_launch_fails_with_no_rule_given(self):
        (found,) = self.violations([built(registers=255, block=1024)])
        self.assertEqual(found[:2], ("failed", "launchable"))

    def test_a_missing_figure_does_not_pass(self):
        predicted = {**timed(), "time_us": None}
        for kernel, flags in [
            (built(stack=8, spills=None), ["--max-spill-bytes", 100]),
            (built(registers=None), ["--min-occupancy", "1%"]),
            (built(registers=None), ["--launchable"]),
            (built(block=None), ["--min-blocks-per-sm", 1]),
            (built(), ["--verdicts", "compute"]),
            (predicted, ["--min-share-of-peak", "1%"]),
            (built(), ["--max-slowdown", "5%"]),
            (built(registers=None), []),
        ]:
            with self.subTest(flags):
                self.assertEqual([found[0] for found in self.violations([kernel], *flags)], ["undecided"])

    def test_no_kernel_does_not_pass(self):
        self.assertEqual(self.violations([]), [("undecided", None, "the input has no kernel")])

    def test_a_bare_number_above_one_is_no_share(self):
        self.assertIn("for percent write 50%", self.error("check", self.save("a.json", built()), "--min-occupancy", 50))


class Baselines(GateTest):
    def against(self, *kernels):
        return "--baseline", self.save("old.json", *kernels)

    def test_a_lost_block_fails_and_more_registers_alone_do_not(self):
        self.assert_passes([built(registers=64)], *self.against(built(registers=57)))
        self.assertEqual(self.violations([built(registers=72)], *self.against(built())),
                         [("failed", "max_lost_blocks", "registers 64 to 72: 4 blocks to 3")])
        self.assert_passes([built(registers=72)], *self.against(built()), "--max-lost-blocks", 1)

    def test_without_a_block_size_lost_warps_count(self):
        (found,) = self.violations([built(registers=40, block=None)], *self.against(built(registers=32, block=None)))
        self.assertEqual(found[2], "registers 32 to 40: 64 warps per SM to 48 at the best block size")

    def test_a_new_spill_fails_and_an_old_one_does_not(self):
        self.assert_passes([built(stack=8, spills=8)], *self.against(built(stack=8, spills=8)))
        for spills in (8, None):
            (found,) = self.violations([built(stack=8, spills=spills)], *self.against(built()))
            self.assertEqual(found[:2], ("failed", "max_new_spill_bytes"))

    def test_time_allows_for_the_noise(self):
        self.assert_passes([timed(time_us=1100, spread=0.2)], *self.against(timed(spread=0.2)))
        (found,) = self.violations([timed(time_us=1100)], *self.against(timed()))
        self.assertIn("10% slower (1 ms to 1.10 ms; allowed are 3% and 1% of noise)", found[2])

    def test_what_cannot_be_compared_does_not_pass(self):
        for kernel, baseline, message in [
            (built(), timed(), "the baseline gives a measured time and the input does not"),
            (timed(cache="cold"), timed(), "a warm L2"),
            (built(block=None), built(), "the same --block"),
            (built("other"), built(), "the baseline has none of these kernels"),
        ]:
            with self.subTest(message):
                (found,) = self.violations([kernel], *self.against(baseline))
                self.assertEqual(found[0], "undecided")
                self.assertIn(message, found[2])
        other_gpu = self.write("other.json", self.save("old.json", timed()).read_text().replace('"h100"', '"h200"'))
        self.assertIn("timed on h200", self.violations([timed()], "--baseline", other_gpu)[0][2])

    def test_an_output_may_not_replace_the_baseline(self):
        flags = self.against(built())
        self.assertIn("would replace", self.error("check", self.save("a.json", built()), *flags, "-o", "old.json"))


class Policies(GateTest):
    def policy(self, **contents):
        return "--policy", self.write("policy.json", contents)

    def test_a_pattern_overrides_the_general_rule_and_the_flag(self):
        gemm = built("_Z", registers=128, demangled="void blas::gemm_tile<float>(float*)")
        policy = self.policy(rules=[{"kernels": "gemm_*", "max_registers": 128}, {"max_registers": 64}])
        self.assert_passes([gemm, built()], *policy)
        self.assertEqual([found[2] for found in self.violations([gemm, built()], *policy, "--max-registers", 32)],
                         ["64 registers, more than 32"])

    def test_an_exemption_covers_only_its_rules_and_shows_its_reason(self):
        policy = self.policy(rules=[{"max_spill_bytes": 0}],
                             exemptions=[{"kernels": "fft", "rules": ["max_spill_bytes"], "reason": "faster so"}])
        path = self.save("a.json", built("fft", stack=8, spills=8))
        self.assertIn("8 bytes of spills, more than 0 (exempt: faster so)", self.text("check", path, *policy))
        self.assertIn("Gate failed", self.text("check", path, *policy, "--max-stack-bytes", 0, status=1))

    def test_a_rule_that_matches_no_kernel_fails(self):
        policy = self.policy(rules=[{"kernels": ["saxpy", "sxapy"], "max_registers": 64},
                                    {"arch": "sm_80", "max_registers": 64}])
        self.assertEqual([found[2] for found in self.violations([built("saxpy")], *policy)],
                         ["the rule for 'sxapy' matches no kernel; did you mean 'saxpy'?",
                          "the rule for '*' on sm_80 matches no kernel."])

    def test_mistakes_are_named(self):
        path = self.save("a.json", built())
        for contents, message in [
            ({"rules": [{"max_regsters": 1}]}, "rule 1: unknown key 'max_regsters'; did you mean 'max_registers'?"),
            ({"exemptions": [{"kernels": "k"}]}, 'exemption 1: it needs a "reason"'),
            ({"rules": [{"kernels": "k"}]}, "it sets no limit"),
            ({"rules": [{"verdicts": ["latnecy"]}]}, "did you mean 'latency'?"),
            ({"rules": [{"max_registers": None, "max_stack_bytes": 0}]}, "'max_registers' is null"),
            ({"max_registers": 64}, 'belongs inside "rules"'),
            ({"version": 2, "future": 1}, "it needs a newer warpbound"),
            ({}, 'it has no "rules"'),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.error("check", path, *self.policy(**contents)))


class Inputs(GateTest):
    def test_logs_launch_files_and_reports_are_checked_together(self):
        log = self.write("build.log", LOG.format(72))
        launches = self.write("launches.json", [{"name": "described", "grid": 64, "block": 128, "registers": 96}])
        text = self.text("check", log, launches, self.save("saved.txt", built(registers=80)), "--device", "h100",
                         "--max-registers", 64, status=1)
        for registers in (72, 96, 80):
            self.assertIn(f"{registers} registers, more than 64", text)

    def test_a_log_is_a_baseline_too(self):
        old, new = self.write("old.log", LOG.format(64)), self.write("new.log", LOG.format(72))
        self.assertIn("registers 64 to 72: 4 blocks to 3",
                      self.text("check", new, "--baseline", old, "--block", 256, status=1))

    def test_an_unreadable_input_fails_the_gate(self):
        report = self.report("check", self.write("a.log", LOG.format(8)), self.write("b.so", b"\x7fELF"), status=2)
        self.assertFalse(report["gate"]["passed"])

    def test_a_flag_that_no_input_heeds_is_refused(self):
        self.assertIn("--block is for binaries", self.error("check", self.save("a.json", built()), "--block", 64))
