"""A whole build against the old C library and kernel headers in $SYSROOT, run with that library."""
import ctypes.util
import os
import re
import shutil
import sys
import unittest

import harness

sys.path.insert(0, os.path.dirname(__file__))
import installing  # noqa: E402

CC = [harness.ROOT / "tests/support/old-glibc-cc.sh"]
HOST_LIBRARIES = f"/usr/lib/{os.uname().machine}-linux-gnu"
MISSPELT = "mem_load_retired.l3_mis"
COUNTING = """#include <timetrace.h>
#include <timetrace/counters.h>
int main(void) {
    TimeTraceCounters *counters;
    puts(TimeTraceCounters_open(&counters, "%s") ? TimeTrace_errorMessage() : "opened");
}
""" % MISSPELT
SLEEPING = """#include <unistd.h>
int sleep_in_library(void) { return usleep(2000) + 1; }
"""
PLACE_OF_SLEEPER = """#include <link.h>
#include <stdio.h>
#include <string.h>
int sleep_in_library(void);
static int count(struct dl_phdr_info *module, size_t size, void *place) {
    ++*(int *)place;
    return strstr(module->dlpi_name, "sleeping.so") != NULL;
}
int main(void) {
    int place = 0;
    dl_iterate_phdr(count, &place);
    printf("%d", place);
    return !sleep_in_library();
}
"""


@unittest.skipUnless(os.environ.get("SYSROOT"), "SYSROOT is not set; docs/install.md says how to get one")
class OldGlibc(installing.Case):
    @classmethod
    def setUpClass(cls):
        cls.home = cls.lasting_folder()
        cls.tree, cls.prefix = cls.home / f"timetrace-{installing.VERSION}", cls.home / "a prefix"
        cls.include, cls.lib = f"-I{cls.prefix}/include", cls.prefix / "lib"

    def setUp(self):
        super().setUp()
        if not self.prefix.exists():
            self.execute(["tar", "xf", harness.BUILD / f"{self.tree.name}.tar.gz", "-C", self.home])
            self.install(self.prefix, "BUILD=build", f"CC={CC[0]}", "CFLAGS=-O0", "WERROR=1", source=self.tree)
            self.make("clean", source=self.tree)

    def link_lines(self):
        """Each way to the library, with nothing else on the line."""
        return [[f"-L{self.lib}", f"-Wl,-rpath,{self.lib}", "-ltimetrace"], [self.lib / "libtimetrace.a"],
                [f"-L{self.lib}", "-lPerfUtils"], [self.lib / "libPerfUtils.a"]]

    def test_the_old_library_is_the_one_in_use(self):
        (self.folder / "version.c").write_text("#include <gnu/libc-version.h>\n#include <stdio.h>\nint main(void) "
                                               '{ printf("2.%d %s", __GLIBC_MINOR__, gnu_get_libc_version()); }')
        self.execute(CC + ["version.c"])
        built, running = self.execute(["./a.out"]).stdout.split()
        self.assertEqual(built, running)
        self.assertLess(int(built[2:]), 34)

    def test_every_link_line_suffices(self):
        for line in self.link_lines():
            self.build_hello(self.include, *line, compiler=CC)
        # The host's unwinder, which nothing here calls, wants a function of glibc 2.35.
        static = ["-static", "-Wl,--defsym=_dl_find_object=abort"]
        self.assertIn("no dynamic section",
                      self.build_hello(self.include, *static, f"-L{self.lib}", "-ltimetrace", compiler=CC))

    def test_the_command_keeps_the_trace_of_a_perfutils_client(self):
        (self.folder / "old.c").write_text(installing.OLD_C_HELLO.replace("timetrace_print()", "__builtin_trap()"))
        self.execute(CC + ["-std=gnu99", self.include, "old.c", f"-L{self.lib}", "-lPerfUtils"])
        self.execute([self.prefix / "bin/timetrace", "run", "--", "./a.out"], status=None)
        self.assertIn("ns): hi 7\n", self.execute([self.prefix / "bin/timetrace", "print", "timetrace.ttrace"]).stdout)

    def test_waits_have_their_wakers_and_stacks(self):
        self.execute(CC + ["-D_GNU_SOURCE", self.include, harness.ROOT / "tests/hooks/programs/waiter.c", "-pthread",
                           "-ldl"])
        self.execute([self.prefix / "bin/timetrace", "run", "--waits", "./a.out", "condition"])
        self.assertRegex(self.execute([self.prefix / "bin/timetrace", "print", "timetrace.ttrace"]).stdout,
                         r"pthread_cond_wait .* woken by \[helper\], in .* < .* < ")

    def test_stacks_pass_through_the_first_512_modules(self):
        (self.folder / "sleeping.c").write_text(SLEEPING)
        (self.folder / "main.c").write_text(PLACE_OF_SLEEPER)
        self.execute(CC + ["-shared", "-fPIC", "sleeping.c", "-o", "sleeping.so"])
        self.execute(CC + ["-shared", "-x", "c", "/dev/null", "-o", "empty.so"])
        fillers = [shutil.copy(self.folder / "empty.so", self.folder / f"{i}.so") for i in range(512)]

        def run_behind(count):
            self.execute(CC + ["-D_GNU_SOURCE", "main.c", "-Wl,--no-as-needed", *fillers[:count], "./sleeping.so"])
            place = self.execute([self.prefix / "bin/timetrace", "run", "--waits", "./a.out"]).stdout
            text = self.execute([self.prefix / "bin/timetrace", "print", "timetrace.ttrace"]).stdout
            return int(place), bool(re.search(r"usleep.* < (main|a\.out)", text))

        first_place, _ = run_behind(0)
        self.assertEqual([run_behind(place - first_place) for place in (512, 513)], [(512, True), (513, False)])

    @unittest.skipUnless(ctypes.util.find_library("pfm"), "libpfm4 is not installed")
    def test_vendor_names_reach_libpfm4(self):
        """Only libpfm4 knows the name that is suggested."""
        env = {"LIBPFM_FORCE_PMU": "skl", "LD_LIBRARY_PATH": HOST_LIBRARIES}
        suggestion = "did you mean MEM_LOAD_RETIRED:L3_MISS?"
        (self.folder / "counting.c").write_text(COUNTING)
        for line in self.link_lines():
            self.execute(CC + [self.include, "counting.c", "-Wl,--as-needed", *line])
            self.assertIn(suggestion, self.execute(["./a.out"], env=env).stdout, line)
        result = self.execute([self.prefix / "bin/timetrace", "counters", MISSPELT], env=env, status=2)
        self.assertIn(suggestion, result.stderr)
