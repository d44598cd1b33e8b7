"""PerfUtils' clients, built against an installed prefix as their own Makefiles build them."""
import os
import re
import sys

import harness

sys.path[:0] = [os.path.dirname(__file__), str(harness.ROOT / "tests/cwrapper")]
import installing  # noqa: E402
import test_perfutils  # noqa: E402

PROGRAMS = harness.ROOT / "tests/cwrapper/programs"
BOTH = """#include <timetrace.h>
#include "PerfUtils/perf_wrapper.h"
#include "PerfUtils/timetrace_wrapper.h"
void plugin(void);
int main(void) {
    TimeTrace_record("new");
    timetrace_record("old");
    plugin();
    timetrace_print();
    TimeTrace_save("no/such/folder");
    return TimeTrace_print() || !*TimeTrace_errorMessage() || computeStatistics(NULL, 0).count;
}
"""
PLUGIN = """#include "PerfUtils/timetrace_wrapper.h"
void plugin(void) { timetrace_record("plugin"); timetrace_print(); }
"""


class Installed(installing.Case):
    @classmethod
    def setUpClass(cls):
        cls.home = cls.lasting_folder()
        cls.include, cls.lib = cls.home / "include", cls.home / "lib"

    def setUp(self):
        super().setUp()
        if not self.lib.exists():
            self.install(self.home)


class Debug(Installed, test_perfutils.Clients):
    flags = ["-O0"]

    def client(self, name):
        program = self.home / name
        if not program.exists():
            compiler = harness.CC + ["-std=gnu99"] if name == "c" else harness.CXX + ["-std=c++0x"]
            flags = [f"-I{self.include}", f"-L{self.lib}", "-lPerfUtils"]
            if name == "mock":
                flags = [f"-I{self.include}/PerfUtils", "-DTESTING", "-fno-access-control",
                         self.lib / "libPerfUtils.a"]
            self.execute(compiler + [*installing.STRICT, *self.flags, *PROGRAMS.glob(f"{name}_client.c*"),
                                     *flags, "-o", program])
        return [program]


class Release(Debug):
    flags = ["-O3", "-DNDEBUG", "-flto"]


class Linking(Installed):
    def test_one_recorder_however_it_is_linked(self):
        (self.folder / "both.c").write_text(BOTH)
        (self.folder / "plugin.c").write_text(PLUGIN)
        cc = harness.CC + ["-std=c2x", f"-I{self.include}", f"-L{self.lib}", f"-Wl,-rpath,{self.lib}"]
        self.execute(cc + ["-shared", "-fPIC", "plugin.c", "-lPerfUtils", "-o", "plugin.so"])
        for plugin in "plugin.c", "./plugin.so":
            for native in "-ltimetrace", "-l:libtimetrace.a", "-lm":
                for libraries in [native, "-lPerfUtils"], ["-lPerfUtils", native]:
                    with self.subTest(plugin=plugin, libraries=libraries):
                        self.execute(cc + ["both.c", plugin, *libraries, "-o", "both"])
                        self.assertEqual(test_perfutils.LINE.findall(self.execute(["./both"]).stdout),
                                         3 * ["new", "old", "plugin"])

    def test_the_layer_brings_no_recorder_beside_the_shared_library(self):
        for source in sorted(PROGRAMS.glob("[ctu]*_client.c*")):
            compiler = harness.CC if source.suffix == ".c" else harness.CXX
            self.execute(compiler + [source, f"-I{self.include}", f"-L{self.lib}",
                                     "-ltimetrace", "-lPerfUtils"])
            self.assertEqual(re.findall(r" [TD] TimeTrace\w+", self.execute(["nm", "a.out"]).stdout), [])

    def test_cmake_gives_a_debug_client_the_mock_clock(self):
        self.check_perfutils_target(["find_package(PerfUtils 0.1.0 EXACT REQUIRED)"],
                                    f"-DCMAKE_PREFIX_PATH={self.home}")

    def test_cmake_knows_the_version_and_needs_no_cxx(self):
        (self.folder / "plugin.c").write_text(PLUGIN + "int main(void) { plugin(); }\n")
        project = self.folder / "CMakeLists.txt"
        project.write_text("cmake_minimum_required(VERSION 3.14)\nproject(user C)\n"
                           "find_package(PerfUtils 0.1 REQUIRED)\n"
                           "add_executable(user plugin.c)\ntarget_link_libraries(user PerfUtils)\n")
        self.execute(["cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={self.home}"])
        self.execute(["cmake", "--build", "out"])
        self.assertIn("ns): plugin", self.execute(["out/user"]).stdout)
        project.write_text(project.read_text().replace("0.1", "0.2"))
        self.assertIn('version "0.2"', self.execute(["cmake", "out"], status=1).stderr)
