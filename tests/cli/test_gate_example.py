import shutil
import subprocess

from harness import EXAMPLES, PROGRAM, ROOT, ProgramTest, needs_nvcc


class GateExample(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "cmake", self.folder / "cmake")
        self.source = shutil.copytree(EXAMPLES / "gate", self.folder / "examples/gate")
        self.build = self.folder / "a build"

    def tool(self, *words, succeeds=True):
        result = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode == 0, succeeds, result.stdout + result.stderr)
        return " ".join((result.stdout + result.stderr).split())

    def configure(self, *options, succeeds=True):
        generator = ["-G", "Ninja"] if shutil.which("ninja") else []
        return self.tool("cmake", "-S", self.source, "-B", self.build, *generator,
                         "-DCMAKE_DISABLE_FIND_PACKAGE_warpbound=ON", *options, succeeds=succeeds)

    def gate(self, succeeds):
        self.tool("cmake", "--build", self.build)
        return self.tool("ctest", "--test-dir", self.build, "--verbose", "--no-tests=error", succeeds=succeeds)

    def replace_project(self, body):
        (self.source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\ninclude(../../cmake/WarpboundCheck.cmake)\n" + body)

    @needs_nvcc
    def test_it_passes_until_a_change_costs_a_block(self):
        self.configure(f"-DWARPBOUND_EXECUTABLE={PROGRAM}")
        self.assertIn("Gate passed", self.gate(succeeds=True))

        kernel = self.source / "transpose.cu"
        kernel.write_text(kernel.read_text().replace("kPadding = 0", "kPadding = 1"))
        output = self.gate(succeeds=False)
        self.assertRegex(output, r"failed transpose \(sm_86\) max_lost_blocks .*"
                                 r"shared memory 32,768 to 33,280 bytes: 3 blocks to 2")
        self.assertIn("3 blocks to 2", (self.build / "gate.xml").read_text())

        self.tool("cmake", "--build", self.build, "--target", "transpose_gate_baseline")
        self.assertNotIn(str(self.folder), (self.source / "baseline.json").read_text())
        output = self.gate(succeeds=False)
        self.assertIn("No change in 1 kernel", output)
        self.assertIn("33.3% occupancy, less than 50%", output)

    @needs_nvcc
    def test_an_imported_program_checks_an_object_library(self):
        self.replace_project(f"""set(CMAKE_CUDA_ARCHITECTURES 86)
            project(objects CUDA)
            enable_testing()
            add_executable(warpbound::warpbound IMPORTED)
            set_target_properties(warpbound::warpbound PROPERTIES IMPORTED_LOCATION "{PROGRAM}")
            add_library(kernels OBJECT transpose.cu)
            warpbound_check(TARGET kernels MAX_SHARED_BYTES 16K)""")
        self.configure()
        self.assertIn("32,768 bytes of shared memory, more than 16,384", self.gate(succeeds=False))

    def test_a_misspelt_keyword_stops_the_configuration(self):
        self.replace_project("project(typo NONE)\nadd_custom_target(k)\nwarpbound_check(k MAX_REGSITERS 8)")
        self.assertIn("unknown arguments: MAX_REGSITERS", self.configure(succeeds=False))
