"""`make install` and `make uninstall`, and what they leave."""
import os
import re
import shlex
import sys

import harness

sys.path.insert(0, os.path.dirname(__file__))
import installing  # noqa: E402

SCRIPTS = ["ttsum.py", "ttmerge.py", "TakeCores.sh", "ReleaseCores.sh", "DisableHT.py", "EnableHT.py",
           "DisableCores.py"]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*")
                  if path.is_symlink() or not path.is_dir())


class Install(installing.Case):
    def pkg_config(self, folder, *flags):
        return shlex.split(self.execute(["pkg-config", *flags, "timetrace"],
                                        env={"PKG_CONFIG_PATH": f"{folder}/pkgconfig"}).stdout)

    def test_a_relative_prefix_with_awkward_characters(self):
        prefix = self.folder / "R&D's #1 | prefix"
        self.install(os.path.relpath(prefix, harness.ROOT) + "/")
        self.assertEqual(self.pkg_config(prefix / "lib", "--modversion"), [installing.VERSION])
        flags = self.pkg_config(prefix / "lib", "--cflags", "--libs")
        self.assertIn("[libtimetrace.so.1]", self.build_hello(*flags, f"-Wl,-rpath,{prefix}/lib"))
        flags = self.pkg_config(prefix / "lib", "--cflags", "--libs", "--static")
        self.assertIn("no dynamic section", self.build_hello("-static", *flags))

    def test_the_advice_for_a_private_prefix_works(self):
        output = self.make("install", "PREFIX=~/my tools", env={"HOME": str(self.folder)}).stdout
        self.build_hello(*shlex.split(re.search(r"cc x.c (.*)", output)[1]))
        self.assertTrue((self.folder / "my tools/bin/timetrace").exists())

    def test_cmake_finds_a_prefix_that_has_moved(self):
        self.install(self.folder / "first").rename(self.folder / "new place")
        self.find_packages(self.folder / "new place")
        with open(self.folder / "CMakeLists.txt", "a") as project:
            project.write("find_package(timetrace 2 REQUIRED)\n")
        self.assertIn('version "2"', self.execute(["cmake", "out"], status=1).stderr)

    def test_the_command_finds_its_hooks_in_a_prefix_that_has_moved(self):
        self.install(self.folder / "first", "LIBDIR=lib64").rename(self.folder / "new place")
        self.execute([self.folder / "new place/bin/timetrace", "run", "--waits", "sleep", "0.001"])
        self.assertIn("nanosleep waited", self.timetrace("print", "timetrace.ttrace").stdout)

    def test_destdir_and_libdir_as_a_distribution_uses_them(self):
        stage, lib = self.folder / "st age", "usr/lib/some-triplet"
        settings = [f"DESTDIR={stage}", "PREFIX=/usr", f"LIBDIR=/{lib}", "SCRIPTDIR=", "LDCONFIG=false"]
        self.assertNotIn("ldconfig", self.make("install", *settings).stdout)
        self.assertEqual(sorted(os.listdir(stage / "usr")), ["bin", "include", "lib", "libexec", "share"])
        self.assertEqual(self.pkg_config(stage / lib, "--variable=libdir"), [f"/{lib}"])
        self.cmake(["find_package(timetrace REQUIRED)"], {"hello": "timetrace::timetrace"},
                   f"-Dtimetrace_DIR={stage}/{lib}/cmake/timetrace")
        self.make("uninstall", *settings)
        self.assertEqual(files_in(stage), [])

    def test_flags_and_the_cmake_target_trace_functions(self):
        prefix = self.install(self.folder / "prefix", "LIBDIR=lib/some-triplet")
        flags = self.execute([prefix / "bin/timetrace", "flags", "--link"]).stdout.split()
        self.build_hello(f"-I{prefix}/include", *flags)
        self.has_traced_main("./hello")
        self.cmake(["find_package(timetrace REQUIRED)", "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)"],
                   {"traced": "timetrace::functions"}, f"-Dtimetrace_DIR={prefix}/lib/some-triplet/cmake/timetrace")
        self.has_traced_main("out/traced")
        self.assertIn(self.timetrace("flags").stdout.strip(), (self.folder / "out/compile_commands.json").read_text())

    def test_after_make_installing_builds_nothing(self):
        build = f"BUILD={self.folder}/build"
        self.assertEqual(self.make("-n", "install", build).stdout.count("mkdir -p"),
                         self.make("-n", build).stdout.count("mkdir -p"))

    def test_the_manual_has_its_pictures(self):
        manual = self.install(self.folder / "prefix") / "share/doc/timetrace"
        self.assertIn("report.png", os.listdir(manual))

    def test_uninstall_removes_only_ours(self):
        theirs = ["bin/tool", "include/PerfUtils/Mine.h", "lib/libother.a", "scripts/mine.py"]
        for name in theirs:
            (self.folder / name).parent.mkdir(parents=True)
            (self.folder / name).touch()
        for _ in range(2):
            self.install(self.folder, umask=0o077)
        self.assertEqual((self.folder / "lib/pkgconfig/timetrace.pc").stat().st_mode & 0o777, 0o644)
        self.make("uninstall", f"PREFIX={self.folder}")
        self.assertEqual(files_in(self.folder), theirs)
        self.assertEqual(list(self.folder.rglob("*timetrace*")), [])

    def test_bad_places_are_refused(self):
        for settings, cause in ((["PREFIX=."], "this source folder"), (["PREFIX="], "is empty"),
                                ([f"PREFIX={self.folder}/a", "LIBDIR=../b"], "must be inside PREFIX")):
            # Were the check to fail, the empty prefix must still lead nowhere.
            stage = [f"DESTDIR={self.folder}"] if cause == "is empty" else []
            self.assertIn(cause, self.make("install", *settings, *stage, status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_ldconfig_runs_only_where_it_helps(self):
        mark = self.folder / "ran"
        (self.folder / "ld.so.conf").write_text(f"{self.folder}/searched/lib\n")
        for name, helps in ("private", False), ("searched", True):
            output = self.make("install", f"PREFIX={self.folder / name}", f"LDCONFIG=touch {mark}",
                               env={"LD_SO_CONF": str(self.folder / "ld.so.conf")}).stdout
            self.assertEqual(mark.exists(), helps and os.geteuid() == 0)
            self.assertEqual("Run ldconfig as root" in output, helps and os.geteuid() != 0)

    def test_scripts_run_from_both_places(self):
        prefix = self.install(self.folder / "a prefix")
        (self.folder / "trace").write_text("CYCLES_PER_SECOND 1000000000.000000\nSTART_CYCLES 5\n"
                                           "0.0 ns (+0.0 ns): one\n9.0 ns (+9.0 ns): two\n")
        before = files_in(prefix)
        for folder in prefix / "bin", prefix / "scripts":
            for script in SCRIPTS:
                self.assertIn(script, self.execute([folder / script, "--help"]).stdout)
            for script in SCRIPTS[:2]:
                self.assertIn("two", self.execute([folder / script, "trace"]).stdout)
        self.assertEqual(files_in(prefix), before)

    def test_man_pages_are_clean_and_complete(self):
        def some(pattern, text):
            found = re.findall(pattern, text, re.MULTILINE)
            self.assertTrue(found, f"nothing matches {pattern}")
            return found

        man = self.install(self.folder) / "share/man"
        self.assertEqual(self.execute(["mandoc", "-T", "lint", "-W", "warning", *man.glob("*/*")]).stdout, "")
        page = (man / "man1/timetrace.1").read_text().replace("\\-", "-")
        for command in some(r"^  (\w+)  ", self.timetrace("--help").stdout):
            section = page.split(f".SS {command}\n")[1].split(".SS ")[0]
            help_text = self.timetrace(command, "--help").stdout
            for option in some(r"^ {2,6}(?:-., )?(--[\w-]+)", help_text):
                self.assertTrue(option == "--help" or option in section, f"{command} {option}")
        settings = (harness.ROOT / "src/lib/runtime/settings.c").read_text()
        for variable in some(r'"(TIMETRACE_\w+)"', settings):
            self.assertIn(variable, page)
        pages = "".join(path.read_text() for path in man.glob("man3/*"))
        symbols = self.execute(["nm", "-D", "--defined-only", self.folder / "lib/libtimetrace.so"]).stdout
        for name in some(r" T (TimeTrace(?!Detail)\w+)", symbols):
            self.assertIn(f"{name}(", pages)
        self.assertNotIn("TimeTraceDetail", pages)

    def test_completion(self):
        prefix = self.install(self.folder)

        def complete(*words):
            script = ('. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _timetrace; echo "${COMPREPLY[*]}"')
            return self.execute(["bash", "-c", script, prefix / "share/bash-completion/completions/timetrace",
                                 prefix / "bin/timetrace", *words]).stdout.split()
        self.assertEqual(complete("s"), ["summary", "slow", "sites"])
        self.assertEqual(complete("run", "--ou"), ["--output"])
        self.assertEqual(complete("cpus", "--format", ""), ["csv", "json", "table"])
        self.assertEqual(complete("print", "fi"), [])
        self.assertIn("bash", complete("run", "--", "bas"))
