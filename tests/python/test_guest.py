"""The library is a good guest in Python's process."""
import concurrent.futures
import os
import shutil
import subprocess
import unittest

from harness import DATA, FAKE_DRIVER, needs_nvcc
from python.package import PackageTest

KERNEL = 'extern "C" __global__ void hangs(float* a) { a[threadIdx.x] = 1; }'
# Before each script. state() is all that a guest must leave as it found it.
PRELUDE = """if True:
            import os, pathlib, signal, sys, threading, time, warpbound
            folder = pathlib.Path(sys.argv[1])
            signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.

            def simulate():
                return warpbound.simulate(folder / "k.cu", grid=1, block=32, args=["float[32]"])

            def state():
                try:
                    children = os.waitpid(-1, os.WNOHANG)
                except ChildProcessError:
                    children = None
                signals = [line for line in pathlib.Path("/proc/self/status").read_text().splitlines()
                           if line.startswith(("SigBlk", "SigIgn", "SigCgt"))]
                return (children, signals, os.listdir(folder / "tmp"), os.listdir("/proc/self/fd"), dict(os.environ),
                        os.getcwd())

            def when(condition, action):
                def watch():
                    while not condition():
                        time.sleep(0.01)
                    action()
                threading.Thread(target=watch, daemon=True).start()

            when(lambda: True, lambda: None)  # The C library catches a signal of its own from the first thread on.
"""


