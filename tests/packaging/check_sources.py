"""Whole builds of the last commit, away from the checkout."""
import os
import re
import shutil
import sys

import harness

sys.path.insert(0, os.path.dirname(__file__))
import installing  # noqa: E402

NAME = f"timetrace-{installing.VERSION}"
URL = harness.ROOT.as_uri()
CAUSES = """#include <unistd.h>
static void spin(void) { for (volatile int i = 0; i < 50000000; i++) {} }
static void nap(void) { usleep(1000); }
int main(void) { spin(); nap(); }
"""


class Sources(installing.Case):
    def unpack(self):
        self.execute(["tar", "xf", harness.BUILD / f"{NAME}.tar.gz"])
        return self.folder / NAME

    def shared_and_static(self, prefix, compiler):
        flags = [f"-I{prefix}/include", f"-L{prefix}/lib", "-ltimetrace"]
        self.assertIn("libtimetrace", self.build_hello(*flags, f"-Wl,-rpath,{prefix}/lib", compiler=compiler))
        self.assertIn("no dynamic section", self.build_hello(*flags, "-static", compiler=compiler))
        self.assertEqual(self.execute([prefix / "bin/timetrace", "--version"]).stdout.split(),
                         ["timetrace", installing.VERSION])

    def finds_causes(self, command):
        """Function tracing and `run --all` together, with that command's hooks."""
        (self.folder / "causes.c").write_text(CAUSES)
        flags = self.execute([command, "flags", "--link"]).stdout.split()
        self.execute(harness.CC + ["-g", "causes.c", *flags, "-o", "causes"])
        refusals = self.execute([command, "run", "--all", "./causes"]).stderr
        text = self.execute([command, "print", "timetrace.ttrace"]).stdout
        self.assertRegex(text, r"(?s)begin nap\n.*usleep waited .*in nap.*end nap")
        if "samples are not taken" not in refusals or "libdw" in refusals:
            self.assertIn("sample in spin (causes.c:2) < main", text)

    def test_the_tarball_needs_only_a_c_compiler_and_honours_flags(self):
        source, traps = self.unpack(), self.folder / "traps"
        traps.mkdir()
        for tool in "python3", "c++", "g++", "git", "cmake", "perl", "pkg-config":
            (traps / tool).write_text(f"#!/bin/sh\ntouch {traps}/sprung\nexit 1\n")
            (traps / tool).chmod(0o755)
        before = sorted(source.rglob("*"))
        prefix = self.install(self.folder / "prefix", "BUILD=build", "CFLAGS=-O0 -frecord-gcc-switches",
                              "LDFLAGS=-Wl,-z,now", source=source,
                              env={"PATH": f"{traps}:{os.environ['PATH']}"})
        self.assertFalse((traps / "sprung").exists())
        for path in "bin/timetrace", "lib/libtimetrace.so":
            self.assertRegex(self.execute(["readelf", "-dSW", prefix / path]).stdout,
                             r"(?s)\.GCC\.command\.line.*BIND_NOW")
        self.use_as_perfutils_tree(source)
        self.make("clean", f"DESTDIR={prefix}", source=source)
        self.assertEqual(sorted(source.rglob("*")), before)
        self.shared_and_static(prefix, harness.CC)
        self.finds_causes(prefix.rename(self.folder / "moved") / "bin/timetrace")

    def test_a_clone_builds_with_musl(self):
        self.execute(["git", "clone", "-q", "--depth=1", URL, "clone"])
        # Debian's musl-gcc has no kernel headers of its own.
        kernel = self.folder / "kernel"
        kernel.mkdir()
        triplet = self.execute(["gcc", "-print-multiarch"]).stdout.strip()
        for folder in "linux", "asm-generic", f"{triplet}/asm":
            (kernel / os.path.basename(folder)).symlink_to(f"/usr/include/{folder.lstrip('/')}")
        prefix = self.install(self.folder / "prefix", "BUILD=build", "CC=musl-gcc", "CFLAGS=-O0", "WERROR=1",
                              f"CPPFLAGS=-idirafter {kernel}", source=self.folder / "clone")
        self.shared_and_static(prefix, ["musl-gcc"])
        self.assertTrue((self.folder / "clone/lib/libPerfUtils.a").exists())
        self.assertEqual(self.execute(["git", "-C", "clone", "status", "--short"]).stdout, "")

    def test_what_perfutils_left_in_the_tree_is_neither_used_nor_removed(self):
        source = self.unpack()
        theirs = [source / "include/PerfUtils/Cycles.h", source / "lib/libPerfUtils.a"]
        for path in theirs:
            path.parent.mkdir()
            path.touch()
        refusal = self.make("tree-links", "--old-file=build/libPerfUtils.a", "BUILD=build", source=source, status=2)
        self.assertIn("include/PerfUtils is not timetrace's", refusal.stderr)
        self.make("clean", source=source)
        self.assertTrue(all(path.exists() for path in theirs))

    def test_add_subdirectory_in_a_project_that_exports_its_own_target(self):
        self.unpack().rename(self.folder / "third party")
        self.cmake_all_targets(['add_subdirectory("third party")', "add_library(mine STATIC old.cc)",
                                "target_link_libraries(mine PerfUtils timetrace::timetrace)",
                                "install(TARGETS mine EXPORT mine)", "install(EXPORT mine DESTINATION lib)",
                                "export(EXPORT mine FILE mine.cmake)"],
                               "-DCMAKE_BUILD_TYPE=Debug")
        self.execute(["cmake", "--install", "out", "--prefix", self.folder / "prefix"])
        for archive in "libtimetrace.a", "libPerfUtils.a":
            for folder in self.folder / "prefix/lib", harness.BUILD:
                members = self.execute(["ar", "t", folder / archive]).stdout.split()
                self.assertEqual(sorted(members), sorted(set(members)))
        for folder in "out", "third party":
            shutil.rmtree(self.folder / folder)
        self.find_packages(self.folder / "prefix")
        self.check_perfutils_target(["find_package(PerfUtils 0.1.0 REQUIRED)"],
                                    f"-DCMAKE_PREFIX_PATH={self.folder}/prefix", build_types=["Debug"])

    def test_a_perfutils_client_vendors_the_tree_and_is_used_from_its_build_tree(self):
        self.check_perfutils_target(
            [f"add_subdirectory({self.unpack()} vendored EXCLUDE_FROM_ALL)", "add_library(mine STATIC mocked.cc)",
             "target_link_libraries(mine PUBLIC PerfUtils)", "export(TARGETS mine FILE mine.cmake)"],
            "-DTIMETRACE_INSTALL=OFF", build_types=["Debug"])
        built = self.folder / "Debug"
        self.check_perfutils_target(["find_package(PerfUtils 0.1.0 REQUIRED)", f"include({built}/mine.cmake)"],
                                    f"-DPerfUtils_DIR={built}/vendored/PerfUtils", build_types=["MinSizeRel"])

    def use_as_perfutils_tree(self, tree):
        (self.folder / "Main.cc").write_text(installing.OLD_HELLO.replace("<TimeTrace.h>", '"PerfUtils/TimeTrace.h"'))
        (self.folder / "main.c").write_text(installing.OLD_C_HELLO)
        for compiler in harness.CXX + ["-std=c++0x", "Main.cc"], harness.CC + ["-std=gnu99", "main.c"]:
            for library in [f"-L{tree}/lib", "-lPerfUtils"], [tree / "lib/libPerfUtils.a"]:
                self.execute([*compiler, f"-I{tree}/include", *library])
                self.says_hi("./a.out")

    def test_fetch_content_with_the_shared_library_and_the_command(self):
        commit = self.execute(["git", "-C", harness.ROOT, "rev-parse", "HEAD"]).stdout.strip()
        self.cmake_all_targets(["include(FetchContent)",
                                f"FetchContent_Declare(timetrace GIT_REPOSITORY {URL} GIT_TAG {commit})",
                                "FetchContent_MakeAvailable(timetrace)"],
                               "-DBUILD_SHARED_LIBS=ON", "-DTIMETRACE_COMMAND=ON", "-DCMAKE_BUILD_TYPE=Debug")
        built = self.folder / "out/_deps/timetrace-build"
        help_text = self.execute([built / "timetrace", "--help"]).stdout
        self.assertEqual(help_text, self.timetrace("--help").stdout)
        self.finds_causes(built / "timetrace")

        def exports(folder):
            listing = self.execute(["nm", "-D", "--defined-only", folder / "libtimetrace.so"]).stdout
            return re.findall(r"\S+$", listing, re.MULTILINE)
        self.assertEqual(exports(built), exports(harness.BUILD))
