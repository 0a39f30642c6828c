"""What remains after a signal, and how often a profiled program gets one."""
import fcntl
import json
import os
import pathlib
import pty
import re
import signal
import subprocess
import sys
import termios
import time
import unittest

from harness import DATA, FAKE_DRIVER, PROGRAM, ProgramTest, needs_nvcc

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
needs_toolkit = unittest.skipUnless(FAKE_DRIVER.exists(), "built without the CUDA Toolkit")

# Like nvcc, it has children and files of its own. Unlike nvcc, it never ends and takes no hint.
STUBBORN_TOOL = """#!/bin/sh
trap '' INT TERM HUP
mkdir -p "$TMPDIR/deep/er" && touch "$TMPDIR/deep/er/file"
sh -c 'sleep 60 & touch "$STARTED"; wait' &
wait
"""

# Writes a byte to the file for each signal delivered, which Python's own handlers would merge.
COUNTER = """
import os, signal, sys
if sys.argv[1:] == ["apart"]:
    os.setpgid(0, 0)
signal.set_wakeup_fd(os.open("got", os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK))
for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
    signal.signal(each, lambda *_: None)
signal.signal(signal.SIGUSR2, lambda *_: os._exit(7))
open(os.environ["STARTED"], "w").close()
while True:
    signal.pause()
"""

# Leaves what the injected library would, if it were killed while it saves for the second time.
SAVER = """
import json, os, shutil, signal, sys
settings = json.loads(os.environ["WARPBOUND_PROFILE_SETTINGS"])
name = f"warpbound-host-1-{settings['run_tag']}.json"
shutil.copy(sys.argv[1], f"{settings['folder']}/{name}")
open(f"{settings['folder']}/.{name}.1.warpbound-draft", "w").close()
open(os.environ["STARTED"], "w").close()
signal.pause()
"""


class SignalTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.started = self.folder / "started"
        self.addCleanup(lambda: [os.kill(process, signal.SIGKILL) for process in self.processes()])

    def processes(self):
        """All that descend from this test's commands, by the variable that they inherit."""
        found = []
        for entry in pathlib.Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"STARTED={self.started}\0".encode() in entry.read_bytes():
                    found.append(int(entry.parent.name))
            except OSError:
                continue
        return found

    def wait_until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def start(self, *words, env=None, terminal=None, ignored=(), until=None):
        def prepare():
            for each in (*ENDING, signal.SIGCHLD):
                signal.signal(each, signal.SIG_IGN if each in ignored else signal.SIG_DFL)
            if terminal:
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.started.unlink(missing_ok=True)
        environment = {**os.environ, **self.environment, "TMPDIR": str(self.temporary), "STARTED": str(self.started),
                       "WARPBOUND_CACHE": str(self.folder / "cache"), **(env or {})}
        process = subprocess.Popen([PROGRAM, *map(str, words)], cwd=self.folder, env=environment,
                                   stdin=terminal or subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL, start_new_session=True, preexec_fn=prepare)
        self.wait_until(lambda: (until or self.started.exists)() or process.poll() is not None)
        self.assertIsNone(process.returncode)
        return process

    def assert_nothing_is_left(self):
        self.assertEqual((self.processes(), list(self.temporary.iterdir())), ([], []))


