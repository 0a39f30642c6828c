"""Reads real Python frames and PyTorch operators, with no GPU. WARPBOUND_PYTHONS names more Pythons, like PATH."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import textwrap
import unittest

PROBE = pathlib.Path(os.environ["WARPBOUND"]).parents[1] / "tests/libcallers_probe.so"
PYTHONS = [sys.executable, *filter(None, os.environ.get("WARPBOUND_PYTHONS", "").split(":"))]
FIND_TORCH = "import importlib.util as u; assert u.find_spec('torch')"
WITH_TORCH = [python for python in PYTHONS
              if subprocess.run([python, "-c", FIND_TORCH], capture_output=True, check=False).returncode == 0]
START = f"import ctypes; probe = ctypes.CDLL({str(PROBE)!r}); probe.probe_take.restype = ctypes.c_char_p"


@unittest.skipUnless(PROBE.exists(), "this build has no library that Python can load")
class Callers(unittest.TestCase):
    def launches(self, python, script, name="script.py"):
        """Each launch gets the comment at the end of its line as `mark`."""
        lines = [START, *textwrap.dedent(script).splitlines(),
                 "import sys; sys.stdout.buffer.write(probe.probe_take())"]
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, name)
            path.write_text("\n".join(lines), encoding="utf-8")
            done = subprocess.run([python, path], capture_output=True, check=False, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        result = json.loads(done.stdout)
        self.assertEqual(result["notes"], [])
        for launch in filter(None, result["launches"]):
            self.assertEqual(launch["file"], str(path))
            launch["mark"] = lines[launch["line"] - 1].partition("# ")[2]
        return result["launches"]

    def test_a_launch_has_the_innermost_line_of_the_users(self):
        for python in PYTHONS:
            with self.subTest(python):
                launches = self.launches(python, """
                    import json
                    def often():
                        probe.probe_launch()  # often
                    def generate():
                        yield probe.probe_launch()  # generator
                    for _ in range(100):
                        often()
                    list(generate())
                    json.JSONEncoder(default=probe.probe_launch).encode(b"")  # through a library
                    """, "träning 模型.py")
                self.assertEqual([each["mark"] for each in launches],
                                 ["often"] * 100 + ["generator", "through a library"])
                self.assertEqual(launches[0]["function"], "often")

    def test_it_needs_neither_the_interpreters_lock_nor_a_python_thread(self):
        for python in PYTHONS:
            with self.subTest(python):
                launches = self.launches(python, """
                    libc, thread = ctypes.PyDLL(None), ctypes.c_ulong()
                    libc.pthread_create(ctypes.byref(thread), None, probe.probe_launch, None)
                    libc.pthread_join(thread, None)
                    ctypes.PyDLL(probe._name).probe_launch()  # locked
                    import threading
                    def work():
                        for _ in range(500):
                            probe.probe_launch()  # thread
                    threads = [threading.Thread(target=work) for _ in range(4)]
                    [each.start() for each in threads], [each.join() for each in threads]
                    """)
                self.assertIsNone(launches[0])
                self.assertEqual([each["mark"] for each in launches[1:]], ["locked"] + ["thread"] * 2000)

    @unittest.skipUnless(WITH_TORCH, "no Python has PyTorch")
    def test_operators_have_shapes_and_a_backward_pass_has_the_forward_lines(self):
        for python in WITH_TORCH:
            with self.subTest(python):
                first, second, *backward, listed, unwatched = self.launches(python, """
                    import torch
                    class Block(torch.nn.Module):
                        def __init__(self):
                            super().__init__()
                            self.up, self.down = torch.nn.Linear(8, 16), torch.nn.Parameter(torch.ones(4, 16))
                        def forward(self, x):
                            h = self.up(x)  # up
                            return h @ self.down.t()  # down
                    block, x = Block(), torch.ones(2, 3, 8)
                    block(x).sum().backward()
                    expected, block.down.grad = block.down.grad, None
                    probe.probe_watch(1)
                    block(x).sum().backward()
                    assert torch.equal(expected, block.down.grad)
                    torch._foreach_add_([x.bfloat16(), torch.ones(1, 2, 1, 2, 1, 2)], 1)  # list
                    torch.ones(2, 2).to_sparse().neg(), torch.ones(2, device="meta") + 1
                    probe.probe_watch(0)
                    torch.mm(x[0], x[0].t())  # unwatched
                    """)
                self.assertEqual((first["mark"], first["operator"], first["name"], first["shapes"], first["backward"]),
                                 ("up", "aten::linear", "aten::addmm", [[2, 3, 8], [16, 8], [16]], False))
                self.assertIn(first["module"], ("Block.Linear", None) if "3.10" in python else ("Block.Linear",))
                self.assertEqual(second["inputs"][0]["storage"], first["outputs"][0]["storage"])
                self.assertEqual((second["inputs"][1]["contiguous"], second["inputs"][1]["bytes"]), (False, 256))
                self.assertEqual([(each["mark"], each["backward"], each["number"]) for each in backward],
                                 [("down", True, second["number"])] * 2 + [("up", True, first["number"])])
                self.assertEqual([(each["type"], each["bytes"]) for each in listed["outputs"]],
                                 [("bfloat16", 96), ("float32", 32)])
                self.assertEqual((unwatched["mark"], unwatched["operator"]), ("unwatched", None))
