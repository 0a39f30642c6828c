"""Files as people save them, and outputs that cannot be written."""
import json
import os
import shutil
import subprocess

from harness import DATA, EXAMPLES, PROGRAM, ProgramTest

LAUNCH = {"grid": 65536, "block": [256], "registers": 32, "bytes": 2**30, "flops": 0, "bytes_in_flight": 16}


def as_people_save(document):
    """The same document in other spellings."""
    text = json.dumps(document, indent=2)
    typed = "// mine\n" + text.replace("\n}", ", /* last */\n}")
    shouted = json.dumps({key.upper(): value for key, value in document.items()})
    return [typed.replace("\n", "\r\n").encode("utf-8-sig"), typed.encode("utf-16"), typed.encode("utf-16-le"),
            typed.encode("utf-16-be"), typed.replace("\n", "\r").encode(), f"\n\n{shouted}\n\n".encode()]


class Inputs(ProgramTest):
    def test_launch_files_as_people_save_them(self):
        clean = self.report("analyze", self.write("clean.json", LAUNCH))["kernels"]
        typed = ('// mine\r\n{"Grid": "64K", "block": [256,], "registers": "32", "bytes": "1GiB", "flops": 0,'
                 ' "bytes-in-flight": 1.6e1,}')
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertEqual(self.report("analyze", self.write("typed.json", typed.encode(encoding)))["kernels"], clean)

    def test_wide_text_needs_none_of_the_c_librarys_converters(self):
        hide = 'for d in /usr/lib*/gconv /usr/lib/*/gconv; do [ ! -d $d ] || mount -t tmpfs none $d || exit; done; "$@"'
        hidden = ["unshare", "-rm", "sh", "-c", hide, "sh"]
        if not shutil.which("unshare") or subprocess.call([*hidden, "true"], stderr=subprocess.DEVNULL) != 0:
            self.skipTest("the converters cannot be hidden")
        log = DATA / "inspect/logs/powershell_utf16le_bom.log"
        self.assertEqual(subprocess.check_output([*hidden, PROGRAM, "inspect", log], text=True),
                         self.run_program("inspect", log).stdout)

    def test_a_file_of_another_kind_is_not_taken_for_faulty_json(self):
        for path in (EXAMPLES / "kernels.cu", DATA / "inspect/logs/nvrtc.log", DATA / "imports/raw_scaled.csv"):
            self.assertIn(f"{path.name}: it is not JSON", self.error("report", path))

    def test_bad_files_name_the_cause(self):
        for contents, cause in (({**LAUNCH, "gird": 1}, "unknown key 'gird'; did you mean 'grid'?"),
                                ([LAUNCH, {**LAUNCH, "args": ["flot=1"]}], "launch 2: args: 'flot=1': unknown type"),
                                ('{"grid": 1,\n"grid": 2}', "line 2: the key 'grid' stands twice"),
                                ('{\n"grid": ', "line 2"), ("", "empty"), ("[" * 999, "nested"), ("[]", "no launch"),
                                ({**LAUNCH, "bytes": "1,5"}, "decimal point")):
            self.assertIn(cause, self.error("analyze", self.write("bad.json", contents)))
        self.assertIn("absent.json: No such file", self.error("analyze", "absent.json"))

    def test_bad_profiles_name_the_cause(self):
        profile = json.loads((EXAMPLES / "tesla_c2050.json").read_text())
        for change, cause in (({"sm_cont": 1}, "did you mean 'sm_count'"), ({"sm_count": 0}, "'sm_count' must be more"),
                              ({"dram": {}}, "dram.peak_gb_per_s")):
            self.assertIn(cause, self.error("devices", self.write("p.json", {**profile, **change})))

    def test_profiles_and_policies_as_people_save_them(self):
        for words, clean in ((("devices",), EXAMPLES / "tesla_c2050.json"),
                             (("check", DATA / "version_1/report.json", "--policy"), DATA / "version_1/policy.json")):
            for contents in as_people_save(json.loads(clean.read_text())):
                self.assertEqual(self.report(*words, self.write("saved.json", contents)), self.report(*words, clean))

    def test_a_wrong_value_names_its_line(self):
        check = ("check", self.write("l.json", LAUNCH), "--policy")
        for words, text, cause in (
                (("analyze",), '[{"grid": [1, 2,], // "a": 1,\n"args": [\n"int=1",\n"int=x"]}]', "line 4: launch 1"),
                (("analyze",), '{"name": "a:{,", "defines": {},\r\n/* [\r\n*/ "gird": 1}', "line 3: unknown key"),
                (("analyze",), '[{},\n{"bytes": 1, "written_bytes": 2}]', "line 2: launch 2: the written bytes"),
                (("devices",), '{"dram": {\n"bytes": 1,\n"read_gb_per_s": "1,5"}}', "line 3: dram: read_gb_per_s"),
                (check, '{"rules": [{"max_registers": 1},\n{"arch": "sm_90",\n"min_occupancy": 50}]}', "line 3"),
                (("devices",), '{"arch": "sm_90", "sm_clock_mhz": 1,\n"SM_count": 0}', "line 2: 'sm_count' must"),
                (("devices",), '{\n"sm_clock_mhz": "1.15G"}', "line 2: sm_clock_mhz: '1.15G' has a suffix"),
                (("analyze",), '{\n"time_us": "1.5m"}', "line 2: time_us: '1.5m' has a suffix"),
                (("analyze",), '{\n"flops": "2B"}', "line 2: flops: '2B' has an unknown suffix"),
                (("analyze",), '{"grid": [1,5],\n"time_us": 1,5}', "line 2: write numbers with a decimal point"),
                (("analyze",), '# mine\n{}', "line 1: a comment begins with //"),
                (check, '{"exemptions": [\n{"kernels": "k"}]}', "line 2: exemption 1: it needs")):
            self.assertIn(f"bad.json: {cause}", self.error(*words, self.write("bad.json", text)))

    def test_a_comment_that_reads_like_a_table_is_still_a_comment(self):
        launch = self.write("l.json", "// name, id, kernel name, grid\n" + json.dumps(LAUNCH))
        self.assertEqual(self.kernel("analyze", launch)["resources"]["registers"], 32)

    def test_every_kind_of_input_may_come_through_a_pipe(self):
        for path in (DATA / "version_1/report.json", DATA / "version_1/launches.json", DATA / "imports/details.csv",
                     DATA / "imports/pytorch_trace.json.gz"):
            piped = subprocess.run([PROGRAM, "diff", path, "-"], input=path.read_bytes(), capture_output=True)
            self.assertRegex(piped.stdout, rb"^No change in \d+ kernel", piped.stderr)

    def test_a_file_that_is_no_program_is_not_given_to_a_shell(self):
        self.write("text", "touch ran").chmod(0o755)
        subprocess.run([PROGRAM, "profile", "--", "./text"], cwd=self.folder, capture_output=True)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_over_the_limit_is_refused_unread(self):
        os.truncate(self.write("huge.json", "{"), 3 << 30)
        self.assertIn("limit of 2 GiB", self.error("analyze", "huge.json"))

    def test_awkward_paths_are_only_paths(self):
        folder = """it's "a" $(touch ran) `touch ran`; größe"""
        self.run_program("analyze", self.write(f"{folder}/l.json", LAUNCH), "-o", f"{folder}/r .json")
        self.assertEqual(self.kernel("report", f"{folder}/r .json")["resources"]["registers"], 32)
        self.assertEqual([path.name for path in self.folder.iterdir()], [folder])