class Cleanup(SignalTest):
    def interrupt(self, *words, signals=ENDING, **options):
        for each in signals:
            for send in (os.kill, os.killpg):
                with self.subTest(signal=each, by=send.__name__):
                    process = self.start(*words, "-o", "out.json", **options)
                    send(process.pid, each)
                    self.assertEqual(process.wait(30), -each)
                    self.assert_nothing_is_left()
                    self.assertEqual(list(self.folder.glob("*out.json*")), [])

    def with_tool(self, name):
        self.write(f"toolkit/bin/{name}", STUBBORN_TOOL).chmod(0o755)
        toolkit = self.folder / "toolkit"
        return {"PATH": f"{toolkit}/bin:{os.environ['PATH']}", "CUDA_HOME": str(toolkit), "WARPBOUND_COMPILER": ""}

    def test_compilers_in_several_threads(self):
        source = self.write("src/k.cu", "__global__ void k() {}")
        self.interrupt("inspect", source, "--arch", "sm_80", "--arch", "sm_90", env=self.with_tool("nvcc"))
        self.assertTrue(source.exists(), "the link to its folder was followed")

    def test_the_tools_that_read_recordings(self):
        for tool in ("ncu", "nsys"):
            recording = self.write(f"k.{tool}-rep", "NVR")
            self.interrupt("analyze", recording, env=self.with_tool(tool), signals=[signal.SIGTERM])

    def test_a_compiler_that_is_killed_is_no_fault_of_the_source(self):
        environment = self.with_tool("nvcc")
        self.write("toolkit/bin/nvcc", "#!/bin/sh\nkill -KILL $$\n")
        message = self.error("inspect", self.write("k.cu", "__global__ void k() {}"), "--arch", "sm_90", status=3,
                             env=environment)
        self.assertIn("nvcc was killed by signal 9", message)

    @needs_nvcc
    def test_nvcc_itself(self):
        source = self.write("k.cu", "#include <regex>\n__global__ void k() {}")
        self.interrupt("inspect", source, "--arch", "sm_90", signals=[signal.SIGINT],
                       until=lambda: len(self.processes()) > 2)

    @needs_nvcc
    @needs_toolkit
    def test_a_worker_whose_kernel_hangs(self):
        self.write("k.cu", 'extern "C" __global__ void hangs() {}')
        launch = self.write("l.json", {"source": "k.cu", "grid": 1, "block": 32, "args": []})
        self.interrupt("analyze", launch, "--timeout", 60,
                       env={"LD_LIBRARY_PATH": str(FAKE_DRIVER), "WARPBOUND_COMPILER": "nvrtc"})

    def test_the_sorted_events_of_a_long_trace(self):
        events = [{"ph": "X", "cat": "kernel", "name": "k", "ts": 10 * index, "dur": 5,
                   "args": {"grid": [1, 1, 1], "block": [32, 1, 1], "stream": 7}} for index in range(150_000)]
        self.interrupt("analyze", self.write("trace.json", json.dumps({"traceEvents": events})),
                       signals=[signal.SIGTERM], until=lambda: any(self.temporary.iterdir()))

    def test_a_signal_that_was_ignored_stays_so(self):
        process = self.start("inspect", self.write("k.cu", "__global__ void k() {}"), "--arch", "sm_90",
                             env=self.with_tool("nvcc"), ignored=[signal.SIGHUP])
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(30), -signal.SIGTERM)


@needs_toolkit
class ProfiledProgram(SignalTest):
    def start_counter(self, *words, **options):
        self.write("got", "")
        self.expected = []
        return self.start("profile", "--", sys.executable, "-c", COUNTER, *words, **options)

    def expect(self, process, each):
        """A second signal, sent to warpbound alone, shows that it has dealt with the first."""
        got = self.folder / "got"
        self.expected += [each, signal.SIGUSR1]
        self.wait_until(lambda: len(got.read_bytes()) >= len(self.expected) - 1)
        # Of two that are pending, the lower number is taken first, so USR1 could overtake TERM.
        status = pathlib.Path(f"/proc/{process.pid}/status")
        self.wait_until(lambda: not re.search(r"ShdPnd:\s*0*[1-9a-f]", status.read_text()))
        process.send_signal(signal.SIGUSR1)
        self.wait_until(lambda: got.read_bytes().endswith(bytes([signal.SIGUSR1])))
        self.assertEqual(list(got.read_bytes()), self.expected)

    def finish(self, process):
        process.send_signal(signal.SIGUSR2)
        self.assertEqual(process.wait(30), 7)
        self.assertEqual(list((self.folder / "got").read_bytes()), [*self.expected, signal.SIGUSR2])
        self.assert_nothing_is_left()

    def test_each_signal_arrives_once_however_it_is_sent(self):
        process = self.start_counter()
        for each in ENDING:
            for send in (os.killpg, os.kill):
                send(process.pid, each)
                self.expect(process, each)
        for each_process in self.processes():  # as systemd and Slurm do
            os.kill(each_process, signal.SIGTERM)
        self.expect(process, signal.SIGTERM)
        self.finish(process)

    def test_from_a_terminal(self):
        for words in ((), ("apart",)):
            keyboard, terminal = pty.openpty()
            process = self.start_counter(*words, terminal=terminal)
            os.close(terminal)
            os.write(keyboard, b"\x03")
            self.expect(process, signal.SIGINT)
            os.close(keyboard)  # Only the session's leader is told of a hang-up.
            self.expect(process, signal.SIGHUP)
            self.finish(process)

    def test_its_status_is_kept_where_children_are_ignored(self):
        self.finish(self.start_counter(ignored=[signal.SIGCHLD]))

    def test_a_program_that_dies_of_it_leaves_nothing(self):
        for send in (os.kill, os.killpg):
            process = self.start("profile", "--lines", "sh", "-c", ': > "$STARTED"; exec sleep 60')
            send(process.pid, signal.SIGTERM)
            self.assertEqual(process.wait(30), -signal.SIGTERM)
            self.assert_nothing_is_left()

    def test_its_report_is_still_written_and_its_draft_removed(self):
        process = self.start("profile", "--output-dir", "ranks", "-o", "out.json", sys.executable, "-c", SAVER,
                             DATA / "version_1/report.json")
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.wait(30), -signal.SIGTERM)
        self.assertTrue(self.report("report", "out.json")["kernels"])
        self.assertEqual([file.suffix for file in (self.folder / "ranks").iterdir()], [".json"])
