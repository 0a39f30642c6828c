import json
import re
import shutil
import subprocess
import unittest

from harness import PROGRAM, ProgramTest, verdict_of

BUILD = PROGRAM.parent.parent
SETTINGS = (BUILD / "CMakeCache.txt").read_text()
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


@unittest.skipIf("WARPBOUND_SANITIZE:BOOL=ON" in SETTINGS, "a sanitized build needs the sanitizers' runtime")
class Installation(ProgramTest):
    def call(self, *words):
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def check_installation(self, prefix):
        report = self.call(prefix / "bin/warpbound", "analyze", "--no-gpu", "--format", "json",
                           prefix / "share/doc/warpbound/examples/launches.json", "--only", "copy_float")
        self.assertEqual(verdict_of(json.loads(report)["kernels"][0]), ("latency", "memory_latency"))
        for path in ("warpbound/report.schema.json", "warpbound/devices/h100.json", "zsh/site-functions/_warpbound",
                     "bash-completion/completions/warpbound", "fish/vendor_completions.d/warpbound.fish"):
            self.assertGreater((prefix / "share" / path).stat().st_size, 1000)
        library = "lib/warpbound/libwarpbound_inject.so"
        self.assertEqual((prefix / library).exists(), (BUILD / library).exists())

    def package(self, generator, pattern):
        if "HAS_STATIC_RUNTIME:INTERNAL=1" not in SETTINGS or re.search(r"WARPBOUND_\w+_LIBRARY:.*\.so", SETTINGS):
            self.skipTest("packages need the static libraries")
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        (package,) = self.folder.glob(pattern)
        return package

    def test_a_moved_installation_runs_and_serves_as_a_package(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        moved = (self.folder / "first").rename(self.folder / "moved here")
        self.check_installation(moved)
        self.write("user/CMakeLists.txt", PROJECT)
        self.write("user/main.cpp", MAIN)
        compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", SETTINGS).group(1)
        self.call("cmake", "-S", "user", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={moved}",
                  f"-DCMAKE_CXX_COMPILER={compiler}")
        self.call("cmake", "--build", "built")
        self.assertEqual(self.call(self.folder / "built/user"), "4")

    @unittest.skipUnless(shutil.which("readelf"), "readelf is not installed")
    def test_the_tarball_needs_only_glibc(self):
        self.call("tar", "-xf", self.package("TGZ", "*.tar.gz"))
        (program,) = self.folder.glob("warpbound-*/bin/warpbound")
        self.check_installation(program.parent.parent)
        links = self.call("readelf", "--dynamic", program, *program.parent.parent.glob("lib/warpbound/*.so"))
        needed = set(re.findall(r"Shared library: \[(ld-|\w+)", links))
        self.assertTrue({"libc"} <= needed <= {"libc", "libm", "libdl", "librt", "libpthread", "ld-"}, needed)
        self.assertNotIn("PATH)", links)

    @unittest.skipUnless(shutil.which("dpkg-deb"), "dpkg is not installed")
    def test_the_debian_package(self):
        package = self.package("DEB", "*.deb")
        self.assertRegex(self.call("dpkg-deb", "--field", package, "Depends"), r"^libc6 \(>= 2\.\d+\)$")
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_installation(self.folder / "root/usr")
