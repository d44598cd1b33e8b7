"""What the package checks share."""
import os
import pathlib
import tempfile

import harness

VERSION = os.environ["VERSION"]
JOBS = os.environ.get("JOBS", "1")
STRICT = ["-Wall", "-Wextra", "-Werror"]
HELLO = '#include <timetrace.h>\nint main(void) { TimeTrace_record("hi %d", 7); return TimeTrace_print(); }\n'
OLD_HELLO = """#include <TimeTrace.h>
#include "PerfUtils/Cycles.h"
int main() { PerfUtils::TimeTrace::record("hi %d", 7); PerfUtils::TimeTrace::print(); }
"""
OLD_C_HELLO = """#include "PerfUtils/timetrace_wrapper.h"
int main(void) { timetrace_record("hi %d", 7); timetrace_print(); }
"""
MOCKED = """#include <Cycles.h>
int main() {
    PerfUtils::Cycles::mockTscValue = 977;
    printf("%s\\n", PerfUtils::Cycles::rdtsc() == 977 ? "mock" : "real");
}
"""


class Case(harness.Case):
    @classmethod
    def lasting_folder(cls):
        folder = tempfile.TemporaryDirectory(prefix="timetrace-test-")
        cls.addClassCleanup(folder.cleanup)
        return pathlib.Path(folder.name)

    def make(self, *arguments, source=None, **options):
        """Runs make in `source`, or on the checkout's own build. The real ldconfig is never run."""
        place = ["-C", source] if source else ["-C", harness.ROOT, f"BUILD={os.environ['BUILD']}"]
        return self.execute(["make", f"-j{JOBS}", *place, "LDCONFIG=", *arguments], timeout=900, **options)

    def install(self, prefix, *arguments, **options):
        self.make("install", f"PREFIX={prefix}", *arguments, **options)
        return prefix

    def says_hi(self, program, **options):
        self.assertIn("ns): hi 7\n", self.execute([program], **options).stdout)

    def has_traced_main(self, program):
        self.execute([program], env={"TIMETRACE_OUTPUT": "traced.ttrace"})
        self.assertRegex(self.timetrace("print", "traced.ttrace").stdout, r"(?s)begin main\n.*hi 7\n.*end main")

    def build_hello(self, *flags, compiler=harness.CC):
        (self.folder / "hello.c").write_text(HELLO)
        self.assertEqual(self.execute(compiler + ["hello.c", *STRICT, *flags, "-o", "hello"]).stderr, "")
        self.says_hi("./hello")
        return self.execute(["readelf", "-d", "hello"]).stdout

    def cmake(self, lines, programs, *options):
        """Builds a project of hello.c and old.cc, and runs its programs."""
        (self.folder / "hello.c").write_text(HELLO)
        (self.folder / "old.cc").write_text(OLD_HELLO)
        links = [f"add_executable({name} {'old.cc' if 'PerfUtils' in target else 'hello.c'})\n"
                 f"target_link_libraries({name} {target})" for name, target in programs.items()]
        (self.folder / "CMakeLists.txt").write_text(
            "\n".join(["cmake_minimum_required(VERSION 3.14)", "project(user C CXX)", *lines, *links, ""]))
        self.execute(["cmake", "-S.", "-Bout", *options])
        self.execute(["cmake", "--build", "out", "-j", JOBS], timeout=900)
        for name in programs:
            self.says_hi(f"out/{name}")

    def cmake_all_targets(self, lines, *options):
        self.cmake(lines, {"usual": "timetrace::timetrace", "archive": "timetrace::static",
                           "bare": "PerfUtils", "spaced": "PerfUtils::PerfUtils",
                           "traced": "timetrace::functions"}, *options)
        self.has_traced_main("out/traced")

    def check_perfutils_target(self, lines, *options, build_types=("Debug", "Release")):
        """In a project of C++ alone, and of an older C++ than the headers need."""
        (self.folder / "mocked.cc").write_text(MOCKED)
        (self.folder / "CMakeLists.txt").write_text("\n".join(
            ["cmake_minimum_required(VERSION 3.14)", "project(user CXX)", "set(CMAKE_CXX_STANDARD 98)",
             "add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-access-control>)", *lines,
             "add_executable(bare mocked.cc)", "target_link_libraries(bare PerfUtils)",
             "add_executable(spaced mocked.cc)", "target_link_libraries(spaced PerfUtils::PerfUtils)", ""]))
        for build_type in build_types:
            self.execute(["cmake", "-S.", f"-B{build_type}", f"-DCMAKE_BUILD_TYPE={build_type}", *options])
            self.execute(["cmake", "--build", build_type, "-j", JOBS], timeout=900)
            for program in "bare", "spaced":
                self.assertEqual(self.execute([f"{build_type}/{program}"]).stdout,
                                 "mock\n" if build_type == "Debug" else "real\n")

    def find_packages(self, prefix):
        lines = ["find_package(timetrace 1.0 REQUIRED)", "find_package(PerfUtils REQUIRED)"]
        self.cmake_all_targets(2 * lines, f"-DCMAKE_PREFIX_PATH={prefix}")
