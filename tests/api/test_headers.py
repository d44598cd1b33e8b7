"""The public headers, as users' compilers see them."""
import platform
import re
import shutil
import unittest

import harness

INCLUDE = f"-I{harness.ROOT}/include"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wformat-security", "-Wconversion", "-Wsign-conversion", "-Wcast-qual",
          "-Wundef", "-Wshadow", "-Werror"]
ALL_HEADERS = "".join(f"#include <{path.relative_to(harness.ROOT / 'include')}>\n"
                      for path in sorted((harness.ROOT / "include").glob("timetrace/*.h")))
MACROS = r"""
#include <timetrace.h>
enum colour { RED };
struct flags { unsigned low : 3; };
void use(int i, const char **names, struct flags *f, float real, unsigned char *bytes);
void use(int i, const char **names, struct flags *f, float real, unsigned char *bytes) {
    uint64_t start = TimeTraceClock_now();
    char array[] = "text";
    TimeTrace_scope("scope %d", i);
    TimeTrace_scope("another");
    TimeTrace_record("plain");
    TimeTrace_record(names[i]);
    TimeTrace_record(names[i], i);
    TimeTrace_record("%d %f %s %s %p %d %c %d", f->low, real, bytes, array, (void *)f, RED, 'c', i > 0);
    TimeTrace_recordAt(start, "at");
    if (i)
        TimeTrace_begin("span");
    else
        TimeTrace_end();
    TimeTrace_value("real", real);
    TimeTrace_value(names[i], i);
    TimeTrace_keepIfSlow(start);
    TimeTrace_request(i, "request %d %s", i, array);
    TimeTrace_request(0, names[i]);
    TimeTrace_beginRequest(start, "request %zu %lld %lld", sizeof i, 1LL, 2LL);
    TimeTrace_leaveRequest();
    TimeTrace_enterRequest(start);
    TimeTrace_endRequest(start);
}
"""
CXX_PROGRAM = r"""
#include <utility>
extern "C" {
#include <timetrace.h>
}
enum class Big : unsigned long { value = 1ul << 40 };
template <class T> void sample(T number) { TimeTrace_value("sample", number); }
inline void fail() { TimeTrace_scope("throws %d", std::pair<int, int>(1, 2).second); throw 1; }
int main() {
    try { fail(); } catch (int) {}
    sample(-1); sample(2.5f); sample(Big::value); sample(true);
    [](const char *text) { TimeTrace_record("%s %p", text, static_cast<void *>(nullptr)); }("lambda");
    return TimeTrace_print();
}
"""


class Headers(harness.Case):
    def compile(self, compiler, source, *flags, **options):
        return self.execute(compiler + [INCLUDE, *flags, "-"], input=source, **options)

    def test_they_are_clean_in_every_standard(self):
        for compiler, language, standards in ((harness.CC, "c", ["c11", "c2x"]),
                                              (harness.CXX, "c++", ["c++11", "c++20"])):
            for standard in standards:
                for switch in "-UTIMETRACE_DISABLE", "-DTIMETRACE_DISABLE", "-DTIMETRACE_INLINE":
                    with self.subTest(standard=standard, switch=switch):
                        self.compile(compiler, ALL_HEADERS + MACROS, f"-std={standard}", switch, *STRICT,
                                     "-fsyntax-only", f"-x{language}")

    def test_they_are_clean_under_one_compilers_own_warnings(self):
        is_clang = "clang" in self.execute(harness.CC + ["--version"]).stdout
        source = '#include <timetrace.h>\nvoid f(uint64_t t) { TimeTrace_recordAt(t, "at"); TimeTrace_end(); }\n'
        self.compile(harness.CC, source, "-Wc++-compat", "-Wpacked", "-Werror", "-fsyntax-only", "-xc")
        if not is_clang:
            self.compile(harness.CXX, source, "-Wuseless-cast", "-Werror", "-fsyntax-only", "-xc++")

    def test_disabled_macros_leave_no_code(self):
        source = MACROS.replace("TimeTraceClock_now()", "0")
        for level in "-O0", "-O2":
            text = self.compile(harness.CC, source, "-DTIMETRACE_DISABLE", level, "-S", "-o-", "-xc").stdout
            self.assertNotRegex(text, "TimeTrace|timetrace_|plain")

    def test_a_mismatch_is_a_warning_and_a_ninth_argument_an_error(self):
        for compiler, language in (harness.CC, "-xc"), (harness.CXX, "-xc++"):
            def diagnose(arguments, status):
                source = f"#include <timetrace.h>\nvoid f(void) {{ TimeTrace_record({arguments}); }}\n"
                return self.compile(compiler, source, "-Wall", "-fsyntax-only", language, status=status).stderr
            self.assertIn("-Wformat", diagnose('"%s", 5', 0))
            self.assertIn("-Wformat", diagnose('"%d"', 0))
            self.assertIn("at most 8 arguments", diagnose('"' + "%d" * 9 + '"' + ", 1" * 9, 1))

    def test_cxx_records_through_templates_lambdas_and_exceptions(self):
        self.execute(harness.CXX + harness.CFLAGS + ["-std=c++11", INCLUDE, *STRICT, "-xc++", "-", "-xnone",
                     harness.BUILD / "libtimetrace.a", "-pthread", "-o", "program"], input=CXX_PROGRAM)
        text = self.execute(harness.EMULATOR + ["./program"]).stdout
        self.assertEqual(re.findall(r"ns\): (.*?)(?: \([\d.]+ ns\))?$", text, re.MULTILINE),
                         ["begin throws 2", "end throws 2", "sample = -1", "sample = 2.5",
                          "sample = 1099511627776", "sample = 1", "lambda (nil)"])


@unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "valgrind needs a plain native build")
@unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")
@unittest.skipUnless(platform.machine() == "x86_64", "the budget is for x86-64")
class Instructions(harness.Case):
    def test_an_event_stays_within_its_budget(self):
        # The budget was set with gcc 12 and clang 14. Other releases may add a move or two.
        slack = 0 if self.execute(harness.CC + ["-dumpversion"]).stdout.strip() in ("12", "14.0.6") else 4
        self.execute(harness.CC + ["-O2", INCLUDE, harness.ROOT / "bench/programs/instructions.c",
                                   harness.BUILD / "libtimetrace.a", "-pthread", "-o", "loops"])
        self.execute(["strip", "--strip-debug", "loops"])  # valgrind 3.19 cannot read clang's DWARF 5

        def per_event(loop):
            errors = self.execute(["valgrind", "--tool=callgrind", "--toggle-collect=measured_*", "./loops", loop],
                                  env={"TIMETRACE_CLOCK": "cycles"}).stderr
            instructions = int(re.search(r"Collected : (\d+)", errors)[1]) / 1000000
            self.assertGreater(instructions, 1, f"the loop {loop} was not measured")
            return instructions
        empty = per_event("empty")
        self.assertLessEqual(per_event("none") - empty, 30 + slack)
        self.assertLessEqual(per_event("four") - empty, 40 + slack)
        self.assertLessEqual(per_event("pointer") - empty, 66 + slack)
        self.assertLessEqual(round(per_event("off") - empty, 2), 4 + slack)
