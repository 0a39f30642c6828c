"""The interposer, in a small host program, against stand-ins for CUPTI and for the libraries that call it."""
import os
import pathlib
import platform
import shutil
import subprocess
import tempfile
import unittest

from harness import BUILD, TESTS, build_settings

HOST = BUILD / "tests/interposer_host"
SOURCES = TESTS / "analyzer/profiler/interposer"
CALLERS = {
    "plt": ["-Wl,-z,lazy"],
    "no_plt": ["-fno-plt"],
    "relro": ["-Wl,-z,now,-z,relro"],
    "table": ["-DWITH_TABLE"],
}
CLAIMS = {
    "subscribe": "cuptiSubscribe",
    "subscribe_v2": "cuptiSubscribe_v2",
    "activity": "cuptiActivityRegisterCallbacks",
    "profiler": "cuptiProfilerInitialize",
}


def reached(function="cuptiSubscribe", major=13, arguments="1,2,3,4"):
    return [f"{function}.{major}({arguments})", str(major)]


def real_cupti():
    nvcc = shutil.which("nvcc")
    root = pathlib.Path(nvcc).resolve().parent.parent if nvcc else None
    return root and next((path for folder in ("lib", "lib64", "extras/CUPTI/lib64")
                          for path in (root / folder).glob("libcupti.so.*")), None)


@unittest.skipUnless(shutil.which("cc"), "no C compiler is installed")
class Interposer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = pathlib.Path(folder.name)
        # 12 is laid out as old linkers do it: with the classic hash table, and its symbols on a page of code.
        for major, layout in ((12, "--hash-style=sysv,-z,noseparate-code"), (13, "--hash-style=gnu")):
            cupti = f"libcupti.so.{major}"
            cls.build(cupti, "mock_cupti.c", f"-DMAJOR={major}", f"-Wl,-soname,{cupti},--default-symver,{layout}")
            for name, flags in CALLERS.items():
                cls.build(f"{name}{major}.so", "caller.c", cupti, *flags)

    @classmethod
    def build(cls, name, source, *flags):
        subprocess.run(["cc", "-shared", "-fPIC", "-o", name, SOURCES / source, *flags, "-ldl",
                        "-Wl,--enable-new-dtags"], cwd=cls.folder, check=True)

    def steps(self, *steps):
        result = subprocess.run([HOST, *steps], env={**os.environ, "LD_LIBRARY_PATH": str(self.folder)},
                                capture_output=True, text=True, timeout=120, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.split()

    def test_every_claim_of_a_library_that_was_there_first(self):
        for caller in CALLERS:
            for binding in ("lazy", "now"):
                for call, function in CLAIMS.items():
                    with self.subTest(caller=caller, binding=binding, call=call):
                        self.assertEqual(self.steps(f"{binding}={caller}13.so", "start", f"call={call}"),
                                         ["aside", *reached(function)])

    def test_a_pointer_in_a_table(self):
        self.assertEqual(self.steps("now=table13.so", "start", "call=from_table"), ["aside", *reached()])

    def test_a_caller_that_is_loaded_later_needs_no_watch(self):
        for caller in CALLERS:
            with self.subTest(caller=caller):
                self.assertEqual(self.steps("now=libcupti.so.13", "start", f"now={caller}13.so", "call=subscribe"),
                                 ["aside", *reached()])

    def test_each_major_version_keeps_its_own_callers(self):
        for caller in CALLERS:
            with self.subTest(caller=caller):
                self.assertEqual(
                    self.steps("now=libcupti.so.13", "start", f"now={caller}12.so", "watch", "call=subscribe",
                               f"now={caller}13.so", "watch", "call=subscribe"),
                    ["aside", *reached(major=12), "aside", *reached(major=13)])

    def test_dlsym(self):
        self.assertEqual(self.steps("now=libcupti.so.13", "start", "dlsym=cuptiSubscribe_v2"),
                         ["aside", *reached("cuptiSubscribe_v2", arguments="0,0,0,0")])

    @unittest.skipUnless(platform.machine() == "x86_64", "dlsym is diverted only on x86-64")
    def test_dlsym_in_a_cupti_that_no_watch_has_seen(self):
        once = ["now=libcupti.so.12", "dlsym=cuptiSubscribe", "close"]
        self.assertEqual(self.steps("start", *once, *once), 2 * ["aside", *reached(major=12, arguments="0,0,0,0")])

    def test_dlsym_still_knows_its_caller(self):
        self.assertEqual(self.steps("start", "now=plt12.so", "watch", "call=next"), ["aside", *reached(major=12)])

    def test_a_question_is_no_claim(self):
        self.assertEqual(self.steps("lazy=plt13.so", "call=version", "start", "call=version"),
                         2 * reached("cuptiGetVersion"))

    def test_an_earlier_claim_is_seen_where_calls_are_bound_lazily(self):
        self.assertEqual(self.steps("lazy=plt13.so", "call=activity", "start"),
                         [*reached("cuptiActivityRegisterCallbacks"), "aside"])
        self.assertEqual(self.steps("start", "lazy=plt12.so", "call=subscribe", "watch", "watch"),
                         [*reached(major=12), "aside"])

    def test_watching_does_nothing_before_the_start(self):
        self.assertEqual(self.steps("now=plt13.so", "watch", "call=subscribe"), reached())

    def test_pages_keep_their_protection(self):
        look = f"protections={self.folder.name}"
        before, after = self.steps("now=relro12.so", "now=relro13.so", look, "start", look)
        self.assertIn("r--p", before)
        self.assertEqual(before, after)

    def test_pages_that_cannot_be_written_are_left_alone(self):
        output = self.steps("now=relro13.so", "forbid", "start", "call=subscribe", "dlsym=cuptiSubscribe")
        if "unsupported" in output:
            self.skipTest("this system has no seccomp filters")
        self.assertEqual(output, reached() + reached(arguments="0,0,0,0"))

    def test_loading_and_forking_beside_the_watch(self):
        if "WARPBOUND_SANITIZE:BOOL=ON" in build_settings():
            self.skipTest("ASan's allocator may be locked in a forked child")
        self.assertEqual(self.steps("start", "churn=relro12.so"), ["children=20"])

    @unittest.skipUnless(real_cupti(), "CUPTI is not installed")
    def test_the_real_cupti_gives_the_answers_that_it_gives_without_us(self):
        for function in ("cuptiSubscribe", "cuptiActivityRegisterCallbacks"):  # These refuse null arguments politely.
            with self.subTest(function=function):
                load, call = f"now={real_cupti()}", f"dlsym={function}"
                self.assertEqual(self.steps(load, "start", call), ["aside", *self.steps(load, call)])
