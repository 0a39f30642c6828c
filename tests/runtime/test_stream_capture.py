"""The simulated runtime keeps the rules of stream capture that CUDA's programming guide gives."""
import subprocess

from harness import DATA, ProgramTest, needs_runtime

SOURCE = DATA / "programs/capture_rules.cu"
UNSUPPORTED, INVALIDATED = "cudaErrorStreamCaptureUnsupported", "cudaErrorStreamCaptureInvalidated"
WORKED = ["cudaSuccess", "cudaSuccess", "3"]


@needs_runtime
class Rules(ProgramTest):
    def build(self, *flags):
        subprocess.run(["nvcc", "-g", "-cudart", "shared", *flags, SOURCE, "-o", self.folder / "rules"], check=True)

    def output_of(self, name):
        return self.run_program("profile", "--no-gpu", "./rules", name).stdout.split()

    def test_a_forbidden_call_fails_and_so_does_the_capture(self):
        self.build()
        for name, expected in {"device": [UNSUPPORTED, INVALIDATED, "1"], "stream": [UNSUPPORTED, INVALIDATED, "1"],
                               "allocation": [UNSUPPORTED, INVALIDATED, "1"], "thread": [UNSUPPORTED, INVALIDATED, "1"],
                               "event": ["cudaErrorCapturedEvent", INVALIDATED, "1"],
                               "legacy": ["cudaErrorStreamCaptureImplicit", INVALIDATED, "1"],
                               "unjoined": ["cudaSuccess", "cudaErrorStreamCaptureUnjoined", "1"],
                               "nothing": WORKED, "beside": WORKED, "relaxed": WORKED, "local": WORKED}.items():
            with self.subTest(name):
                self.assertEqual(self.output_of(name)[:3], expected)

        line = 1 + ["// the wait" in text for text in SOURCE.read_text().splitlines()].index(True)
        self.assertIn(f"capture_rules.cu:{line} made the capture of a graph fail", " ".join(self.output_of("device")))

    def test_the_default_stream_of_a_thread_can_be_captured(self):
        self.build("--default-stream=per-thread")
        self.assertEqual(self.output_of("default")[:3], WORKED)
        self.assertEqual(self.output_of("legacy")[:3], WORKED)
