"""PerfUtils' headers under the flags that its clients build with."""
import itertools
import shutil

import harness

INCLUDE = harness.ROOT / "cwrapper/include/PerfUtils"
HEADERS = sorted(path.name for path in INCLUDE.glob("*.h") if not path.name.startswith("perfutils_detail"))
C_HEADERS = [name for name in HEADERS if name.endswith("_wrapper.h") or name == "StatsMinimal.h"]
FLAGS = ["-Wall", "-Wextra", "-Wconversion", "-Wsign-conversion", "-Wshadow", "-pedantic", "-Werror", "-Wformat=2",
         "-Wwrite-strings", "-Wmissing-format-attribute", "-Wcast-qual", "-Wcast-align", f"-I{INCLUDE}"]
INCLUDED = {
    "TimeTrace.h": "std::mutex a; std::string b; std::vector<PerfUtils::Atomic<int>> c; PerfUtils::Cycles *d;",
    "Util.h": "void f() { assert(ioctl(0, 0) + syscall(SYS_gettid) + time(0));"
              "throw std::runtime_error(std::string()); }",
    "timetrace_wrapper.h": "bool a; FILE *b; ssize_t c; const char *d = PRIu64;",
}
# Macros and templates warn only where they are used, and some inline code only when it is optimized.
C_USE = """void use(int i, uint64_t wide, const char *format) {
    timetrace_record(format);
    timetrace_record("%d %u %u %u", i, 1u, wide, cycles_rdtsc());
}
"""
CXX_USE = """using namespace PerfUtils;
template class PerfUtils::Atomic<int>;
template class PerfUtils::Atomic<uint32_t>;
template class PerfUtils::Atomic<int64_t>;
template class PerfUtils::Atomic<uint64_t>;
template class PerfUtils::Atomic<long *>;
struct Unique { Unique() {} DISALLOW_COPY_AND_ASSIGN(Unique) };
size_t use(uint32_t word, TimeTrace::Buffer &buffer, CacheTrace &misses, Unique *&unique, char *path) {
    TimeTrace::record("%u", word);
    TimeTrace::record(Cycles::rdtscp(), "%u %u %u %u", word, 1, 2, 3);
    buffer.record("%u", word);
    misses.record("miss");
    Initialize once(unique);
    Util::prefetch(unique);
    Util::setCpuAffinity(Util::getCpuAffinity());
    if (!word)
        PERFUTILS_DIE("no word in %s", path);
    return Util::containerToUnorderedSet(Util::parseRanges(path)).size() + buffer.getTrace().size() +
           misses.getTrace().size() + Util::format("%u", word).size() + Util::hexDump(path, word).size();
}
"""


def including(headers):
    return "".join(f"#include <{name}>\n" for name in headers)


class Gcc(harness.Case):
    compilers = {"c": "gcc", "c++": "g++"}

    def compile(self, language, flags, source):
        compiler = self.compilers[language]
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        result = self.execute([compiler, *FLAGS, *flags, f"-x{language}", "-"], input=source, status=None)
        self.assertFalse(result.returncode or result.stderr, f"{flags}\n{result.stderr[:3000]}")

    def test_each_stands_alone(self):
        for language, standard, headers in ("c", "gnu99", C_HEADERS), ("c++", "c++0x", HEADERS):
            for header in headers:
                self.compile(language, [f"-std={standard}", "-fsyntax-only"],
                             including([header]) + INCLUDED.get(header, "") + "\n")

    def test_together_and_in_use_in_every_dialect(self):
        for language, standards, headers, use in [
                ("c", ["gnu99", "c99", "c11", "gnu17", "c2x"], C_HEADERS, C_USE),
                ("c++", ["c++0x", "gnu++14", "c++17", "c++20", "c++2b"], HEADERS, CXX_USE)]:
            modes = itertools.cycle([["-O2", "-c"], ["-DTESTING", "-fsyntax-only"],
                                     ["-DTIMETRACE_DISABLE", "-DNDEBUG", "-fsyntax-only"]])
            for standard, mode, step in zip(standards, modes, itertools.cycle([1, -1])):
                self.compile(language, [f"-std={standard}", *mode], including(headers[::step]) + use)


class Clang(Gcc):
    compilers = {"c": "clang", "c++": "clang++"}
