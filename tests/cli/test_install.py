import subprocess

from harness import PROGRAM, ProgramTest

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(user CXX)
find_package(warpbound REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE warpbound::models)
if(NOT COMMAND warpbound_check)
  message(FATAL_ERROR "warpbound_check is missing")
endif()
"""
MAIN = """#include <cstdio>
#include "models/occupancy.hpp"
int main() { std::printf("%d", warpbound::residency(warpbound::architecture_named("sm_90"), {256, 64}).blocks); }
"""


class Installation(ProgramTest):
    def call(self, *words):
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def test_a_moved_installation_runs_and_serves_as_a_package(self):
        if "SANITIZE:BOOL=ON" in (PROGRAM.parent.parent / "CMakeCache.txt").read_text():
            self.skipTest("a sanitized library does not link into a plain program")
        self.call("cmake", "--install", PROGRAM.parent.parent, "--prefix", self.folder / "first")
        moved = (self.folder / "first").rename(self.folder / "moved here")
        self.assertIn("4 blocks", self.call(
            moved / "bin/warpbound", "occupancy", "--device", "h100", "--block", "256", "--registers", "64"))
        self.write("user/CMakeLists.txt", PROJECT)
        self.write("user/main.cpp", MAIN)
        self.call("cmake", "-S", "user", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={moved}")
        self.call("cmake", "--build", "built")
        self.assertEqual(self.call(self.folder / "built/user"), "4")
