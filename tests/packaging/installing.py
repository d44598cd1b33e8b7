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
                           "bare": "PerfUtils", "spaced": "PerfUtils::PerfUtils"}, *options)

    def find_packages(self, prefix):
        lines = ["find_package(timetrace 1.0 REQUIRED)", "find_package(PerfUtils REQUIRED)"]
        self.cmake_all_targets(2 * lines, f"-DCMAKE_PREFIX_PATH={prefix}")
