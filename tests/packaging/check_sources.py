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
        self.make("clean", f"DESTDIR={prefix}", source=source)
        self.assertEqual(sorted(source.rglob("*")), before)
        self.shared_and_static(prefix, harness.CC)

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

    def test_add_subdirectory_in_a_project_that_exports_its_own_target(self):
        self.unpack().rename(self.folder / "third party")
        self.cmake_all_targets(['add_subdirectory("third party")', "add_library(mine STATIC old.cc)",
                                "target_link_libraries(mine PerfUtils timetrace::timetrace)",
                                "install(TARGETS mine EXPORT mine)", "install(EXPORT mine DESTINATION lib)"],
                               "-DCMAKE_BUILD_TYPE=Debug")
        self.execute(["cmake", "--install", "out", "--prefix", self.folder / "prefix"])
        for archive in "libtimetrace.a", "libPerfUtils.a":
            for folder in self.folder / "prefix/lib", harness.BUILD:
                members = self.execute(["ar", "t", folder / archive]).stdout.split()
                self.assertEqual(sorted(members), sorted(set(members)))
        for folder in "out", "third party":
            shutil.rmtree(self.folder / folder)
        self.find_packages(self.folder / "prefix")

    def test_fetch_content_with_the_shared_library_and_the_command(self):
        commit = self.execute(["git", "-C", harness.ROOT, "rev-parse", "HEAD"]).stdout.strip()
        self.cmake_all_targets(["include(FetchContent)",
                                f"FetchContent_Declare(timetrace GIT_REPOSITORY {URL} GIT_TAG {commit})",
                                "FetchContent_MakeAvailable(timetrace)"],
                               "-DBUILD_SHARED_LIBS=ON", "-DTIMETRACE_COMMAND=ON", "-DCMAKE_BUILD_TYPE=Debug")
        built = self.folder / "out/_deps/timetrace-build"
        help_text = self.execute([built / "timetrace", "--help"]).stdout
        self.assertEqual(help_text, self.timetrace("--help").stdout)

        def exports(folder):
            listing = self.execute(["nm", "-D", "--defined-only", folder / "libtimetrace.so"]).stdout
            return re.findall(r"\S+$", listing, re.MULTILINE)
        self.assertEqual(exports(built), exports(harness.BUILD))