class Outputs(ProgramTest):
    def into(self, output, *words):
        result = subprocess.run([PROGRAM, *words], stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        return result.returncode, result.stderr

    def test_a_full_disk_is_an_error_and_the_other_outputs_are_kept(self):
        with open("/dev/full", "w") as full:
            for words in (("--help",), ("schema",), ("devices", "-o", self.folder / "kept.json")):
                status, message = self.into(full, *words)
                self.assertEqual(status, 3)
                self.assertIn("No space left", message)
        self.assertTrue(self.report("report", "kept.json")["devices"])

    def test_a_closed_pipe_is_quiet_and_keeps_the_exit_status(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        self.assertEqual(self.into(writing, "devices"), (0, ""))
        (self.folder / "pipe.json").symlink_to("/dev/stdout")
        self.assertEqual(self.into(writing, "devices", "-o", self.folder / "pipe.json"), (0, ""))
        self.assertEqual(self.into(writing, "check", self.write("l.json", LAUNCH), "--max-registers", "1"), (1, ""))

    def test_an_output_is_written_whole_or_not_at_all(self):
        launch, old = self.write("l.json", LAUNCH), self.write("out.json", "old")
        limited = subprocess.run(["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", PROGRAM, "analyze", launch, "-o", old],
                                 capture_output=True, check=False)
        self.assertEqual((limited.returncode, old.read_text()), (3, "old"))
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"l.json", "out.json"})
        self.assertIn("cannot write", self.error("analyze", launch, "-o", "absent/out.json"))
        self.assertIn("would replace the input", self.error("analyze", launch, "-o", launch))
