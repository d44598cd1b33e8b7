"""Code and flags that users have, which the headers and the archive must not break."""
import platform
import re
import shutil
import unittest

import harness

INCLUDE = f"-I{harness.ROOT}/include"
# The headers of release 1.0.0, as far as C needs them. They never change.
OLD_INCLUDE = f"-I{harness.ROOT}/tests/api/v1"
ARCHIVE = harness.BUILD / "libtimetrace.a"
X86 = platform.machine() == "x86_64" and not harness.EMULATOR

CXX_CORNERS = r"""
#include <atomic>
#include <string>
#include <type_traits>
template <class A, class B> const char *name() { return "pair"; }
constexpr int next(int x) {
    if (!std::is_constant_evaluated())
        TimeTrace_record("next %d", x);
    return x + 1;
}
constexpr int twice(int x) {
    if (!std::is_constant_evaluated()) {
        TimeTrace_scope("twice");
    }
    return 2 * x;
}
static_assert(twice(next(1)) == 4);
static int ready = (TimeTrace_record("loading"), 0);
struct Big {
    static const int declared_only = 7;
    void operator%=(int) { TimeTrace_scope(__func__); }
};
std::atomic<int> depth{3};
int main(int count, char **) {
    { TimeTrace_scope(name<int, long>()); }
    TimeTrace_value("depth", depth);
    TimeTrace_value(name<int, long>(), Big::declared_only);
    TimeTrace_value("bytes", static_cast<unsigned __int128>(1) << 70);
    TimeTrace_record("%d", [&] { return count; }());
    Big() %= next(count);
    for (std::string word : {"a", "b"})
        TimeTrace_record("a" == word ? "first" : "other");
    for (int i : {0, 1})
        TimeTrace_record(&"\"indented"[i]);
    return ready + TimeTrace_print();
}
"""
OWN_HOOKS = r"""
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller) {
    TimeTrace_scope("hook");
    TimeTrace_record("enter %d", function != caller && TimeTraceClock_now());
}
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *caller) {
    TimeTrace_value("exit", function != caller);
}
#ifdef __cplusplus
}
#endif
static int leaf(int x) { return x + 1; }
int main(void) { return leaf(-1) + TimeTrace_print(); }
"""
EVERY_CALL = r"""
void use(int i) {
    uint64_t start = TimeTraceClock_now();
    TimeTrace_scope("scope %d", i);
    TimeTrace_request(i, "request");
    TimeTrace_record("event %s", "text");
    TimeTrace_recordAt(start, "at");
    TimeTrace_value("value", 1.5);
    TimeTrace_keepIfSlow(start);
}
"""
PLUGIN = r"""
__thread char scratch[2048];
int go(int number) {
    scratch[0]++;
    for (int i = 0; i < 1000; i++) {
        TimeTrace_request(i, "request");
        TimeTrace_record("plugin %d event %d", number, i);
    }
    return TimeTrace_print();
}
"""
LOADER = r"""
#include <dlfcn.h>
#include <pthread.h>
static int (*go)(int), number;
static void *run(void *failed) { return go(number) ? failed : NULL; }
int main(int count, char **paths) {
    for (number = 1; number < count; number++) {
        void *plugin = dlopen(paths[number], RTLD_NOW), *failed;
        pthread_t thread;
        if (!plugin)
            return fprintf(stderr, "%s\n", dlerror());
        *(void **)&go = dlsym(plugin, "go");
        if (pthread_create(&thread, NULL, run, paths) || pthread_join(thread, &failed) || failed)
            return 1;
    }
}
"""
FIBER = r"""
#include <pthread.h>
#include <ucontext.h>
static ucontext_t fiber, home;
static char stack[1 << 18];
static __attribute__((noinline)) void yield(void) { swapcontext(&fiber, &home); }
static void task(void) {
    for (int lap = 0;; lap++) {
        for (int i = 0; i < 3; i++)
            TimeTrace_record("lap %d", lap);
        yield();
    }
}
static void *second(void *unused) {
    TimeTrace_nameThread("second");
    swapcontext(&home, &fiber);
    return unused;
}
int main(void) {
    pthread_t thread;
    TimeTrace_nameThread("first");
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, task, 0);
    swapcontext(&home, &fiber);
    return pthread_create(&thread, NULL, second, NULL) || pthread_join(thread, NULL) || TimeTrace_print();
}
"""
THREADS = r"""
#include <pthread.h>
static void *work(void *unused) {
    for (int i = 0; i < 2000; i++) {
        TimeTrace_request(i, "request %s", "text");
        TimeTracePlain_value("a name", i);
    }
    TimeTrace_nameThread("worker");
    return TimeTrace_save("t.ttrace") ? &unused : unused;
}
static int shared;
static void *race(void *unused) { TimeTrace_record("before"); shared++; TimeTrace_record("after"); return unused; }
int main(int count, char **words) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count > 1 ? race : work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return !words;
}
"""
LAMBDAS = r"""
#include <functional>
inline __attribute__((always_inline)) void transact(std::function<int()> &commit, std::function<int()> &roll_back) {
    TimeTrace_record("transact");
    commit = [] { return 1; };
    roll_back = [] { return 2; };
}
int NAME() { std::function<int()> commit, roll_back; transact(commit, roll_back); return commit(); }
"""
NEIGHBOURS = r"""
template <class Archive, class T> void write(Archive &, const char *, const T &) { __builtin_trap(); }
#define check(condition) no_such_name
#define write(what) no_such_name
#define FUNCTION_NAME no_such_name
#define RETRY(call) ({ __typeof__(call) result = (call); result; })
#define ON_ONE_LINE(a, b) void a() { TimeTrace_record(__func__); } void b() { TimeTrace_record(__func__); }
ON_ONE_LINE(first, second)
int main() {
    TimeTrace_value("level", 3);
    TimeTrace_record("left"); TimeTrace_record("right");
    first(), second();
    return RETRY((TimeTrace_record("tried"), 0)) + TimeTrace_print();
}
"""
PARALLEL = r"""
#define packed no_such_name
void work(int n);
void work(int n) {
#pragma omp parallel default(none) shared(n)
    { TimeTrace_scope("part %d", n); TimeTrace_record("inside"); }
}
"""