class Guest(PackageTest):
    def script(self, text, **env):
        self.write("k.cu", KERNEL)
        (self.folder / "tmp").mkdir(exist_ok=True)
        return self.python("-c", PRELUDE + text, self.folder, env={"TMPDIR": str(self.folder / "tmp"), **env})

    def slow_nvcc(self, seconds):
        """The PATH with a compiler that has a child, says when it has begun to compile, and then fails."""
        path = self.write("bin/nvcc", f"""#!/bin/sh
            case "$*" in *--version*) exit 0;; esac
            sleep {seconds} & echo $! > "{self.folder}/draft" && mv "{self.folder}/draft" "{self.folder}/begun"
            wait; touch "{self.folder}/ended"; exit 1""")
        path.chmod(0o755)
        return f"{path.parent}:{os.environ['PATH']}"

    @unittest.skipUnless(shutil.which("nm"), "nm is not installed")
    def test_it_shows_only_its_entry_points(self):
        library = self.warpbound.calls.library()._name
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "--format=posix", library], text=True)
        self.assertEqual({line.split()[0] for line in symbols.splitlines()},
                         {"warpbound_" + name for name in self.warpbound.calls.SIGNATURES})

    @needs_nvcc
    def test_success_and_failure_print_nothing_and_leave_nothing(self):
        script = """
            before = state()
            str(simulate())
            reading, writing = os.pipe()
            os.write(writing, b"no log")
            os.close(writing)
            (folder / "k.cu").write_text("__global__ void k( {")
            for failing in (simulate, lambda: warpbound.inspect(f"/dev/fd/{reading}")):
                try:
                    failing()
                except warpbound.InputError:
                    print("refused")
            os.close(reading)
            assert state() == before, (before, state())"""
        for compiler in ("nvcc", "nvrtc")[:1 + FAKE_DRIVER.exists()]:
            self.assertEqual(self.script(script, WARPBOUND_COMPILER=compiler), 2 * "refused\n")
            self.assertEqual(self.last_stderr, "")

    def test_no_call_remembers_the_pipes_of_another(self):
        for registers in (32, 64):
            reading, writing = os.pipe()
            os.write(writing, f"ptxas info : Compiling entry function 'k' for 'sm_90'\n"
                              f"ptxas info : Used {registers} registers\n".encode())
            os.close(writing)
            self.assertEqual(self.warpbound.inspect(f"/dev/fd/{reading}").kernels[0].resources.registers, registers)
            os.close(reading)

    def test_ctrl_c_ends_the_compiler_and_its_child_and_removes_their_folder(self):
        self.assertEqual(self.script("""
            before = state()
            when((folder / "begun").exists, lambda: os.kill(os.getpid(), signal.SIGINT))
            try:
                warpbound.inspect(folder / "k.cu", arch=["sm_80", "sm_90"])
            except KeyboardInterrupt:
                assert state() == before, (before, state())
                print(warpbound.occupancy(arch="sm_90", block=256).kernels[0].occupancy.blocks_per_sm)""",
                                     PATH=self.slow_nvcc(600)), "8\n")
        try:
            with open(f"/proc/{int((self.folder / 'begun').read_text())}/stat") as status:
                self.assertEqual(status.read().split()[2], "Z")
        except FileNotFoundError:
            pass

    @needs_nvcc
    @unittest.skipUnless(FAKE_DRIVER.exists(), "built without the CUDA Toolkit")
    def test_ctrl_c_ends_a_worker_whose_kernel_hangs(self):
        self.assertEqual(self.script("""
            before = state()
            threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                warpbound.sweep(folder / "k.cu", grid=8, block=[32, 64], args=["float[64]"], timeout=600)
            except KeyboardInterrupt:
                print(state() == before)""", LD_LIBRARY_PATH=str(FAKE_DRIVER)), "True\n")

    @needs_nvcc
    def test_ctrl_c_ends_a_simulation(self):
        self.assertEqual(self.script("""
            (folder / "k.cu").write_text("__global__ void k(volatile float* a) { while (a[0] >= 0) a[0] += 1; }")
            calls, start = [], time.process_time()

            def interrupt():
                calls.extend(warpbound.calls.FORK_GATE.running)
                os.kill(os.getpid(), signal.SIGINT)

            when(lambda: time.process_time() > start + 0.3, interrupt)  # The compiler's time is its own.
            try:
                simulate()
            except KeyboardInterrupt:
                print(calls[0].error())"""), "it was interrupted\n")

    def test_a_fork_waits_for_other_threads_calls_and_its_child_can_call(self):
        self.assertEqual(self.script("""
            import contextlib

            def compile_and_fail():
                with contextlib.suppress(warpbound.Error):
                    simulate()

            report = warpbound.occupancy(arch="sm_90", block=256)
            threading.Thread(target=compile_and_fail).start()
            while not (folder / "begun").exists():
                time.sleep(0.01)
            if os.fork() == 0:
                report.save(folder / "child.json")
                print((folder / "ended").exists(), warpbound.load(folder / "child.json") == report)
                sys.exit()
            os.wait()
            print(warpbound.occupancy(arch="sm_90", block=256) == report)""", PATH=self.slow_nvcc(0.5)),
                         "True True\nTrue\n")

    def test_threads_get_their_own_answers_and_errors_and_share_a_report(self):
        self.run_program("analyze", DATA / "imports/raw_scaled.csv", "-o", "saved.json")
        shared = self.warpbound.load(self.folder / "saved.json")

        def work(number):
            with self.assertRaisesRegex(self.warpbound.InputError, f"missing{number}.json"):
                self.warpbound.load(f"missing{number}.json")
            shared.save(self.folder / "saved.json")
            return (str(self.warpbound.occupancy(arch="sm_90", block=256, registers=number)), str(shared),
                    self.warpbound.load(self.folder / "saved.json") == shared)

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(work, range(16, 64))), [work(number) for number in range(16, 64)])

    def test_the_hosts_rounding_mode_changes_no_figure_and_is_kept(self):
        self.assertEqual(self.script("""
            import ctypes, platform
            libm, upward = ctypes.CDLL("libm.so.6"), {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]

            def answer():
                return warpbound.occupancy(device="h100", block=96, registers=56, grid=1000).render("json")

            usual = answer()
            libm.fesetround(upward)
            print(answer() == usual, libm.fegetround() == upward)"""), "True True\n")

    def test_a_compiler_whose_status_is_lost_is_not_trusted(self):
        self.assertIn("ignores SIGCHLD", self.script("""
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            try:
                simulate()
            except warpbound.MachineError as error:
                print(error)""", PATH=self.slow_nvcc(0)))
