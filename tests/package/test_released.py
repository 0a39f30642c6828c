"""Programs written against the headers and the CMake package of release 0.1.0 keep working."""
import concurrent.futures
import os
import re

from harness import TESTS, InstalledTest, build_settings

RELEASED = TESTS / "released"
COMPILER = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", build_settings()).group(1)
HEADERS = {header: (includes.split(), names.split()) for header, includes, names in
           re.findall(r"^(\w+):([^;]*);(.*(?:\n +.*)*)", (RELEASED / "headers.txt").read_text(), re.M)}


def names_seen_through(header):
    includes, names = HEADERS[header]
    return set(names).union(*map(names_seen_through, includes))


class Released(InstalledTest):
    def test_a_program_that_calls_into_every_header_builds_and_runs(self):
        sources = "".join(path.read_text() for path in RELEASED.glob("*.cpp"))
        self.assertEqual(set(re.findall(r'#include "models/(\w+)\.hpp"', sources)), set(HEADERS))
        self.call("cmake", "-S", RELEASED, "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.install()}",
                  f"-DCMAKE_CXX_COMPILER={COMPILER}")
        self.call("cmake", "--build", "built")
        self.assertRegex(self.call(self.folder / "built/user"), r"^(\d\d+) of \1 checks hold")

    def test_each_header_alone_gives_all_the_names_that_it_gave(self):
        self.assertEqual(len(HEADERS), 42)
        include = self.install() / "include/warpbound"

        def compile_with(header):
            uses = "".join(f"using warpbound::{name};\n" for name in sorted(names_seen_through(header)))
            source = self.write(f"{header}.cpp", f'#include "models/{header}.hpp"\n{uses}')
            self.call(COMPILER, "-std=c++20", "-fsyntax-only", "-I", include, source)

        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_with, HEADERS))