def messages(text):
    return re.findall(r"ns\): (.*?)(?: \([\d.]+ ns\))?$", text, re.MULTILINE)


class Case(harness.Case):
    def compile(self, source, *flags, language="c", include=INCLUDE, after=(), output="program"):
        compiler = harness.CC if language == "c" else harness.CXX
        self.execute([*compiler, *harness.CFLAGS, include, "-Wall", "-Werror", *flags, f"-x{language}", "-", "-xnone",
                      *after, "-o", output], input="#include <timetrace.h>\n" + source + "\n")

    def output_of(self, source, *flags, objects=(), **options):
        self.compile(source, *flags, after=[*objects, ARCHIVE, "-pthread"], **options)
        return self.execute(harness.EMULATOR + ["./program"]).stdout


class Compiling(Case):
    def test_the_corners_of_cxx(self):
        self.assertEqual(messages(self.output_of(CXX_CORNERS, "-std=gnu++20", "-O0", language="c++")),
                         ["loading", "begin pair", "end pair", "depth = 3", "pair = 7", f"bytes = {2.0**70}",
                          "1", "next 1", "begin operator%=", "end operator%=", "first", "other", '"indented',
                          "indented"])

    def test_a_site_does_not_renumber_the_programs_lambdas(self):
        options = {"language": "c++"}
        self.compile(LAMBDAS, "-DNAME=untraced", "-DTIMETRACE_DISABLE", "-std=c++11", "-c", output="other.o", **options)
        main = 'int untraced();\nint main() { printf("%d %d", traced(), untraced()); }'
        self.assertEqual(self.output_of(LAMBDAS + main, "-DNAME=traced", "-std=c++11", objects=["other.o"], **options),
                         "1 1")

    def test_the_programs_own_names_and_macros_are_left_alone(self):
        self.assertEqual(messages(self.output_of(NEIGHBOURS, "-std=gnu++11", language="c++")),
                         ["level = 3", "left", "right", "first", "second", "tried"])

    def test_a_site_has_the_end_of_any_file_name_in_cxx(self):
        names = ["a", "x" * 8, "é/" * 100, "[" + "n" * 511, "<[" + "n" * 511]
        sites = "".join(f'\n#line 7 "{name}"\nTimeTrace_record("here");' for name in names)
        self.output_of("int main() {" + sites + '\nreturn TimeTrace_save("t.ttrace"); }', language="c++")
        rows = harness.csv_rows(self.timetrace("export", "--format=csv", "-o-", "t.ttrace").stdout)
        self.assertEqual([(row["file"], row["line"]) for row in rows], [(name[-512:], "7") for name in names])

    def test_an_openmp_region_need_list_nothing_of_ours(self):
        for language in "c", "c++":
            self.compile(PARALLEL, "-fopenmp", "-fsyntax-only", language=language)

    def test_a_wide_integer_keeps_its_magnitude_in_c(self):
        text = self.output_of('int main(void) { TimeTrace_value("v", (__int128)-1e21); return TimeTrace_print(); }')
        self.assertEqual(messages(text), ["v = -1e+21"])

    def test_a_programs_own_function_hooks_can_record(self):
        for language in "c", "c++":
            for switch in "-UTIMETRACE_INLINE", "-DTIMETRACE_INLINE":
                with self.subTest(language=language, switch=switch):
                    text = self.output_of(OWN_HOOKS, "-O0", "-finstrument-functions", switch, language=language)
                    self.assertEqual(messages(text), ["begin hook", "enter 1", "end hook"] * 2 + ["exit = 1"])

    @unittest.skipIf(harness.SANITIZED, "a sanitizer's frames are larger")
    def test_a_scope_takes_little_stack_without_optimization(self):
        for language in "c", "c++":
            self.compile('void f(long n) { TimeTrace_scope("f %ld", n); }', "-O0", "-c", "-fstack-usage",
                         language=language, output="f.o")
            frames = [int(line.split("\t")[1]) for path in self.folder.glob("*.su")
                      for line in path.read_text().splitlines()]
            self.assertLessEqual(max(frames), 128)

    @unittest.skipUnless(X86, "the target is an x86 one")
    def test_a_function_for_another_target(self):
        for language in "c", "c++":
            self.compile('__attribute__((target("arch=haswell")))' + EVERY_CALL, "-O2", "-c", language=language)

    @unittest.skipUnless(X86 and not harness.SANITIZED, "the budget is for a plain x86-64 build")
    def test_a_site_is_small(self):
        for compiler in harness.CC, harness.CXX + ["-xc++", "-std=c++17"]:
            for level, most in ("-O2", 48), ("-O0", 128):
                text = self.execute([harness.ROOT / "bench/programs/site_size.sh", *compiler, level]).stdout
                self.assertIn(int(text), range(20, most + 1), f"{compiler} {level}")

    def test_a_program_can_do_without_the_library(self):
        source = EVERY_CALL + r"""
            int main(void) {
                uint64_t start = TimeTraceClock_now();
                use(TimeTrace_nameThread("main") + TimeTrace_set("ring", "1M") + TimeTrace_print());
                TimeTraceClock_busyWait(TimeTraceClock_toNanoseconds(TimeTraceClock_fromSeconds(0.001)));
                TimeTrace_freeze(), TimeTrace_resume(), TimeTrace_reset(), TimeTrace_printAtExit();
                if (TimeTrace_save("t.ttrace"))
                    puts(TimeTrace_errorMessage());
                return TimeTraceClock_toSeconds(TimeTraceClock_now() - start) < 0.001;
            }"""
        for language, standard in ("c", "-std=c11"), ("c++", "-std=c++11"):
            self.compile(source, "-DTIMETRACE_NO_LIBRARY", "-O0", standard, "-pedantic", language=language)
            self.assertIn("TIMETRACE_NO_LIBRARY", self.execute(harness.EMULATOR + ["./program"]).stdout)


class Linking(Case):
    def test_objects_built_with_the_first_release_share_a_ring_with_new_ones(self):
        body = '(int i) { TimeTrace_scope("%s scope %%d", i); TimeTrace_record("%s %%s", "event"); %s }\n'
        self.compile("void newer(int);\nvoid older" + body % ("old", "old", "newer(i); TimeTrace_keepIfSlow(1);"),
                     "-c", include=OLD_INCLUDE, output="old.o")
        source = "void older(int);\nvoid newer" + body % ("new", "new", "") + \
            "int main(void) { for (int i = 0; i < 500; i++) older(i); return TimeTrace_print(); }"
        wanted = [line for i in range(500) for line in (f"begin old scope {i}", "old event", f"begin new scope {i}",
                                                        "new event", f"end new scope {i}", f"end old scope {i}")]
        self.assertEqual(messages(self.output_of(source, objects=["old.o"])), wanted)
        self.compile(source, after=["old.o", f"-L{harness.BUILD}", "-ltimetrace", f"-Wl,-rpath,{harness.BUILD}"])
        self.assertEqual(messages(self.execute(harness.EMULATOR + ["./program"]).stdout), wanted)

    def test_twenty_plugins_each_hold_the_static_library(self):
        self.compile(PLUGIN, "-shared", "-fPIC", after=[ARCHIVE, "-pthread"], output="plugin.so")
        paths = [shutil.copy(self.folder / "plugin.so", self.folder / f"{i}.so") for i in range(20)]
        self.compile(LOADER, after=["-pthread", "-ldl"])
        text = self.execute(harness.EMULATOR + ["./program", *paths]).stdout
        self.assertEqual([line for line in messages(text) if line.startswith("plugin")],
                         [f"plugin {number} event {i}" for number in range(1, 21) for i in range(1000)])

    def test_a_plugin_holds_all_of_the_recorder_or_none(self):
        def exports(*files):
            return set(re.findall(r" T (TimeTrace\w+)", self.execute(["nm", *files]).stdout))
        self.compile("void f(void) { TimeTrace_print(); }", "-shared", "-fPIC", after=[ARCHIVE, "-pthread"],
                     output="plugin.so")
        recorder = exports(*harness.BUILD.glob("src/lib/runtime/*.o"))
        self.assertIn("TimeTrace_nameThread", recorder)
        self.assertEqual(recorder - exports("plugin.so"), set())

    def test_only_the_shared_library_has_static_tls_and_it_never_allocates_any(self):
        def relocations(name):
            return self.execute(["readelf", "-Wr", harness.BUILD / name]).stdout
        self.assertNotRegex(relocations("libtimetrace.a"), "GOTTPOFF|GOTTPREL")
        self.assertNotRegex(relocations("libtimetrace.so"), "DTPMOD|TLSDESC")

    @unittest.skipIf(harness.SANITIZED, "sanitizers must be told of fibers")
    def test_a_fiber_that_moves_records_on_its_new_thread(self):
        for switch in "-UTIMETRACE_INLINE", "-DTIMETRACE_INLINE":
            with self.subTest(switch=switch):
                self.assertEqual(messages(self.output_of(FIBER, "-O2", switch)),
                                 ["[first] lap 0"] * 3 + ["[second] lap 1"] * 3)

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "it needs the ordinary native library")
    def test_thread_sanitizer_reports_the_programs_races_and_none_of_ours(self):
        self.compile(THREADS, "-fsanitize=thread", "-Wno-error", after=[ARCHIVE, "-pthread"])
        self.assertEqual(self.execute(["./program"]).stderr, "")
        self.assertIn("global 'shared'", self.execute(["./program", "race"], status=66).stderr)
